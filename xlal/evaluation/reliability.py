"""Whether a model is right as often as it says: expected calibration error (ECE), and its bins."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

BINS = 10
EASY_OUTSIDE = 0.9
"""Words with this uncalibrated P(O) or more are left out, as they would flatter any model."""


@dataclass(frozen=True)
class Bin:
    """Mean confidence and share right of the words in a tenth of the range; `None` if it has none."""

    confidence: float | None
    accuracy: float | None
    count: int


@dataclass(frozen=True)
class Reliability:
    """Top-label ECE, from 0 to 1; `None` if no word qualifies."""

    ece: float | None
    bins: tuple[Bin, ...]


def reliability(
    probabilities: NDArray[np.floating[Any]],
    gold: NDArray[np.integer[Any]],
    uncalibrated: NDArray[np.floating[Any]],
) -> Reliability:
    """Measure `probabilities` `[words, tags]`, with O in column 0, against `gold` `[words]`.

    `uncalibrated` picks the words, so figures before and after calibration cover the same ones.
    A gold tag that the model lacks is -1, and always counts as wrong.
    """
    kept = uncalibrated[:, 0] < EASY_OUTSIDE
    if not kept.any():
        return Reliability(None, (Bin(None, None, 0),) * BINS)

    from netcal.metrics import ECE  # Late, as it imports torch and pyro.

    # Rounding can take a marginal just past 1, and so out of the last bin.
    confidence = probabilities[kept].max(axis=1).astype(np.float64).clip(max=1)
    correct = (probabilities[kept].argmax(axis=1) == gold[kept]).astype(np.int64)
    counts, confidences, hits = (
        np.histogram(confidence, np.linspace(0, 1, BINS + 1), weights=weights)[0].tolist()
        for weights in (None, confidence, correct)
    )
    bins = tuple(
        Bin(summed / count, right / count, count) if count else Bin(None, None, 0)
        for count, summed, right in zip(counts, confidences, hits, strict=True)
    )
    # Given a column a tag, netcal raises whenever the gold holds two tags or fewer.
    return Reliability(float(ECE(BINS).measure(confidence, correct)), bins)
