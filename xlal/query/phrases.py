"""Scores that add up over the occurrences of a phrase, and ask about one of them."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from xlal.query.beliefs import Beliefs, Candidates
from xlal.query.selection import best_in_groups
from xlal.text.layout import Floats, Ints

LONGEST_NAME = 5
LONGEST_PHRASE = 3


class Phrases(NamedTuple):
    """Every run of `length` words within a sentence. Runs of the same words share a number."""

    length: int
    starts: Ints
    numbers: Ints
    open_words: Ints


def etal(beliefs: Beliefs) -> Candidates:
    """The entropy of being exactly one name, of any type. Its most doubtful occurrence is asked about."""
    parts = []
    for phrases, chances in zip(_phrases(beliefs, LONGEST_NAME), name_chances(beliefs), strict=False):
        chance = np.clip(chances[phrases.starts], 0, 1)
        doubts = entr(chance) + entr(1 - chance)
        totals = np.bincount(phrases.numbers, doubts * (phrases.open_words == phrases.length))
        parts.append(_one_of_each(phrases, totals, doubts))
    return _joined(parts)


def frequent(beliefs: Beliefs) -> Candidates:
    """How often a phrase occurs, or 0 once an occurrence has been asked about."""
    parts = []
    for phrases in _phrases(beliefs, LONGEST_PHRASE):
        uncovered = np.bincount(phrases.numbers, phrases.open_words == 0) == 0
        parts.append(_one_of_each(phrases, np.bincount(phrases.numbers) * uncovered, -1.0 * phrases.starts))
    return _joined(parts)


def name_chances(beliefs: Beliefs) -> Iterator[Floats]:
    """For lengths from 1, by word: the probability that a name of just that length starts there."""
    begin = np.arange(1, beliefs.marginals.shape[1], 2)
    pairs = beliefs.chain.following(np.r_[begin, begin + 1], np.r_[begin + 1, begin + 1])
    going_on, further = np.hsplit(pairs, 2)
    so_far = beliefs.chain.marginals()[:, begin]
    while True:
        yield (so_far * (1 - going_on)).sum(axis=1)
        so_far, further = so_far * going_on, np.roll(further, -1, axis=0)
        going_on = further


def _phrases(beliefs: Beliefs, longest: int) -> Iterator[Phrases]:
    pool, open_before = beliefs.pool, np.append(0, beliefs.open.cumsum())
    starts, numbers = np.arange(pool.size), pool.type_of
    for length in range(1, longest + 1):
        yield Phrases(length, starts, numbers, open_before[starts + length] - open_before[starts])
        fits = starts + length < pool.bounds[pool.sentence_of[starts] + 1]
        starts = starts[fits]
        longer = numbers[fits] * len(pool.word_types) + pool.type_of[starts + length]
        numbers = np.unique(longer, return_inverse=True)[1]


def _one_of_each(phrases: Phrases, scores: Floats | Ints, preference: Floats) -> tuple[Ints, Ints, Floats]:
    """The preferred occurrence of each phrase, among those that are wholly open."""
    whole = np.flatnonzero(phrases.open_words == phrases.length)
    places = best_in_groups(phrases.numbers[whole], preference[whole], len(scores))
    starts = phrases.starts[whole[places[places >= 0]]]
    return starts, starts + phrases.length, scores[places >= 0].astype(np.float64)


def _joined(parts: list[tuple[Ints, Ints, Floats]]) -> Candidates:
    starts, stops, scores = map(np.concatenate, zip(*parts, strict=True))
    return Candidates(starts, stops, scores)
