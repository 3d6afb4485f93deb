"""Sentence scores from the gradient of a path's log-probability, by the weights on each word's vector."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from xlal.query.beliefs import Beliefs
from xlal.query.sentences import BEST_PATHS
from xlal.text.layout import Floats

SMOOTHING = 1e-4


def expected_gradient_length(beliefs: Beliefs) -> Floats:
    return np.array([chances @ np.linalg.norm(rows, axis=1) for chances, rows in _gradients(beliefs)])


def fisher_information_ratio(beliefs: Beliefs) -> Floats:
    """One over the summed ratio of the pool's information to the sentence's: the paper's order, above 0."""
    information = np.array([chances @ rows**2 + SMOOTHING for chances, rows in _gradients(beliefs)])
    in_pool = information.mean(axis=0)
    return 1 / (np.reciprocal(information, out=information) @ in_pool)


def _gradients(beliefs: Beliefs) -> Iterator[tuple[Floats, Floats]]:
    """For each sentence, its best paths' probabilities, and their gradients as `[paths, tags x axes]`."""
    paths, marginals = beliefs.chain.best_paths(BEST_PATHS), beliefs.chain.marginals().astype(np.float32)
    tags = np.arange(marginals.shape[1])[:, None]
    for sentence, (start, stop) in enumerate(pairwise(beliefs.pool.bounds.tolist())):
        excess = (paths.tags[:, None, start:stop] == tags) - marginals[start:stop].T
        rows = np.vstack(excess) @ beliefs.vectors[start:stop].astype(np.float32)
        yield paths.probabilities[:, sentence].astype(np.float32), rows.reshape(BEST_PATHS, -1)
