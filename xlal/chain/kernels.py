"""The dynamic programs, compiled by numba on first use. Sentence `s` is `bounds[s]` to `bounds[s + 1]`."""

import numpy as np
from numba import njit

from xlal.chain.lanes import LOWEST_DOUBLE
from xlal.text.layout import Floats, Ints


@njit(cache=True, nogil=True)
def viterbi(scores: Floats, transitions: Floats, bounds: Ints) -> Ints:
    """Each word's tag on its sentence's best path."""
    words, tags = scores.shape
    path = np.zeros(words, np.int64)
    came_from = np.zeros((words, tags), np.int16)
    best, following = np.empty(tags), np.empty(tags)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for word in range(start, stop):
            for tag in range(tags):
                top = 0.0 if word == start else -np.inf
                for before in range(tags if word > start else 0):
                    if best[before] + transitions[before, tag] > top:
                        top = best[before] + transitions[before, tag]
                        came_from[word, tag] = before
                following[tag] = top + scores[word, tag]
            best, following = following, best
        for word in range(stop - 1, start - 1, -1):
            path[word] = np.argmax(best) if word == stop - 1 else came_from[word + 1, path[word + 1]]
    return path


@njit(cache=True, nogil=True, error_model="numpy")
def onward(scores: Floats, moves: Floats, bounds: Ints) -> Floats:
    """`[words, tags]`: the share, among the ways to end its sentence, of each tag for the next word."""
    tags = scores.shape[1]
    shares = np.zeros(scores.shape)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        for word in range(stop - 1, start, -1):
            top, total = scores[word].max(), 0.0
            for tag in range(tags):
                if scores[word, tag] > -np.inf:
                    rest = 1.0 if word == stop - 1 else 0.0
                    for after in range(tags):
                        rest += moves[tag, after] * shares[word, after]
                    shares[word - 1, tag] = np.exp(max(scores[word, tag] - top, LOWEST_DOUBLE)) * rest
                    total += shares[word - 1, tag]
            for tag in range(tags):
                shares[word - 1, tag] /= total
    return shares


@njit(cache=True, nogil=True)
def best_paths(scores: Floats, transitions: Floats, bounds: Ints, count: int) -> tuple[Ints, Floats]:
    """Tags `[count, words]` and total scores `[count, sentences]`, best first."""
    words, tags = scores.shape
    paths = np.zeros((count, words), np.int16)
    totals = np.full((count, len(bounds) - 1), -np.inf)
    free, taken = np.zeros((tags, 1)), np.empty(tags, np.int64)
    for sentence in range(len(bounds) - 1):
        start, length = bounds[sentence], bounds[sentence + 1] - bounds[sentence]
        if length == 0:
            totals[0, sentence] = 0
            continue
        # A place past the last word, which has one tag and no score, gathers the whole paths.
        best = np.full((length + 1, tags, count), -np.inf)
        came_from = np.zeros((length + 1, tags, count), np.int32)
        best[0, :, 0] = scores[start]
        for place in range(1, length + 1):
            moves = transitions if place < length else free
            for tag in range(moves.shape[1]):
                own = scores[start + place, tag] if place < length else 0.0
                taken[:] = 0
                for rank in range(count):  # Merges the sorted lists of the tags before.
                    top, winner = -np.inf, 0
                    for before in range(tags):
                        total = best[place - 1, before, taken[before]] + moves[before, tag]
                        if total > top:
                            top, winner = total, before
                    best[place, tag, rank] = top + own
                    came_from[place, tag, rank] = winner * count + taken[winner]
                    taken[winner] += 1
        totals[:, sentence] = best[length, 0]
        for path in range(count):
            tag, rank = 0, path
            for place in range(length, 0, -1):
                tag, rank = divmod(came_from[place, tag, rank], count)
                paths[path, start + place - 1] = tag
    return paths, totals
