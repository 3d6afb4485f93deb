"""From a refit to the questions that come next."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from xlal.learning.loop import Loop
from xlal.project.cached import Plan, Proposal
from xlal.project.examples import Seeker, by_turns
from xlal.project.history import Action, Kind
from xlal.project.pupil import Pupil
from xlal.project.queue import MOST_UNLEARNT
from xlal.query.beliefs import Question
from xlal.text.layout import Flags, Ints, Layout
from xlal.text.tags import completed

# Longer than is ever used, as answers given during a refit cover some, and variety passes over others.
LENGTH = 2 * MOST_UNLEARNT
SOUGHT_EVERY = 3
MOST_SOUGHT = 8
MOST_SKIPS = 2
REST = 60  # Answers.


def plan(pupil: Pupil, seeker: Seeker) -> Plan:
    through, sought = pupil.history.through, seeker.wanted()
    for each in sought:
        seeker.prepare(each)
    loop = pupil.loop()
    pool, answers = loop.pool, list(pupil.history.live(Kind.ANSWER))
    # Skipping a word leaves the model's doubt of it whole, so it would come back for ever.
    skips = _word_types(pupil, pool, (each for each in answers if each.verdict in ("unsure", "bad text")))
    loop.open[np.isin(pool.type_of, [word for word in skips if skips[word] >= MOST_SKIPS])] = False
    # One answer hardly dents a frequent word's summed doubt, so it would lead every plan.
    resting = np.isin(pool.type_of, list(_word_types(pupil, pool, answers[:REST])))
    streams = [
        [(found, each.name) for found in islice(seeker.questions(each, loop), MOST_SOUGHT)] for each in sought
    ]
    seeking = dict(islice(by_turns(*streams), MOST_SOUGHT))
    questions = [question for question in islice(_in_order(loop, resting), LENGTH) if question not in seeking]
    for turn, question in enumerate(seeking):
        questions.insert(1 + turn * SOUGHT_EVERY, question)
    ids, path = list(pupil.ids), loop.chain.best_path()
    proposals = []
    for question in questions:
        start, guess = _guess(loop, path, question)
        asked = replace(question, sentence=ids[question.sentence])
        proposals.append(
            Proposal(question=asked, guess_start=start, guess=guess, seeking=seeking.get(question))
        )
    final = not pupil.unread and len(questions) == np.count_nonzero(loop.open)
    return Plan(through=through, proposals=proposals, final=final)


def _in_order(loop: Loop, resting: Flags) -> Iterator[Question]:
    """The strategy's questions and then, as it asks little of each word type, any word that is left."""
    beliefs, asked = loop.beliefs(), set()
    beliefs.open[resting] = False
    for question in loop.strategy(beliefs, np.random.default_rng(len(loop.answers))):
        asked.add(question)
        yield question
    rest = (Question.word(loop.pool, word) for word in map(int, np.flatnonzero(loop.open)))
    yield from (question for question in rest if question not in asked)


def _word_types(pupil: Pupil, pool: Layout, answers: Iterable[Action]) -> Counter[int]:
    """How often each was asked about in these answers."""
    questions = (action.labels[0].question for action in answers)
    return Counter(
        int(pool.type_of[pool.bounds[pupil.ids[each.sentence]] + each.start]) for each in questions
    )


def _guess(loop: Loop, path: Ints, question: Question) -> tuple[int, tuple[str, ...]]:
    """The best path's tags for a question, to the ends of any name that it cuts, and where they start."""
    sentence = Question.whole(loop.pool, question.sentence).words(loop.pool)
    tags = tuple(loop.task.tagset.tags[tag] for tag in path[sentence])
    start, stop = completed(tags, question.start, question.stop)
    return start, tags[start:stop]
