"""How unsure the model is of each word, from its `[words, tags]` marginals."""

from collections.abc import Callable
from functools import reduce

import numpy as np
from scipy.special import entr

from xlal.text.layout import Floats

Doubt = Callable[[Floats], Floats]


def least_confidence(marginals: Floats) -> Floats:
    return 1 - reduce(np.maximum, marginals.T)  # Several times as quick as `max`, on such short rows.


def entropy(marginals: Floats) -> Floats:
    return entr(marginals).sum(axis=1)


def margin(marginals: Floats) -> Floats:
    second, best = np.sort(marginals, axis=1)[:, -2:].T
    return 1 - (best - second)
