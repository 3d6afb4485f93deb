"""Products of a tall `[words, columns]` matrix with a row for each tag, in float32.

BLAS would first repack the tall one, which takes longer than so few rows' arithmetic. These run on the
calling thread, so that several fits can share the cores.
"""

import numpy as np
from numba import njit

from xlal.text.layout import Floats


@njit(cache=True, nogil=True, fastmath=True)
def by_word(weights: Floats, rows: Floats) -> Floats:
    """`weights @ rows.T`, as `[tags, words]`. The rows may have more columns, which are left out."""
    found, last = np.empty((len(weights), len(rows)), np.float32), len(rows) - 1
    for first in range(0, len(rows), 4):
        second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
        for tag in range(len(weights)):
            a = b = c = d = np.float32(0)
            for column in range(weights.shape[1]):
                weight = weights[tag, column]
                a += weight * rows[first, column]
                b += weight * rows[second, column]
                c += weight * rows[third, column]
                d += weight * rows[fourth, column]
            found[tag, first], found[tag, second], found[tag, third], found[tag, fourth] = a, b, c, d
    return found


@njit(cache=True, nogil=True, fastmath=True)
def by_column(amounts: Floats, rows: Floats) -> Floats:
    """`amounts @ rows`, as `[tags, columns]`."""
    found, whole = np.zeros((len(amounts), rows.shape[1]), np.float32), len(rows) // 8 * 8
    for first in range(0, whole, 8):
        for tag in range(len(amounts)):
            for column in range(rows.shape[1]):
                total = found[tag, column]
                for step in range(8):
                    total += amounts[tag, first + step] * rows[first + step, column]
                found[tag, column] = total
    for word in range(whole, len(rows)):
        for tag in range(len(amounts)):
            for column in range(rows.shape[1]):
                found[tag, column] += amounts[tag, word] * rows[word, column]
    return found
