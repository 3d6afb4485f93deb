"""Questions priced in time: the stretches of words that should fix most errors a second.

A question has a fixed cost, so a doubtful word's neighbours come cheap, and they show where names stop.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from xlal.query.beliefs import Beliefs, Question
from xlal.query.doubt import Doubt, least_confidence
from xlal.text.layout import Floats, Ints

LONGEST = 16
# An answer also fixes some of a word's other occurrences: their number, to this power.
REACH = 0.5
# What a word is still worth once its type has been asked about in this batch.
REPEAT = 0.3
CHUNK = 16_384


def stretches(
    beliefs: Beliefs, rng: np.random.Generator, doubt: Doubt = least_confidence
) -> Iterator[Question]:
    """The best stretch of each sentence, best first. Each lowers the worth of its words for the rest."""
    pool, offers = beliefs.pool, Offers(beliefs, doubt)
    parts = np.split(np.arange(pool.size), range(CHUNK, pool.size, CHUNK))
    best = np.zeros(len(pool.sentences))
    np.maximum.at(best, pool.sentence_of, np.concatenate([offers.rates(part).max(axis=1) for part in parts]))
    heap = [
        (-best[each], tie, each) for tie, each in enumerate(rng.permutation(np.flatnonzero(best)).tolist())
    ]
    heapq.heapify(heap)
    while heap:
        # Rates only fall, so one that is stale need be worked out again only when it leads.
        listed, tie, sentence = heapq.heappop(heap)
        rates = offers.rates(np.arange(*pool.bounds[sentence : sentence + 2]))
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
        doubts = np.maximum(doubt(beliefs.marginals), 1e-9) * beliefs.open
        most = np.full(len(beliefs.pool.word_types), 1e-9)
        np.maximum.at(most, type_of, doubts)
        # A type's doubtful occurrences, each counted by its squared doubt against that of the most doubtful.
        occurrences = np.bincount(type_of, doubts**2) / most**2
        self.worth = doubts * occurrences[type_of] ** REACH
        self.shares = beliefs.novelty()  # by word type

    def rates(self, starts: Ints) -> Floats:
        """`[starts, lengths from 1]`: worth a second, or 0 unless all are open words of one sentence."""
        pool = self.beliefs.pool
        words = starts[:, None] + np.arange(LONGEST)
        within = words < pool.bounds[pool.sentence_of[starts] + 1, None]
        words = np.where(within, words, starts[:, None])
        possible = np.logical_and.accumulate(within & self.beliefs.open[words], axis=1)
        worth = (self.worth[words] * self.shares[pool.type_of[words]]).cumsum(axis=1)
        return possible * worth / self.beliefs.seconds(starts[:, None], words + 1)
