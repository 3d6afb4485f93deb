"""How much scores owe to the choice of test sentences: bootstrap intervals, and a paired test.

Sentences with equal counts are interchangeable, so each draw says how many of every distinct row it
holds. Time and memory then follow the number of distinct rows, a few hundred however large the corpus.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlal.evaluation.scores import Counts, percentages

LEVEL = 95
DRAWS = 10_000
_CHUNK = 500

Interval = tuple[float, float]


@dataclass(frozen=True)
class Intervals:
    precision: Interval
    recall: Interval
    f1: Interval


@dataclass(frozen=True)
class Difference:
    """One system's F1 less another's, in points."""

    difference: float
    interval: Interval
    p_value: float


def intervals(counts: Counts, *, seed: int = 0) -> Intervals:
    """Percentile intervals from counts `[sentences, 3]`."""
    return Intervals(*map(_middle, percentages(_bootstrap(counts, seed)).T))


def compare(first: Counts, second: Counts, *, seed: int = 0) -> Difference:
    """Compare two systems' counts `[sentences, 3]` on the same sentences.

    The p-value is from a two-sided permutation test, which unlike the bootstrap holds on few sentences.
    """
    pairs = np.hstack([first, second])
    observed = float(_lead(pairs.sum(axis=0)))
    # The margin keeps rounding from breaking ties.
    as_large = np.count_nonzero(abs(_lead(_permute(pairs, seed))) >= abs(observed) - 1e-9)
    return Difference(observed, _middle(_lead(_bootstrap(pairs, seed))), (int(as_large) + 1) / (DRAWS + 1))


def _bootstrap(counts: Counts, seed: int) -> Counts:
    """Column totals `[DRAWS, columns]` of sentences drawn with replacement."""
    random = np.random.default_rng(seed)
    rows, copies = np.unique(counts, axis=0, return_counts=True)
    drawn = (random.multinomial(len(counts), copies / len(counts), _CHUNK) for _ in range(DRAWS // _CHUNK))
    return np.vstack([times @ rows for times in drawn])


def _permute(pairs: Counts, seed: int) -> Counts:
    """Column totals `[DRAWS, 6]` when a coin says, for each sentence, whether the systems trade places."""
    random = np.random.default_rng(seed)
    rows, copies = np.unique(pairs, axis=0, return_counts=True)
    change = np.roll(rows, 3, axis=1) - rows
    traded = (random.binomial(copies, 0.5, (_CHUNK, len(rows))) for _ in range(DRAWS // _CHUNK))
    return pairs.sum(axis=0) + np.vstack([times @ change for times in traded])


def _lead(pairs: Counts) -> NDArray[np.float64]:
    return (percentages(pairs[..., :3]) - percentages(pairs[..., 3:]))[..., 2]


def _middle(draws: NDArray[np.float64]) -> Interval:
    low, high = np.percentile(draws, [50 - LEVEL / 2, 50 + LEVEL / 2]).tolist()
    return low, high
