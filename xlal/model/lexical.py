"""Sparse features of a word's spelling and its neighbours', as 64-bit keys."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from xlal.lists.matching import Match
from xlal.text.layout import Floats, Ints, Layout
from xlal.text.spelling import folded, shape

# A feature's value, and the (property, offset from the word) pairs that it joins.
# Saved heads hold these keys: a change here, or to `folded` or `shape`, needs a new model format.
TEMPLATES: list[tuple[float, list[tuple[str, int]]]] = [
    (1.0, []),
    (1.0, [("folded", 0)]),
    (0.7, [("word", 0)]),
    (0.7, [("shape", 0), ("present", -1)]),
    (0.7, [("folded", -1)]),
    (0.7, [("initial", 0), ("lower", 0)]),
    (0.5, [("folded", 1)]),
    (0.5, [("shape", 0), ("shape", -1)]),
    (0.5, [("shape", 0), ("shape", 1)]),
    (0.5, [("folded", -1), ("shape", 0)]),
    (0.5, [("folded", 0), ("shape", 1)]),
    (0.4, [("prefix3", 0)]),
    (0.4, [("prefix5", 0)]),
    (0.4, [("suffix3", 0)]),
    (0.3, [("folded", -2)]),
]
VALUES = np.array([value for value, _ in TEMPLATES], np.float32)
LISTED_VALUE = 1.0
MIXER = np.uint64(0x9E3779B97F4A7C15)


def look_up(keys: Ints, values: Floats, wanted: Ints, default: Floats | float) -> Floats:
    """`values` at the places of `wanted` in the sorted `keys`, and `default` for those not there."""
    found = np.broadcast_to(default, (len(wanted), *values.shape[1:])).astype(values.dtype)
    present = np.isin(wanted, keys)
    found[present] = values[np.searchsorted(keys, wanted[present])]
    return found


@dataclass(frozen=True)
class CaseHabits:
    """The share of each folded word's uses in the pool that start in lower case."""

    words: Ints
    lower: Floats

    @classmethod
    def fit(cls, layout: Layout) -> "CaseHabits":
        words, groups = np.unique(_hashed(map(folded, layout.word_types)), return_inverse=True)
        uses = groups[layout.type_of]
        return cls(words, np.bincount(uses, _starts_lower(layout)[layout.type_of]) / np.bincount(uses))


def feature_keys(layout: Layout, habits: CaseHabits) -> Ints:
    """`[words, templates]`"""
    plain, shapes = list(map(folded, layout.word_types)), list(map(shape, layout.word_types))
    properties = {
        "word": _hashed(layout.word_types),
        "folded": _hashed(plain),
        "shape": _hashed(shapes),
        "initial": _hashed(word[:1] for word in shapes),
        "prefix3": _hashed(word[:3] for word in plain),
        "prefix5": _hashed(word[:5] for word in plain),
        "suffix3": _hashed(word[-3:] for word in plain),
        "present": np.ones(len(plain), np.uint64),
    }
    # A word that the pool lacks is counted as the pool would count its only use.
    lower = look_up(habits.words, habits.lower, properties["folded"], _starts_lower(layout))
    properties["lower"] = np.round(4 * lower).astype(np.uint64)
    keys = np.empty((layout.size, len(TEMPLATES)), np.uint64)
    for column, (_, parts) in enumerate(TEMPLATES):
        key = np.full(layout.size, column + 1, np.uint64)
        for name, offset in parts:
            neighbours, exists = layout.neighbours(np.arange(layout.size), offset)
            key = (key * MIXER + properties[name][layout.type_of[neighbours]] * exists) * MIXER
            key ^= key >> np.uint64(32)
        keys[:, column] = key
    return keys


def listed_keys(layout: Layout, matches: Sequence[Match]) -> tuple[Ints, Ints]:
    """Words in order, and a key for each thing said of them. Each list has its own, to be trusted apart."""
    said: set[tuple[int, str]] = set()
    for match in matches:
        for word in range(match.start, match.stop):
            place = "inside" if word > match.start else "first"
            for kind, list_name, type, _ in match.claims:
                said.add((word, f"{list_name}/{kind.name}/{type}/{place}"))
                said.add((word, f"{list_name}/{kind.name}"))
        if match.firm and match.stop < layout.bounds[layout.sentence_of[match.start] + 1]:
            said.add((match.stop, "after a listed name"))
    words, features = zip(*sorted(said), strict=True)
    return np.array(words), _hashed(features)


def _starts_lower(layout: Layout) -> Floats:
    return np.array([word[:1].islower() for word in layout.word_types], np.float64)


def _hashed(texts: Iterable[str]) -> Ints:
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts)
    return np.frombuffer(digests, "<u8")
