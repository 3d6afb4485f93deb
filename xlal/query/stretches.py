"""Questions priced in time: the stretches of words that should fix most errors a second.

A question has a fixed cost, so a doubtful word's neighbours come cheap, and they show where names stop.
"""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from xlal.query.beliefs import Beliefs, Question
from xlal.query.doubt import Doubt, least_confidence
from xlal.text.layout import Floats

LONGEST = 16
# An answer also fixes some of a word's other occurrences: their number, to this power.
REACH = 0.5
# What a word is still worth once its type has been asked about in this batch.
REPEAT = 0.3
CHUNK = 4096


def stretches(
    beliefs: Beliefs, rng: np.random.Generator, doubt: Doubt = least_confidence
) -> Iterator[Question]:
    """The best stretch of each sentence, best first. Each lowers the worth of its words for the rest."""
    pool, offers = beliefs.pool, Offers(beliefs, doubt)
    chunks = (offers.rates(start, min(start + CHUNK, pool.size)) for start in range(0, pool.size, CHUNK))
    best = np.zeros(len(pool.sentences))
    np.maximum.at(best, pool.sentence_of, np.concatenate([rates.max(axis=0) for rates in chunks]))
    heap = [
        (-best[each], tie, each) for tie, each in enumerate(rng.permutation(np.flatnonzero(best)).tolist())
    ]
    heapq.heapify(heap)
    while heap:
        # Rates only fall, so one that is stale need be worked out again only when it leads.
        listed, tie, sentence = heapq.heappop(heap)
        rates = offers.rates(*pool.bounds[sentence : sentence + 2]).T
        if rates.max() < -listed:
            heapq.heappush(heap, (-rates.max(), tie, sentence))
            continue
        start, extra = divmod(int(rates.argmax()), LONGEST)
        yield (question := Question(sentence, start, start + extra + 1))
        offers.shares[pool.type_of[question.words(pool)]] *= REPEAT


class Offers:
    """What each word's label is worth."""

    def __init__(self, beliefs: Beliefs, doubt: Doubt) -> None:
        self.beliefs, type_of = beliefs, beliefs.pool.type_of
        doubts = np.maximum(doubt(beliefs.marginals), 1e-9, dtype=np.float64) * beliefs.open
        most = np.full(len(beliefs.pool.word_types), 1e-9)
        np.maximum.at(most, type_of, doubts)
        # A type's doubtful occurrences, each counted by its squared doubt against that of the most doubtful.
        occurrences = np.bincount(type_of, doubts**2) / most**2
        self.worth = doubts * occurrences[type_of] ** REACH
        self.shares = beliefs.novelty()  # by word type

    def rates(self, first: int, stop: int) -> Floats:
        """`[lengths from 1, starts]`: worth a second, or 0 unless all are open words of one sentence."""
        beliefs, pool = self.beliefs, self.beliefs.pool
        reached = np.arange(first, stop + LONGEST - 1)
        words, starts = np.minimum(reached, pool.size - 1), reached[: stop - first]
        closed = np.where(beliefs.open[words], pool.bounds[pool.sentence_of[words] + 1], words)
        room = np.minimum.accumulate(closed[::-1])[::-1][: len(starts)] - starts
        worth = _by_length(self.worth[words] * self.shares[pool.type_of[words]]).cumsum(axis=0)
        # Seconds are a part that depends on the start plus one that depends on the stop.
        zero = np.zeros(1, int)
        opening = beliefs.seconds(starts, zero) - beliefs.seconds(zero, zero)
        seconds = opening + _by_length(beliefs.seconds(zero, words + 1))
        return np.divide(worth, seconds, out=np.zeros_like(worth), where=np.arange(LONGEST)[:, None] < room)


def _by_length(values: Floats) -> Floats:
    """A view: `[lengths from 1, starts]` of each stretch's last word's value."""
    return sliding_window_view(values, len(values) - LONGEST + 1)
