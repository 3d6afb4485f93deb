"""What the head sees of each word."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from xlal.model import lexical
from xlal.model.encoder import Encoding
from xlal.model.lexical import CaseHabits
from xlal.model.network import Network
from xlal.model.projection import Projection
from xlal.text.layout import Floats, Ints, Layout
from xlal.text.tags import TagSet

OWN_GAIN = 3.0
NEIGHBOUR_GAIN = 1.5
NEIGHBOUR_AXES = 96


@dataclass(frozen=True)
class Projected:
    """An encoding whose states are down to short vectors: all that the head needs of the network."""

    projection: Projection
    logits: Floats
    vectors: Floats

    @classmethod
    def of(cls, encoding: Encoding, projection: Projection) -> "Projected":
        return cls(projection, encoding.logits, projection(encoding.states))

    @classmethod
    def joined(cls, parts: Sequence["Projected"]) -> "Projected":
        logits, vectors = zip(*((part.logits, part.vectors) for part in parts), strict=True)
        return cls(parts[0].projection, np.concatenate(logits), np.concatenate(vectors))


@dataclass(frozen=True)
class Features:
    layout: Layout
    source: Floats  # [words, tags]: the source tagger's log-probabilities
    vectors: Floats  # [words, axes]
    keys: Ints  # the sparse features that occur in this text, sorted
    sparse: csr_array  # [words, keys]

    def dense(self, words: Ints) -> Tensor:
        """Each word's vector, then its neighbours' top axes."""
        parts = [torch.from_numpy(self.vectors[words]).float() * OWN_GAIN]
        for offset in (-1, 1):
            neighbours, exists = self.layout.neighbours(words, offset)
            gains = torch.from_numpy(exists)[:, None] * NEIGHBOUR_GAIN
            parts.append(torch.from_numpy(self.vectors[neighbours, :NEIGHBOUR_AXES]).float() * gains)
        return torch.cat(parts, dim=1)


@dataclass(frozen=True)
class Featuriser:
    """Fitted on the pool, frozen, and saved with the head, so that any later text gets the same features."""

    source: Network
    tagset: TagSet
    projection: Projection
    habits: CaseHabits

    def __call__(self, layout: Layout, encoding: Encoding) -> Features:
        return self.of_projected(layout, Projected.of(encoding, self.projection))

    def of_projected(self, layout: Layout, projected: Projected) -> Features:
        keys, columns = np.unique(lexical.feature_keys(layout, self.habits).ravel(), return_inverse=True)
        rows = np.arange(layout.size + 1) * len(lexical.VALUES)
        return Features(
            layout,
            self.source.log_probabilities(projected.logits, layout.bounds, self.tagset),
            projected.vectors,
            keys,
            csr_array((np.tile(lexical.VALUES, layout.size), columns, rows), shape=(layout.size, len(keys))),
        )
