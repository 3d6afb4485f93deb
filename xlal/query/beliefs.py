"""What a strategy is given, and what it gives back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from xlal.query.costs import MODELLED, OVERHANG, Prices
from xlal.text.layout import Flags, Floats, Ints, Layout

if TYPE_CHECKING:  # Commands that only need a `Question` start without these.
    from scipy.sparse import csr_array

    from xlal.chain import Chain

ONCE_LABELLED = 0.6
MOST_COUNTED = 100  # Keeps the power above zero.


@dataclass(frozen=True, slots=True)
class Question:
    """Words `start` up to, not including, `stop` of one of the pool's sentences."""

    sentence: int
    start: int
    stop: int

    @classmethod
    def word(cls, pool: Layout, word: int, length: int = 1) -> "Question":
        """From a word's number in the pool."""
        sentence = int(pool.sentence_of[word])
        start = int(word - pool.bounds[sentence])
        return cls(sentence, start, start + int(length))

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
    chain: "Chain"  # over whole paths; calibrated and given the answers too
    features: "csr_array"  # [words, features]: spelling, shape and neighbours; none is negative
    committee: "Callable[[], Sequence[Chain]]"  # fitted when it is first called
    timed: bool = False  # whether answers are paid for in seconds, not in words
    prices: Prices = MODELLED
    passed: int = 0  # the words that a stream has gone by
    allowance: float = 1.0  # what a stream may spend for each word that it passes

    @cached_property
    def begins(self) -> Floats:
        """By word: the probability that a name starts there."""
        return np.einsum("wt->w", self.marginals[:, 1::2])

    @cached_property
    def continues(self) -> Floats:
        """By word, and 0 past the last: the probability that a name runs on into it."""
        return np.append(np.einsum("wt->w", self.marginals[:, 2::2]), 0)

    @cached_property
    def _names_before(self) -> Floats:
        return np.append(0, self.begins.cumsum(dtype=np.float64))

    def charged(self, starts: Ints, stops: Ints) -> Floats:
        """The words that answers about these stretches are expected to reveal."""
        return stops - starts + OVERHANG * (self.continues[starts] + self.continues[stops])

    def seconds(self, starts: Ints, stops: Ints) -> Floats:
        names = self._names_before[stops] - self._names_before[starts] + self.continues[starts]
        prices = self.prices
        return prices.question + prices.word * self.charged(starts, stops) + prices.entity * names

    def costs(self, starts: Ints, stops: Ints) -> Floats:
        """In the budget's unit."""
        return (self.seconds if self.timed else self.charged)(starts, stops)

    def novelty(self) -> Floats:
        """By word type: it falls with each label, as one hardly dents a frequent word's summed doubt."""
        return ONCE_LABELLED ** np.minimum(np.bincount(self.pool.type_of, ~self.open), MOST_COUNTED)


Strategy = Callable[[Beliefs, np.random.Generator], Iterable[Question]]
"""Gives questions, best first. The loop takes as many as it needs before the next refit."""


@dataclass(frozen=True)
class Candidates:
    """Stretches of the pool's words that could be asked about, and their scores: higher is better.

    Where one stands for several words, `typical` takes its number and picks the word to ask about.
    """

    starts: Ints
    stops: Ints
    scores: Floats
    typical: Callable[[int], int] | None = None


Score = Callable[[Beliefs], Floats | Candidates]
"""Gives a number for each word, or for each sentence, or candidates of its own."""
