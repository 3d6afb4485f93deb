"""What a strategy is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from xlal.text.layout import Flags, Floats, Layout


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


Strategy = Callable[[Beliefs, np.random.Generator], Iterable[Question]]
"""Gives questions, best first. The loop takes as many as it needs before the next refit."""
