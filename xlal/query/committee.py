"""Scores from how far a committee's members disagree."""

import numpy as np
from scipy.special import entr, rel_entr

from xlal.query.beliefs import Beliefs
from xlal.query.sentences import BEST_PATHS, mean
from xlal.text.layout import Floats


def vote_entropy(beliefs: Beliefs) -> Floats:
    """By word, of the tags on the members' best paths."""
    votes = np.array([member.best_path() for member in beliefs.committee()])
    return -np.log((votes[:, None] == votes).mean(axis=0)).mean(axis=0)


def divergence(beliefs: Beliefs) -> Floats:
    """By word: the members' mean KL to the consensus, which is also BALD's mutual information."""
    return _mean_divergence(np.array([member.marginals().T for member in beliefs.committee()]))


def mean_vote_entropy(beliefs: Beliefs) -> Floats:
    return mean(beliefs, vote_entropy(beliefs))


def total_vote_entropy(beliefs: Beliefs) -> Floats:
    return beliefs.pool.sums(vote_entropy(beliefs))


def mean_divergence(beliefs: Beliefs) -> Floats:
    return mean(beliefs, divergence(beliefs))


def total_divergence(beliefs: Beliefs) -> Floats:
    return beliefs.pool.sums(divergence(beliefs))


def sequence_vote_entropy(beliefs: Beliefs) -> Floats:
    return entr(_path_probabilities(beliefs).mean(axis=0)).sum(axis=0)


def sequence_divergence(beliefs: Beliefs) -> Floats:
    return _mean_divergence(_path_probabilities(beliefs))


def _mean_divergence(members: Floats) -> Floats:
    """From `[members, outcomes, items]`."""
    return rel_entr(members, np.maximum(members.mean(axis=0), 1e-300)).sum(axis=1).mean(axis=0)


def _path_probabilities(beliefs: Beliefs) -> Floats:
    """`[members, paths, sentences]`, for the union of the members' best paths. A repeat has 0."""
    members = beliefs.committee()
    found = [member.best_paths(BEST_PATHS) for member in members]
    paths, counted = (
        np.vstack([each.tags for each in found]),
        np.vstack([each.probabilities > 0 for each in found]),
    )
    for later in range(BEST_PATHS, len(paths)):
        earlier = later - later % BEST_PATHS
        same = beliefs.pool.sums(paths[:earlier] != paths[later]) == 0
        counted[later] &= ~(same & counted[:earlier]).any(axis=0)
    return np.exp([member.log_probabilities(paths) for member in members]) * counted
