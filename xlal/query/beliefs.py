"""What a strategy is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from xlal.query.costs import MODELLED, Prices
from xlal.text.layout import Flags, Floats, Layout

ONCE_LABELLED = 0.6
MOST_COUNTED = 100  # Keeps the power above zero.


@dataclass(frozen=True, slots=True)
class Question:
    """Words `start` up to, not including, `stop` of one of the pool's sentences."""

    sentence: int
    start: int
    stop: int

    @classmethod
    def word(cls, pool: Layout, word: int) -> "Question":
        sentence = int(pool.sentence_of[word])
        start = int(word - pool.bounds[sentence])
        return cls(sentence, start, start + 1)

    @classmethod
    def whole(cls, pool: Layout, sentence: int) -> "Question":
        return cls(int(sentence), 0, len(pool.sentences[sentence]))

    def words(self, pool: Layout) -> slice:
        """Its place in arrays that hold a value per word of the pool."""
        return slice(pool.bounds[self.sentence] + self.start, pool.bounds[self.sentence] + self.stop)


@dataclass(frozen=True)
class Beliefs:
    """What the model thinks of each word of the pool. There is no gold here."""

    pool: Layout
    marginals: Floats  # [words, tags]: calibrated, and given the answers in the word's sentence
    vectors: Floats  # [words, axes]
    open: Flags  # [words]: neither asked about nor answered
    timed: bool = False  # whether answers are paid for in seconds, not in words
    prices: Prices = MODELLED

    def novelty(self) -> Floats:
        """By word type: it falls with each label, as one hardly dents a frequent word's summed doubt."""
        return ONCE_LABELLED ** np.minimum(np.bincount(self.pool.type_of, ~self.open), MOST_COUNTED)


Strategy = Callable[[Beliefs, np.random.Generator], Iterable[Question]]
"""Gives questions, best first. The loop takes as many as it needs before the next refit."""
