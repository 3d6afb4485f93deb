"""A stand-in for the linguist. It alone holds the pool's gold tags."""

from collections.abc import Sequence

import numpy as np

from xlal.learning.answers import Answer
from xlal.query.beliefs import Question
from xlal.text.tags import OUTSIDE, Span, completed, spans_in, tags_for, types_in


class GoldAnnotator:
    def __init__(self, tags: Sequence[tuple[str, ...]]) -> None:
        self._tags = tags

    def answer(self, question: Question) -> Answer:
        """The tags of the words asked about, and of the rest of any entity that the question cuts."""
        tags = self._tags[question.sentence]
        start, stop = completed(tags, question.start, question.stop)
        return Answer(question, start, tags[start:stop])


class ErringAnnotator(GoldAnnotator):
    """A share of its answers have one mistake: a name missed or mistyped, or else a false name."""

    def __init__(self, tags: Sequence[tuple[str, ...]], errors: float, seed: int = 0) -> None:
        super().__init__(tags)
        self._errors, self._seed, self._types = errors, seed, types_in(tags)

    def answer(self, question: Question) -> Answer:
        right = super().answer(question)
        rng = np.random.default_rng([self._seed, question.sentence, question.start, question.stop])
        if rng.random() >= self._errors:
            return right
        words = range(len(right.tags))
        names = spans_in(right.tags)
        slips = names or [Span(word, word + 1, OUTSIDE) for word in words]
        slip = slips[rng.integers(len(slips))]
        label = str(rng.choice([each for each in (OUTSIDE, *self._types) if each != slip.type]))
        spans = [name for name in names if name != slip] + [Span(slip.start, slip.stop, label)] * (
            label != OUTSIDE
        )
        return Answer(question, right.start, tags_for(spans, len(words)))
