"""Ask about a text as it goes by: once through, holding only the answered sentences and the latest parts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from xlal.errors import XlalError
from xlal.learning.answers import Answer
from xlal.learning.loop import Loop
from xlal.learning.rounds import rounds
from xlal.learning.task import Task
from xlal.model import encoder
from xlal.model.features import Projected
from xlal.model.projection import SAMPLE, Projection
from xlal.model.tagger import Tagger
from xlal.query.beliefs import Question
from xlal.query.costs import Budget
from xlal.query.strategies import Given, strategy_of
from xlal.text.layout import Layout
from xlal.text.sentence import Sentence

PART = SAMPLE  # Words. The first part is what the projection is fitted on.


def stream(
    sentences: Iterable[Sentence],
    source: Tagger,
    types: Sequence[str],
    ask: Callable[[Question, Sentence], Answer],
    *,
    words: int,
    budget: str = "1000w",
    strategy: Given = "types",
    seed: int = 0,
) -> Loop:
    """Spread the budget over a text of about so many `words`. Questions number sentences as the text does.

    The loop that it gives has learnt every answer. Its pool is their sentences and the last parts read.
    """
    amount, chooser, source = Budget.parse(budget), strategy_of(strategy, "stream"), source.alone()
    held: dict[int, tuple[Sentence, Projected]] = {}
    answers: list[Answer] = []  # By the text's numbers.
    loop, projection = None, None

    def asked(numbers: Sequence[int], question: Question) -> Answer:
        number = numbers[question.sentence]
        answers.append(ask(replace(question, sentence=number), held[number][0]))
        return replace(answers[-1], question=question)

    for part in _parts(sentences):
        layout = Layout(list(part.values()))
        encoding = encoder.encode(source.network, layout)
        projection = projection or Projection.fit(encoding.states, np.random.default_rng(seed))
        arrays = (
            np.split(each, layout.bounds[1:-1]) for each in (encoding.logits, projection(encoding.states))
        )
        for number, logits, vectors in zip(part, *arrays, strict=True):
            held[number] = part[number], Projected(projection, logits.copy(), vectors.copy())
        places = {number: place for place, number in enumerate(held)}
        pool, encoded = zip(*held.values(), strict=True)
        task = Task(source, pool, types, seed=seed, projected=Projected.joined(encoded))
        known = [each.moved_to(places[each.question.sentence]) for each in answers]
        loop = Loop(task, chooser, answers=known, timed=amount.timed)
        loop.passed, words = loop.pool.size - layout.size, words - layout.size
        for _ in rounds(loop, amount, partial(asked, list(held)), unread=max(words, 0)):
            loop.refit()
        if amount.left(loop.spent) <= 0:
            break
        kept = {*part, *(each.question.sentence for each in answers)}
        held = {number: each for number, each in held.items() if number in kept}
    if loop is None:
        raise XlalError("The stream has no words.")
    return loop


def _parts(sentences: Iterable[Sentence]) -> Iterator[dict[int, Sentence]]:
    part: dict[int, Sentence] = {}
    size = 0
    for number, sentence in enumerate(sentences):
        part[number] = sentence
        if (size := size + len(sentence)) >= PART:
            yield part
            part, size = {}, 0
    if size:
        yield part
