"""From scores to questions: weigh the candidates, then take them in some order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from xlal.errors import XlalError
from xlal.query.beliefs import Beliefs, Candidates, Question
from xlal.text.layout import Floats, Ints, bounds_of

SORTED_AT_FIRST = 1024
CHUNK = 4096
# The words that a stream remembers the scores of.
STREAM_MEMORY = 5000
TINY = 1e-300

Weighting = Callable[[Beliefs, Candidates], Candidates]
Selection = Callable[[Beliefs, Candidates, np.random.Generator], Iterator[Question]]


def candidates_of(beliefs: Beliefs, found: Floats | Candidates) -> Candidates:
    """A score's result. Of words or sentences, those that are still open."""
    if isinstance(found, Candidates):
        return found
    pool, scores = beliefs.pool, np.asarray(found, np.float64)
    bounds: Ints
    if scores.shape == (pool.size,):
        bounds, kept = np.arange(pool.size + 1), np.flatnonzero(beliefs.open)
    elif scores.shape == (len(pool.sentences),):
        bounds, kept = pool.bounds, np.flatnonzero(pool.sums(beliefs.open))
    else:
        raise XlalError(
            f"A score must give a number for each of the {pool.size:,} words or {len(pool.sentences):,} "
            f"sentences, and this one gave an array of shape {scores.shape}."
        )
    if not np.isfinite(scores[kept]).all():
        raise XlalError(
            "A score must be finite for all that is still open, and this one gave NaN or infinity."
        )
    return Candidates(bounds[kept], bounds[kept + 1], scores[kept])


def by_density(beliefs: Beliefs, candidates: Candidates) -> Candidates:
    """Times the mean cosine to all the candidates, each being the sum of its words' features."""

    def units() -> Iterator[csr_array]:
        for first in range(0, len(candidates.scores), CHUNK):
            starts, stops = (ends[first : first + CHUNK] for ends in (candidates.starts, candidates.stops))
            rows = bounds_of(stops - starts)
            words = np.arange(rows[-1]) + np.repeat(starts - rows[:-1], stops - starts)
            shape = len(starts), len(words)
            bags = (
                csr_array((np.ones(len(words)), np.arange(len(words)), rows), shape) @ beliefs.features[words]
            )
            bags.data /= np.repeat(np.sqrt(bags.power(2).sum(axis=1)), np.diff(bags.indptr))
            yield bags

    total = sum(part.sum(axis=0) for part in units())
    cosines = np.concatenate([[], *(part @ total for part in units())]) / max(len(candidates.scores), 1)
    return replace(candidates, scores=_from_zero(candidates.scores) * cosines)


def by_cost(beliefs: Beliefs, candidates: Candidates) -> Candidates:
    costs = beliefs.costs(candidates.starts, candidates.stops)
    return replace(candidates, scores=_from_zero(candidates.scores) / costs)


def top(beliefs: Beliefs, candidates: Candidates, rng: np.random.Generator) -> Iterator[Question]:
    return _asked(beliefs, candidates, ranked(candidates.scores, rng))


def weighted(
    beliefs: Beliefs, candidates: Candidates, rng: np.random.Generator, noise: float = 1.0
) -> Iterator[Question]:
    """With a noise of 1, this draws without replacement in proportion to the scores."""
    logs = np.log(np.maximum(_from_zero(candidates.scores), TINY))
    return _asked(beliefs, candidates, ranked(logs + rng.gumbel(0, noise, len(logs)), rng))


def stream(beliefs: Beliefs, candidates: Candidates, rng: np.random.Generator) -> Iterator[Question]:
    """In the text's order: each that the allowance would have paid for, among those just gone by."""
    order = np.argsort(candidates.starts, kind="stable")
    starts, stops, scores = candidates.starts[order], candidates.stops[order], candidates.scores[order]
    costs, luck = beliefs.costs(starts, stops), rng.random((2, len(order)))
    earliest = np.searchsorted(starts, stops - STREAM_MEMORY)

    def passing() -> Iterator[int]:
        for place in range(int(np.searchsorted(starts, beliefs.passed)), len(order)):
            seen = slice(earliest[place], place)
            tied = (scores[seen] == scores[place]) & (luck[0, seen] > luck[0, place])
            # One that the allowance would cover a part of is asked about that share of the time.
            needed = costs[seen] @ ((scores[seen] > scores[place]) | tied) + luck[1, place] * costs[place]
            if needed < beliefs.allowance * min(stops[place], STREAM_MEMORY):
                yield order[place]

    # A typical occurrence elsewhere may have gone by.
    return _asked(beliefs, replace(candidates, typical=None), passing())


def ranked(scores: Floats, rng: np.random.Generator) -> Iterator[int]:
    """The scores' numbers, highest first, ties at random. Only as many are sorted as are taken."""
    left, count = np.arange(len(scores)), SORTED_AT_FIRST
    while len(left):
        cut = np.partition(scores, -min(count, len(left)))[-min(count, len(left))]
        above = rng.permutation(np.flatnonzero(scores > cut))
        yield from left[above[np.argsort(-scores[above], kind="stable")]]
        yield from rng.permutation(left[scores == cut])
        left, scores, count = left[scores < cut], scores[scores < cut], 8 * count


def best_in_groups(groups: Ints, values: Floats, count: int) -> Ints:
    """For each of `count` groups, the number of its highest value, or -1 if it has none."""
    highest, best = np.full(count, -np.inf), np.full(count, -1)
    np.maximum.at(highest, groups, values.astype(np.float64))
    winners = np.flatnonzero(values == highest[groups])
    best[groups[winners]] = winners
    return best


def _asked(beliefs: Beliefs, candidates: Candidates, order: Iterable[int]) -> Iterator[Question]:
    """Passing over any that overlaps one before it."""
    taken = np.zeros(beliefs.pool.size, bool)
    for number in order:
        start = candidates.typical(number) if candidates.typical else candidates.starts[number]
        length = candidates.stops[number] - candidates.starts[number]
        if not taken[start : start + length].any():
            taken[start : start + length] = True
            yield Question.word(beliefs.pool, start, length)


def _from_zero(scores: Floats) -> Floats:
    """Weights need scores that are not negative."""
    return scores - scores.min(initial=0)
