"""Fit the price of a question, a word and a name to one linguist's timings."""

from collections.abc import Sequence
from dataclasses import astuple

import numpy as np
from scipy.optimize import least_squares

from xlal.query.costs import MODELLED, Cost, Prices
from xlal.text.layout import Floats

FEWEST = 20
# Seconds. No person reads and answers quicker, so the time is a script's, or is missing.
QUICKEST = 0.3
# How firmly the prices keep their modelled proportions. At 1, each is held by about one answer's weight.
FIRMNESS = 1.0
# An answer that is off by more than this, in log seconds, counts for less: the linguist was called away.
USUAL_ERROR = 0.5


def fitted_prices(timings: Sequence[tuple[Cost, float]]) -> Prices:
    """From answers and the seconds that each took. Errors are relative, as long answers vary more."""
    rows = np.array([(*astuple(cost), seconds) for cost, seconds in timings if seconds >= QUICKEST])
    if len(rows) < FEWEST:
        return MODELLED
    modelled = np.array(astuple(MODELLED))

    def errors(log_factors: Floats) -> Floats:
        expected = rows[:, :3] @ (modelled * np.exp(log_factors))
        return np.r_[np.log(expected / rows[:, 3]), FIRMNESS * (log_factors - log_factors.mean())]

    found = least_squares(errors, np.zeros(3), loss="cauchy", f_scale=USUAL_ERROR)
    return Prices(*(modelled * np.exp(found.x)).tolist())
