"""A linear-chain CRF over frozen features, fitted to partial labels between questions."""

from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from xlal.chain import Chain
from xlal.model.features import Features
from xlal.model.lexical import look_up
from xlal.text.layout import Flags, Floats, Ints

SOURCE_WEIGHT = 1 / 3
PENALTY = 0.25
STEPS = 40
# Unasked words further than this from an answer barely touch the loss, so fits leave them out.
CONTEXT = 3
CHUNK = 8192


@dataclass(frozen=True)
class Head:
    dense: Floats  # [dense features, tags]
    keys: Ints  # the sparse features that have weights, sorted
    sparse: Floats  # [keys, tags]
    transitions: Floats  # [tags, tags]

    def chain(self, text: Features) -> Chain:
        sparse = text.sparse @ look_up(self.keys, self.sparse, text.keys, 0.0)
        scores = SOURCE_WEIGHT * text.source + sparse
        for start in range(0, len(scores), CHUNK):
            words = np.arange(start, min(start + CHUNK, len(scores)))
            scores[words] += (text.dense(words) @ torch.from_numpy(self.dense)).numpy()
        return Chain.bio(scores, text.layout.bounds, self.transitions)


class Fragments:
    """The stretches of a text around the words that a `[words, tags]` mask says something about."""

    def __init__(self, text: Features, allowed: Flags, told: Ints) -> None:
        layout = text.layout
        near = [layout.neighbours(told, offset) for offset in range(-CONTEXT, CONTEXT + 1)]
        self.words = np.unique(np.concatenate([words[exists] for words, exists in near]))
        opens = layout.bounds[layout.sentence_of[self.words]] == self.words
        self.opening = np.flatnonzero(opens)
        self.bounds = np.append(
            np.flatnonzero(opens | (np.diff(self.words, prepend=-2) > 1)), len(self.words)
        )
        self.allowed = allowed[self.words]
        self.prior = SOURCE_WEIGHT * text.source[self.words]
        # [features, words]: with so few tags, products are three times as quick this way round.
        self.dense = text.dense(self.words).T.contiguous()
        rows = text.sparse[self.words]
        used, columns = np.unique(rows.indices, return_inverse=True)
        self.keys = text.keys[used]
        self.sparse = csr_array((rows.data, columns, rows.indptr), shape=(len(self.words), len(used)))

    def chain(self, head: Head) -> Chain:
        sparse = head.sparse if head.keys is self.keys else look_up(head.keys, head.sparse, self.keys, 0.0)
        dense = (torch.from_numpy(head.dense).T.contiguous() @ self.dense).T.numpy()
        scores = self.prior + self.sparse @ sparse + dense
        return Chain.bio(scores, self.bounds, head.transitions, self.opening)

    def loss(self, head: Head) -> tuple[float, Floats]:
        """log Z(all paths) - log Z(allowed paths), and its gradient, with rows as in `unstack`."""
        chain = self.chain(head)
        free, told = chain.posterior(), chain.given(self.allowed).posterior()
        excess = (free.marginals - told.marginals).astype(np.float32)
        dense = (torch.from_numpy(excess).T.contiguous() @ self.dense.T).T.numpy()
        gradient = np.vstack([dense, self.sparse.T @ excess, free.moves - told.moves], dtype=np.float32)
        return float(free.log_partition.sum() - told.log_partition.sum()), gradient

    def unstack(self, weights: Floats) -> Head:
        """A head from one matrix: dense rows, sparse rows, then transitions."""
        dense, sparse, transitions = np.split(weights, np.cumsum([len(self.dense), len(self.keys)]))
        return Head(dense, self.keys, sparse, transitions)

    def fit(self, steps: int = STEPS) -> Head:
        tags = self.allowed.shape[1]
        weights = torch.zeros(len(self.dense) + len(self.keys) + tags, tags)

        def objective() -> Tensor:
            loss, gradient = self.loss(self.unstack(weights.numpy()))
            weights.grad = torch.from_numpy(gradient).add_(weights, alpha=2 * PENALTY)
            return loss + PENALTY * weights.square().sum()

        torch.optim.LBFGS([weights], max_iter=steps, history_size=10, line_search_fn="strong_wolfe").step(
            objective
        )
        return self.unstack(weights.numpy())
