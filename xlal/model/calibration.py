"""Temperature scaling of word marginals. It changes confidences, never the decoded tags."""

import contextlib
import io
import warnings

import numpy as np

from xlal.text.layout import Floats, Ints

FEWEST_WORDS = 50
LOWEST, HIGHEST = 0.5, 3.0


def fit_temperature(marginals: Floats, gold: Ints) -> float | None:
    """The T that suits these held-out `[words, tags]` marginals, or `None` if they are too few to tell."""
    # With two tags or fewer netcal changes to a binary form that takes other input.
    if len(gold) < FEWEST_WORDS or len(np.unique(gold)) < 3:
        return None
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        from netcal.scaling import TemperatureScaling

        # On float32, netcal returns 1 without a word.
        scaling = TemperatureScaling().fit(np.maximum(marginals, 1e-12, dtype=np.float64), gold)
    # netcal's figure is 1/T, and is unbounded: below zero it would reverse the predictions.
    return 1 / float(np.clip(np.ravel(scaling.temperature)[0], 1 / HIGHEST, 1 / LOWEST))


def scaled(marginals: Floats, temperature: float) -> Floats:
    powers = marginals ** (1 / float(temperature))
    powers /= np.einsum("wt->w", powers)[:, None]  # Several times as quick as `sum`, on such short rows.
    return powers
