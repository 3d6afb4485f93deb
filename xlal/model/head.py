"""A linear-chain CRF over frozen features, fitted to partial labels between questions."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from xlal.chain import Chain
from xlal.chain.lanes import Lanes
from xlal.model.encoder import Encoding
from xlal.model.features import Features, Featuriser, Projected
from xlal.model.lbfgs import minimise
from xlal.model.lexical import look_up
from xlal.model.products import by_column, by_word
from xlal.text.layout import Flags, Floats, Ints, Layout

SOURCE_WEIGHT = 1 / 3
PENALTY = 0.5
SPARSE_SPREAD = 2.5  # Sparse weights may be this many times the others for the same penalty.
STEPS = 40
# Unasked words further than this from an answer barely touch the loss, so fits leave them out.
CONTEXT = 3


@dataclass(frozen=True)
class Head:
    dense: Floats  # [dense features, tags]
    keys: Ints  # the sparse features that have weights, sorted
    sparse: Floats  # [keys, tags]
    transitions: Floats  # [tags, tags]

    def chain(self, text: Features) -> Chain:
        return self._chain(text, text.times(self.dense))

    def chain_of(self, featuriser: Featuriser, layout: Layout, encoding: Encoding) -> Chain:
        """As `chain` on the encoding's features, but quicker: it projects the weights, not each word."""
        projection = featuriser.projection
        text = featuriser.of_projected(layout, Projected(projection, encoding.logits, encoding.states))
        return self._chain(text, text.times(self.dense, projection))

    def _chain(self, text: Features, dense: Floats) -> Chain:
        scores = text.sparse @ look_up(self.keys, self.sparse, text.keys, 0.0)
        scores += dense
        scores += SOURCE_WEIGHT * text.source
        return Chain.bio(scores, text.layout.bounds, self.transitions)


class Fragments:
    """The stretches of a text around the words that a `[words, tags]` mask says something about.

    `words` are in the order of their `Lanes`. Weights are one matrix: dense rows, sparse rows, transitions.
    """

    def __init__(self, text: Features, allowed: Flags, told: Ints) -> None:
        layout = text.layout
        near = [layout.neighbours(told, offset) for offset in range(-CONTEXT, CONTEXT + 1)]
        words = np.unique(np.concatenate([words[exists] for words, exists in near]))
        opens = layout.bounds[layout.sentence_of[words]] == words
        bounds = np.append(np.flatnonzero(opens | (np.diff(words, prepend=-2) > 1)), len(words))
        self._lanes = Lanes(bounds)
        self.words = words[self._lanes.words]
        prior = Chain.bio(SOURCE_WEIGHT * text.source[words], bounds, opening=np.flatnonzero(opens))
        self._prior = prior.scores[self._lanes.words].T.astype(np.float32, order="C")
        self._legal = prior.transitions
        self._ruled_out = np.where(allowed[self.words], 0, -np.inf).T.astype(np.float32, order="C")
        self._dense = text.dense(self.words).numpy()
        rows = text.sparse[self.words]
        used, columns = np.unique(rows.indices, return_inverse=True)
        self._keys = text.keys[used]
        self._sparse = csr_array((rows.data, columns, rows.indptr), shape=(len(words), len(used)))

    def marginals(self, head: Head) -> Floats:
        """`[words, tags]`, given nothing."""
        sparse = self._sparse @ look_up(head.keys, head.sparse, self._keys, 0.0)
        scores = self._scores(head.dense, sparse).astype(np.float64)
        return self._lanes.posterior(scores, self._legal + head.transitions)[1].T

    def fit(self, steps: int = STEPS) -> Head:
        def objective(weights: Floats) -> tuple[float, Floats]:
            loss, gradient = self.loss(weights.reshape(self.shape))
            penalty = PENALTY * float(np.square(weights).sum())
            return loss + penalty, gradient.ravel() + 2 * PENALTY * weights

        return self.head(minimise(objective, math.prod(self.shape), steps).reshape(self.shape))

    @property
    def shape(self) -> tuple[int, int]:
        """The weights'."""
        return self._dense.shape[1] + self._merged.shape[1] + len(self._legal), len(self._legal)

    def head(self, weights: Floats) -> Head:
        dense, merged, transitions = self._parts(weights)
        return Head(dense, self._keys, self._merging @ merged, transitions)

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """log Z(all paths) - log Z(allowed paths), and its gradient."""
        dense, merged, transitions = self._parts(weights)
        scores, transitions = self._scores(dense, self._merged @ merged), self._legal + transitions
        free, told = (self._lanes.posterior(each, transitions) for each in (scores, scores + self._ruled_out))
        logs, excess, moves = map(np.subtract, free, told)
        parts = [by_column(excess, self._dense).T, self._merged_by_feature @ excess.T, moves]
        return float(logs.sum(dtype=np.float64)), np.concatenate(parts, dtype=np.float32)

    def _parts(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        dense, tags = self._dense.shape[1], len(self._legal)
        return weights[:dense], weights[dense:-tags], weights[-tags:]

    def _scores(self, weights: Floats, sparse: Floats) -> Floats:
        scores = by_word(np.ascontiguousarray(weights.T), self._dense)
        scores += self._prior
        scores += sparse.T
        return scores

    @cached_property
    def _merging(self) -> csr_array:
        """`[keys, groups]`, with orthogonal columns. A group's features occur in just the same words.

        The penalty keeps their weights in proportion to their values, so one weight does for them all.
        """
        luck = np.random.default_rng(0).random(len(self.words))
        columns, values = self._sparse.indices, np.zeros(len(self._keys), np.float32)
        values[columns] = self._sparse.data
        signatures = np.bincount(columns, np.repeat(luck, np.diff(self._sparse.indptr)))
        groups = np.unique(signatures, return_inverse=True)[1]
        values *= SPARSE_SPREAD / np.sqrt(np.bincount(groups, values**2))[groups]
        return csr_array((values, groups, np.arange(len(groups) + 1)))

    @cached_property
    def _merged(self) -> csr_array:
        return self._sparse @ self._merging

    @cached_property
    def _merged_by_feature(self) -> csc_array:
        return self._merged.T
