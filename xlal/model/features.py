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
from xlal.model.products import by_word
from xlal.model.projection import Projection
from xlal.text.layout import Floats, Ints, Layout
from xlal.text.mapped import chunks, gathered
from xlal.text.tags import TagSet

OWN_GAIN = 3.0
NEIGHBOUR_GAIN = 1.5
NEIGHBOUR_AXES = 96
NUMBERS_AT_ONCE = 400_000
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
        beside = [self.layout.neighbours(words, offset) for offset in (-1, 1)]
        rows, places = np.unique([words, *(neighbours for neighbours, _ in beside)], return_inverse=True)
        vectors = gathered(self.vectors, rows)
        parts = [vectors[places[0]], *(vectors[each, :NEIGHBOUR_AXES] for each in places[1:])]
        for part, (_, exists) in zip(parts[1:], beside, strict=True):
            part[~exists] = 0
        gains = torch.from_numpy(_gains(sum(part.shape[1] for part in parts)))
        return torch.from_numpy(np.hstack(parts)).float().mul_(gains)

    def times(self, weights: Floats, projection: Projection | None = None) -> Floats:
        """`dense(every word) @ weights`. With a `projection`, `vectors` are states not yet projected."""
        own, beside = _widths(len(weights))
        maps = np.split(weights * _gains(len(weights))[:, None], [own, own + beside])
        if projection:
            maps = [projection.matrix[:, : len(each)] @ each for each in maps]
        maps = [np.ascontiguousarray(each.T, np.float32) for each in maps]
        origins = [(each @ projection.mean)[:, None] if projection else 0 for each in maps]
        follows = np.ones(self.layout.size + 1, bool)
        follows[self.layout.bounds] = False
        found = np.zeros((weights.shape[1], self.layout.size + 2), np.float32)  # With a word's margin.
        for start, chunk in chunks(self.vectors, NUMBERS_AT_ONCE // self.vectors.shape[1]):
            rows, stop = torch.from_numpy(chunk).float().contiguous().numpy(), start + len(chunk)
            itself, to_next, to_last = (by_word(m, rows) - o for m, o in zip(maps, origins, strict=True))
            found[:, start + 1 : stop + 1] += itself
            found[:, start + 2 : stop + 2] += to_next * follows[start + 1 : stop + 1]
            found[:, start:stop] += to_last * follows[start:stop]
        return found[:, 1:-1].T


def _widths(columns: int) -> tuple[int, int]:
    """Of so many dense features, how many are the word's own, and how many each neighbour's."""
    beside = min(columns // 3, NEIGHBOUR_AXES)
    return columns - 2 * beside, beside


def _gains(columns: int) -> Floats:
    own, beside = _widths(columns)
    return np.repeat(np.array([OWN_GAIN, NEIGHBOUR_GAIN], np.float32), [own, 2 * beside])


@dataclass(frozen=True)
class Featuriser:
    """Fitted on the pool, frozen, and saved with the head, so that any later text gets the same features."""

    source: Network
    tagset: TagSet
    projection: Projection
    habits: CaseHabits
    names: Names = field(default_factory=Names)

    def of_projected(self, layout: Layout, projected: Projected) -> Features:
        matches = self.names.matches(layout)
        scores = self.source.log_probabilities(projected.logits, layout.bounds, self.tagset)
        keys, sparse = lexical.feature_matrix(layout, self.habits, matches)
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
