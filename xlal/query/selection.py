"""From scores to an order."""

import numpy as np

from xlal.text.layout import Flags, Floats, Ints


def ranked(scores: Floats, candidates: Flags, rng: np.random.Generator) -> Ints:
    """The candidates' numbers, highest score first, ties at random."""
    shuffled = rng.permutation(np.flatnonzero(candidates))
    return shuffled[np.argsort(-scores[shuffled], kind="stable")]
