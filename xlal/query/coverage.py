"""Strategies that spread a batch of words out. Each looks at a sample of a large pool."""

import warnings
from collections.abc import Iterator

import numpy as np
from scipy.cluster.vq import kmeans2, vq

from xlal.query.beliefs import Beliefs, Question
from xlal.query.selection import best_in_groups, ranked
from xlal.text.layout import Flags, Floats, Ints
from xlal.text.mapped import gathered

SAMPLE = 10_000
MOST_LABELLED = 2000
NEW_CLUSTERS = 200
CLUSTERED_AXES = 96
CLUSTERING_STEPS = 5


def badge(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    """k-means++ over the gradients under the predicted tags, among the words whose tags pull hardest."""
    marginals = beliefs.marginals
    excess = (marginals - np.eye(marginals.shape[1])[marginals.argmax(axis=1)]).astype(np.float32)
    words = rng.permutation(np.flatnonzero(beliefs.open))
    if len(words) > SAMPLE:
        words = words[np.argpartition(-np.einsum("wt,wt->w", excess, excess)[words], SAMPLE)[:SAMPLE]]
    excess, vectors = excess[words], gathered(beliefs.vectors, words).astype(np.float32)
    # A gradient is the outer product of these two, so its dot products are the products of theirs.
    squares = (excess**2).sum(axis=1) * (vectors**2).sum(axis=1)
    nearest = np.full(len(words), np.inf)
    for turn in range(len(words)):
        pick = rng.choice(len(words), p=nearest / nearest.sum()) if turn else squares.argmax()
        yield Question.word(beliefs.pool, words[pick])
        apart = squares + squares[pick] - 2 * (excess @ excess[pick]) * (vectors @ vectors[pick])
        nearest = np.minimum(nearest, np.maximum(apart, 1e-12))
        nearest[pick] = 0


def core_set(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    """Each time, the word furthest from all that are labelled or chosen."""
    words, vectors = _sample(beliefs, beliefs.open, SAMPLE, rng)
    _, labelled = _sample(beliefs, ~beliefs.open, MOST_LABELLED, rng)
    squares = (vectors**2).sum(axis=1)
    nearest = vq(vectors, labelled)[1] ** 2 if len(labelled) and len(words) else np.full(len(words), np.inf)
    for _turn in words:
        pick = nearest.argmax()
        yield Question.word(beliefs.pool, words[pick])
        nearest = np.minimum(nearest, squares + squares[pick] - 2 * vectors @ vectors[pick])
        nearest[pick] = -np.inf


def clusters(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    """The word nearest each k-means centre: of clusters with no label yet first, and the largest first."""
    words, vectors = _sample(beliefs, beliefs.open, SAMPLE, rng, CLUSTERED_AXES)
    _, labelled = _sample(beliefs, ~beliefs.open, MOST_LABELLED, rng, CLUSTERED_AXES)
    if not len(words):
        return
    count = min(len(labelled) + NEW_CLUSTERS, len(words))
    with warnings.catch_warnings(action="ignore"):  # That a cluster is empty, where words have one vector.
        centres, _ = kmeans2(vectors, vectors[:count], CLUSTERING_STEPS, minit="matrix")
    cluster_of, distances = vq(vectors, centres)
    central, scores = best_in_groups(cluster_of, -distances, count), np.bincount(cluster_of, minlength=count)
    if len(labelled):
        scores[vq(labelled, centres)[0]] -= len(words)
    for cluster in ranked(scores.astype(np.float64), rng):
        if central[cluster] >= 0:
            yield Question.word(beliefs.pool, words[central[cluster]])


def _sample(
    beliefs: Beliefs, among: Flags, most: int, rng: np.random.Generator, axes: int | None = None
) -> tuple[Ints, Floats]:
    """Words in a random order, and their vectors."""
    words = rng.choice(np.flatnonzero(among), min(most, int(among.sum())), replace=False)
    return words, gathered(beliefs.vectors[:, :axes], words).astype(np.float32)
