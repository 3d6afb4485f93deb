"""From a refit to the questions that come next."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from statistics import median
from typing import Any

import numpy as np

from xlal.learning.answers import Answer
from xlal.learning.loop import USUAL_BUDGET, Loop
from xlal.learning.team import doubts
from xlal.project.cached import Plan, Proposal
from xlal.project.examples import Seeker, by_turns
from xlal.project.history import Action, Kind
from xlal.project.leases import in_packets
from xlal.project.pupil import Pupil
from xlal.project.queue import most_unlearnt
from xlal.query.beliefs import Question
from xlal.query.costs import Prices
from xlal.query.doubt import least_confidence
from xlal.query.pace import QUICKEST, fitted_prices
from xlal.query.strategies import Given
from xlal.text.layout import Flags, Ints
from xlal.text.tags import completed

SOUGHT_EVERY = 3
MOST_SOUGHT = 8
MOST_SKIPS = 2
REST = 60  # Answers.
TIMED_ANSWERS = 300
DOUBTFUL = 0.9


def plan(pupil: Pupil, seeker: Seeker, *, timed: bool = True, strategy: Given = "types") -> Plan:
    """If it is `timed`, questions are the stretches that pay best at the linguist's own pace."""
    through, sought = pupil.history.through, seeker.wanted()
    loop, answers = askable(pupil, seeker, strategy), list(pupil.history.live(Kind.ANSWER))
    pool = loop.pool
    loop.timed, loop.prices, loop.allowance = timed, own_prices(answers), USUAL_BUDGET[timed] / pool.size
    # One answer hardly dents a frequent word's summed doubt, so it would lead every plan.
    resting = np.isin(pool.type_of, [] if timed else list(_word_types(pupil, loop, answers[:REST])))
    streams = [
        [(found, each.name) for found in islice(seeker.questions(each, loop), MOST_SOUGHT)] for each in sought
    ]
    seeking = dict(islice(by_turns(*streams), MOST_SOUGHT))
    left = loop.open.copy()
    for question in seeking:
        left[question.words(pool)] = False
    # Longer than is ever used, as answers given during a refit cover some, and variety passes over others.
    questions = list(islice(_in_order(loop, left, resting), 2 * most_unlearnt(pupil.history)))
    for turn, question in enumerate(seeking):
        questions.insert(1 + turn * SOUGHT_EVERY, question)
    ids, path = list(pupil.ids), loop.chain.best_path()
    proposals = []
    for question in questions:
        start, guess = guess_for(loop, path, question)
        asked = replace(question, sentence=ids[question.sentence])
        proposals.append(
            Proposal(question=asked, guess_start=start, guess=guess, seeking=seeking.get(question))
        )
    final = not pupil.unread and not left.any()
    return Plan(
        through=through, proposals=proposals, final=final, timed=timed, **_judged(pupil, loop, answers)
    )


def _judged(pupil: Pupil, loop: Loop, answers: Sequence[Action]) -> dict[str, Any]:
    """What the model makes of the answers, and of those who gave them."""
    asked, timings = {action.number for action in answers}, defaultdict(list)
    doubted = sorted(zip(doubts(loop), pupil.numbers, strict=True), reverse=True) if answers else []
    for action in answers:
        if action.vote and action.seconds >= QUICKEST:
            timings[action.who].append(action.seconds)
    return {
        "doubted": [number for doubt, number in doubted if doubt > DOUBTFUL and number in asked],
        "accuracies": loop.accuracies,
        "paces": {who: median(seconds[:TIMED_ANSWERS]) for who, seconds in timings.items()},
        "risks": {
            number: risk for number, risk in zip(pupil.numbers, loop.risks.tolist(), strict=True) if risk
        },
    }


def askable(pupil: Pupil, seeker: Seeker, strategy: Given = "types") -> Loop:
    """The loop, with the words closed that were skipped too often or are out in a packet."""
    for each in seeker.wanted():
        seeker.prepare(each)
    loop, answers = pupil.loop(strategy), pupil.history.live(Kind.ANSWER)
    # Skipping a word leaves the model's doubt of it whole, so it would come back for ever.
    skips = _word_types(pupil, loop, (each for each in answers if each.verdict in ("unsure", "bad text")))
    loop.open[np.isin(loop.pool.type_of, [word for word in skips if skips[word] >= MOST_SKIPS])] = False
    for sent in in_packets(pupil.history):
        if sent.sentence in pupil.ids:
            loop.open[replace(sent, sentence=pupil.ids[sent.sentence]).words(loop.pool)] = False
    return loop


def own_prices(answers: Sequence[Action]) -> Prices:
    """From the latest timings of whoever answered last. Corrections, notes and skips take their own time."""
    own = (each for each in answers if each.who == answers[0].who and not (each.replaces or each.note))
    timings = ((each.labels[0].cost, each.seconds) for each in own if _is_whole(each.labels[0]))
    return fitted_prices(list(islice(timings, TIMED_ANSWERS)))


def _is_whole(answer: Answer) -> bool:
    return answer.cost.words >= answer.question.stop - answer.question.start


def _in_order(loop: Loop, left: Flags, resting: Flags) -> Iterator[Question]:
    """The strategy's questions and then, as it asks little of each word or sentence, any word that is `left`.

    Each is cut to the words that are still `left`, and takes them out as it is given.
    """
    beliefs = replace(loop.beliefs(), open=left & ~resting)
    for question in loop.strategy(beliefs, np.random.default_rng(len(loop.answers))):
        words = question.words(loop.pool)
        edges = np.flatnonzero(np.diff(left[words], prepend=False, append=False)).tolist()
        for start, stop in zip(edges[::2], edges[1::2], strict=True):
            left[words][start:stop] = False
            yield Question.word(loop.pool, words.start + start, stop - start)
    for word in np.flatnonzero(left).tolist():
        left[word] = False
        yield Question.word(loop.pool, word)


def _word_types(pupil: Pupil, loop: Loop, answers: Iterable[Action]) -> Counter[int]:
    """How often each was the most doubtful word of these answers' questions."""
    found: Counter[int] = Counter()
    for asked in (action.labels[0].question for action in answers):
        words = replace(asked, sentence=pupil.ids[asked.sentence]).words(loop.pool)
        found[int(loop.pool.type_of[words][least_confidence(loop.marginals[words]).argmax()])] += 1
    return found


def guess_for(loop: Loop, path: Ints, question: Question) -> tuple[int, tuple[str, ...]]:
    """The best path's tags for a question, to the ends of any name that it cuts, and where they start."""
    sentence = Question.whole(loop.pool, question.sentence).words(loop.pool)
    tags = tuple(loop.task.tagset.tags[tag] for tag in path[sentence])
    start, stop = completed(tags, question.start, question.stop)
    return start, tags[start:stop]
