"""What the head sees of each word."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from xlal.lists.matching import Kind, Match, Names
from xlal.model import labels, lexical
from xlal.model.encoder import Encoding
from xlal.model.lexical import CaseHabits
from xlal.model.network import Network
from xlal.model.projection import Projection
from xlal.text.layout import Floats, Ints, Layout
from xlal.text.tags import TagSet

OWN_GAIN = 3.0
NEIGHBOUR_GAIN = 1.5
NEIGHBOUR_AXES = 96
# How far a match moves the source's log-probabilities. Chosen without test sets: see docs/lists.md.
NUDGES = {Kind.SAME: 9.0, Kind.PATTERN: 9.0, Kind.AFFIXED: 6.0, Kind.SMALL: 3.0}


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
    source: Floats  # [words, tags]: the source tagger's log-probabilities, `nudged` by any name lists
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
    names: Names = field(default_factory=Names)

    def __call__(self, layout: Layout, encoding: Encoding) -> Features:
        return self.of_projected(layout, Projected.of(encoding, self.projection))

    def of_projected(self, layout: Layout, projected: Projected) -> Features:
        matches = self.names.matches(layout)
        scores = self.source.log_probabilities(projected.logits, layout.bounds, self.tagset)
        keys = lexical.feature_keys(layout, self.habits).ravel()
        values = np.tile(lexical.VALUES, layout.size)
        rows = np.arange(layout.size + 1) * len(lexical.VALUES)
        if matches:
            words, listed = lexical.listed_keys(layout, matches)
            keys = np.insert(keys, rows[words + 1], listed)
            values = np.insert(values, rows[words + 1], lexical.LISTED_VALUE)
            rows += np.searchsorted(words, np.arange(layout.size + 1))
        keys, columns = np.unique(keys, return_inverse=True)
        sparse = csr_array((values, columns, rows), shape=(layout.size, len(keys)))
        return Features(layout, nudged(scores, matches, self.tagset), projected.vectors, keys, sparse)


def nudged(scores: Floats, matches: Sequence[Match], tagset: TagSet) -> Floats:
    """A source's `[words, tags]` log-probabilities, leaning towards what lists say.

    The other tags are lowered. A chain sees no difference, but no list can make a word sure enough to anchor.
    """
    if not matches:
        return scores
    nudges = np.zeros_like(scores)
    for start, stop, claims in matches:
        for claim in claims:
            for name in [labels.matching_type(claim.type, tagset)] if claim.type else tagset.types:
                if name and claim.kind in NUDGES:
                    begin = tagset.index[f"B-{name}"]
                    # The first word may be inside a longer name, as a surname is.
                    for cells in (nudges[start, begin : begin + 1], nudges[start:stop, begin + 1]):
                        np.maximum(cells, NUDGES[claim.kind], out=cells)
    return scores + (nudges - nudges.max(axis=1, keepdims=True))
