"""Sentences laid end to end, so that a value per word is one flat array."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, count, pairwise

import numpy as np
from numpy.typing import NDArray

from xlal.text.sentence import Sentence
from xlal.text.spelling import composed

Ints = NDArray[np.integer]
Floats = NDArray[np.floating]
Flags = NDArray[np.bool_]


def bounds_of(lengths: Sequence[int] | Ints) -> Ints:
    """Where each of these stretches starts when they are laid end to end, then where the last stops."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def openings(bounds: Ints) -> Ints:
    """The first word of each stretch that has one."""
    return bounds[:-1][np.diff(bounds) > 0]


def runs(bounds: Ints, words: int) -> list[tuple[int, int]]:
    """One or more runs of whole stretches, of about this many words each: the first and the stop of each."""
    cuts = np.flatnonzero(np.diff(bounds[:-1] // words)) + 1
    return list(pairwise([0, *cuts.tolist(), len(bounds) - 1]))


def sums(values: Floats | Flags, bounds: Ints) -> Floats:
    """`[..., words]` added up for each stretch, to `[..., stretches]`."""
    totals = np.zeros((*values.shape[:-1], len(bounds) - 1))
    totals[..., np.diff(bounds) > 0] = np.add.reduceat(values, openings(bounds), axis=-1, dtype=np.float64)
    return totals


class Layout:
    """Sentence `s` holds words `bounds[s]` up to `bounds[s + 1]`."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.bounds = bounds_of([len(sentence) for sentence in sentences])
        self.size = int(self.bounds[-1])

    @cached_property
    def sentence_of(self) -> Ints:
        return np.repeat(np.arange(len(self.sentences)), np.diff(self.bounds))

    @cached_property
    def _types(self) -> tuple[list[str], Ints]:
        typed: defaultdict[str, int] = defaultdict(count().__next__)
        words = chain.from_iterable(sentence.words for sentence in self.sentences)
        spellings = np.fromiter(map(typed.__getitem__, words), np.int64, self.size)
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        type_of = np.fromiter(map(numbers.__getitem__, map(composed, typed)), np.int64, len(typed))
        return list(numbers), type_of[spellings]

    @property
    def word_types(self) -> list[str]:
        """The distinct words: case kept, NFC."""
        return self._types[0]

    @property
    def type_of(self) -> Ints:
        """Each word's place in `word_types`."""
        return self._types[1]

    def sums(self, values: Floats | Flags) -> Floats:
        """A value per word, added up for each sentence."""
        return sums(values, self.bounds)

    def neighbours(self, words: Ints, offset: int) -> tuple[Ints, Flags]:
        """The word `offset` places from each of `words`, and whether it is in the same sentence."""
        beside = np.clip(words + offset, 0, self.size - 1)
        return beside, (beside == words + offset) & (self.sentence_of[beside] == self.sentence_of[words])

    def parts(self, words: int = 50_000) -> list["Layout"]:
        """The text in one or more runs of whole sentences, of about this many words each."""
        return [Layout(self.sentences[first:stop]) for first, stop in runs(self.bounds, words)]

    def of(self, sentences: Ints) -> tuple["Layout", Ints]:
        """Just these sentences, in the text's order, and the places of their words in this one."""
        chosen = np.zeros(len(self.sentences), bool)
        chosen[sentences] = True
        part = Layout([self.sentences[each] for each in np.flatnonzero(chosen).tolist()])
        return part, np.flatnonzero(np.repeat(chosen, np.diff(self.bounds)))

    def sample(self, words: int, rng: np.random.Generator) -> tuple["Layout", Ints]:
        """As `of`, for random sentences that hold this many words, or else for all."""
        order = rng.permutation(len(self.sentences))
        return self.of(order[: np.searchsorted(bounds_of(np.diff(self.bounds)[order]), words)])

    def split(self, values: Sequence[str]) -> list[tuple[str, ...]]:
        """Cut a value per word back into sentences."""
        return [tuple(values[start:stop]) for start, stop in pairwise(self.bounds)]
