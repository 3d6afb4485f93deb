"""Forward-backward on many sentences side by side, so that each step is a few vector instructions."""

import numpy as np
from numba import njit

from xlal.text.layout import Floats, Ints, bounds_of

# Scores below a word's best. They keep a possible tag from underflowing to an impossible one.
LOWEST_SINGLE, LOWEST_DOUBLE = -30.0, -200.0


class Lanes:
    """An order for words: every sentence's first, from the longest down, then every second, and so on."""

    def __init__(self, bounds: Ints) -> None:
        lengths = np.diff(bounds)
        longest_first = np.argsort(-lengths, kind="stable")
        reaching = len(lengths) - np.bincount(lengths, minlength=1).cumsum()[:-1]
        steps = bounds_of(reaching)
        places = np.repeat(np.arange(len(reaching)), reaching)
        self.sentences = longest_first[np.arange(len(places)) - steps[places]]
        self.words = bounds[self.sentences] + places
        # Unsigned, as numba vectorises no loop whose index might be negative.
        self._steps = steps.astype(np.uint64)

    def posterior(self, scores: Floats, transitions: Floats) -> tuple[Floats, Floats, Floats]:
        """Each word's part of the log partition, marginals, and expected moves `[tags, tags]`.

        `scores` and the marginals are `[tags, words]` in this order, and it works in the scores' precision.
        """
        top, top_move = scores.max(axis=0), transitions.max()
        weights = np.subtract(scores, top, order="C")
        lowest = LOWEST_SINGLE if scores.dtype == np.float32 else LOWEST_DOUBLE
        np.exp(np.maximum(weights, lowest, out=weights), out=weights)
        weights *= scores > -np.inf
        moves = np.exp(transitions - top_move).astype(scores.dtype)
        marginals, shrinking = _forward(weights, moves, self._steps)
        pairs = _backward(marginals, weights, moves, self._steps)
        logs = top - np.log(shrinking)
        logs[self._steps[:2][-1] :] += top_move
        return logs, marginals, pairs * moves


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _forward(weights: Floats, moves: Floats, steps: Ints) -> tuple[Floats, Floats]:
    """Forward probabilities, and each word's factor that made them sum to 1. `weights` are given it too."""
    tags, words = weights.shape
    forward, factors = np.zeros((tags, words), weights.dtype), np.zeros(words, weights.dtype)
    for place in range(len(steps) - 1):
        here, lanes = steps[place], steps[place + 1] - steps[place]
        for tag in range(tags):
            if place == 0:
                for lane in range(lanes):
                    forward[tag, lane] = 1
            for before in range(tags if place else 0):
                move, earlier = moves[before, tag], steps[place - 1]
                if move:
                    for lane in range(lanes):
                        forward[tag, here + lane] += move * forward[before, earlier + lane]
            for lane in range(lanes):
                factors[here + lane] += forward[tag, here + lane] * weights[tag, here + lane]
        for lane in range(lanes):
            factors[here + lane] = 1 / factors[here + lane]
        for tag in range(tags):
            for lane in range(lanes):
                weights[tag, here + lane] *= factors[here + lane]
                forward[tag, here + lane] *= weights[tag, here + lane]
    return forward, factors


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _backward(forward: Floats, weights: Floats, moves: Floats, steps: Ints) -> Floats:
    """Turn `forward` into marginals, and give the expected moves over `moves`. It uses up `weights`."""
    tags, words = weights.shape
    pairs, behind = np.zeros((tags, tags)), np.zeros(words, weights.dtype)
    for place in range(len(steps) - 2, 0, -1):
        earlier, here, lanes = steps[place - 1], steps[place], steps[place + 1] - steps[place]
        for before in range(tags):
            for tag in range(tags):
                move, total = moves[before, tag], weights.dtype.type(0)
                if move:
                    for lane in range(lanes):
                        behind[lane] += move * weights[tag, here + lane]
                        total += forward[before, earlier + lane] * weights[tag, here + lane]
                    pairs[before, tag] += total
            for lane in range(lanes):
                forward[before, earlier + lane] *= behind[lane]
                weights[before, earlier + lane] *= behind[lane]
                behind[lane] = 0
    return pairs
