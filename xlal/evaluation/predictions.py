"""Set a tagger's confidences against gold tags."""

from collections.abc import Sequence

import numpy as np

from xlal.evaluation.reliability import Reliability, reliability
from xlal.model.tagger import Prediction


def reliability_of(prediction: Prediction, gold: Sequence[Sequence[str]]) -> Reliability:
    index = {tag.upper(): number for tag, number in prediction.tagset.index.items()}
    numbers = np.array([index.get(tag.upper(), -1) for tags in gold for tag in tags])
    return reliability(prediction.probabilities, numbers, prediction.uncalibrated)
