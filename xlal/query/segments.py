"""Cut the text into stretches to ask and to skip, so that a round's time fixes the most errors."""

from collections.abc import Iterator

import numpy as np

from xlal.chain import Chain
from xlal.query.beliefs import Beliefs, Question
from xlal.query.costs import REFITS
from xlal.query.doubt import least_confidence
from xlal.query.selection import ranked
from xlal.text.layout import Floats, Ints

HALVINGS = 14
LOWEST_RATE = 1e-12


def segments(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    """A round at a time, at the highest price for a second that still fills it."""
    gains = np.where(beliefs.open, np.maximum(least_confidence(beliefs.marginals), 1e-6), -np.inf)
    while gains.max() > 0:
        low, high = LOWEST_RATE, 1 / beliefs.prices.word
        for _ in range(HALVINGS):
            rate = np.sqrt(low * high)
            fills = beliefs.seconds(*best_cut(beliefs, gains, rate)).sum() >= 60 * REFITS["m"][0]
            low, high = (rate, high) if fills else (low, rate)
        starts, stops = best_cut(beliefs, gains, low)
        before = np.append(0, np.maximum(gains, 0).cumsum())
        for number in ranked((before[stops] - before[starts]) / beliefs.seconds(starts, stops), rng):
            yield Question.word(beliefs.pool, starts[number], stops[number] - starts[number])
            gains[starts[number] : stops[number]] = -np.inf


def best_cut(beliefs: Beliefs, gains: Floats, rate: float) -> tuple[Ints, Ints]:
    """The starts and stops that maximise gain less `rate` x seconds: a best path over skip, begin, go on."""
    prices = beliefs.prices
    going_on = gains - rate * (prices.word + prices.entity * beliefs.begins)
    scores = np.stack([np.zeros(len(gains)), going_on - rate * prices.question, going_on], axis=1)
    path = Chain.bio(scores, beliefs.pool.bounds).best_path()
    return np.flatnonzero(path == 1), np.flatnonzero((path > 0) & (np.append(path[1:], 0) != 2)) + 1
