"""Scores for whole sentences, from one model. None is negative, so that any can be weighted."""

import numpy as np
from scipy.special import entr

from xlal.query.beliefs import Beliefs
from xlal.query.doubt import entropy
from xlal.query.doubt import least_confidence as word_doubt
from xlal.text.layout import Floats

BEST_PATHS = 15


def lengths(beliefs: Beliefs) -> Floats:
    return np.diff(beliefs.pool.bounds).astype(np.float64)


def mean(beliefs: Beliefs, values: Floats) -> Floats:
    """Of a value per word."""
    return beliefs.pool.sums(values) / np.maximum(lengths(beliefs), 1)


def doubt_per_second(beliefs: Beliefs) -> Floats:
    doubt = beliefs.pool.sums(word_doubt(beliefs.marginals) * beliefs.open)
    return np.maximum(doubt, 1e-12) / (beliefs.prices.question + beliefs.prices.word * lengths(beliefs))


def least_confidence(beliefs: Beliefs) -> Floats:
    return -np.expm1(_log_best(beliefs))


def mean_negative_log_probability(beliefs: Beliefs) -> Floats:
    return -_log_best(beliefs) / np.maximum(lengths(beliefs), 1)


def margin(beliefs: Beliefs) -> Floats:
    best, second = beliefs.chain.best_paths(2).probabilities
    return 1 - (best - second)


def token_entropy(beliefs: Beliefs) -> Floats:
    return mean(beliefs, entropy(beliefs.marginals))


def total_token_entropy(beliefs: Beliefs) -> Floats:
    return beliefs.pool.sums(entropy(beliefs.marginals))


def sequence_entropy(beliefs: Beliefs) -> Floats:
    return beliefs.chain.entropy()


def best_paths_entropy(beliefs: Beliefs) -> Floats:
    return entr(beliefs.chain.best_paths(BEST_PATHS).probabilities).sum(axis=0)


def _log_best(beliefs: Beliefs) -> Floats:
    return beliefs.chain.log_probabilities(beliefs.chain.best_path()[None])[0]
