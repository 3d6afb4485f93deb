"""Sparse features of a word's spelling and its neighbours', as 64-bit keys."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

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
SPELLINGS = ("word", "folded", "shape", "initial", "prefix3", "prefix5", "suffix3")
LISTED_VALUE = 1.0
WORDS_REMEMBERED = 100_000  # 30 MB, for texts that are tagged a part at a time.
WORDS_AT_ONCE = 8192
MIXER = np.uint64(0x9E3779B97F4A7C15)
BIAS = np.uint64(1)  # The key of the first template, which every word has.


def look_up(keys: Ints, values: Floats, wanted: Ints, default: Floats | float) -> Floats:
    """`values` at the places of `wanted` in the sorted `keys`, and `default` for those not there."""
    found = np.broadcast_to(default, (len(wanted), *values.shape[1:])).astype(values.dtype)
    places = np.searchsorted(keys, wanted)
    present = np.flatnonzero(places < len(keys))
    present = present[keys[places[present]] == wanted[present]]
    found[present] = values[places[present]]
    return found


@dataclass(frozen=True)
class CaseHabits:
    """The share of each folded word's uses in the pool that start in lower case."""

    words: Ints
    lower: Floats

    @classmethod
    def fit(cls, layout: Layout) -> "CaseHabits":
        words, groups = np.unique(_properties(layout)["folded"], return_inverse=True)
        uses = groups[layout.type_of]
        return cls(words, np.bincount(uses, _starts_lower(layout)[layout.type_of]) / np.bincount(uses))


def feature_matrix(layout: Layout, habits: CaseHabits, matches: Sequence[Match]) -> tuple[Ints, csr_array]:
    """The keys that occur, sorted, and their `[words, keys]` values."""
    words, listed = listed_keys(layout, matches) if matches else (np.zeros(0, int), np.zeros(0, np.uint64))
    columns, found = np.empty((layout.size, len(TEMPLATES)), np.int32), [listed]
    for column, (keys, of_word) in enumerate(_templates(layout, habits)):
        columns[:, column] = of_word + sum(map(len, found))
        found.append(keys)
    keys, places = np.unique(np.concatenate(found), return_inverse=True)
    for chunk in np.split(columns, range(WORDS_AT_ONCE, layout.size, WORDS_AT_ONCE)):
        chunk[:] = places[chunk]
    indices, values = columns.ravel(), np.tile(VALUES, layout.size)
    rows = np.arange(layout.size + 1) * len(VALUES)
    if matches:
        indices = np.insert(indices, rows[words + 1], places[: len(listed)])
        values = np.insert(values, rows[words + 1], LISTED_VALUE)
        rows += np.searchsorted(words, np.arange(layout.size + 1))
    # scipy would widen the indices to suit the rows.
    rows = rows.astype(np.int32 if len(values) < 2**31 else np.int64)
    return keys, csr_array((values, indices, rows), shape=(layout.size, len(keys)))


def _templates(layout: Layout, habits: CaseHabits) -> Iterator[tuple[Ints, Ints]]:
    """For each template, keys that occur, and each word's place among them."""
    properties = _properties(layout)
    properties["present"] = np.ones(len(layout.word_types), np.uint64)
    # A word that the pool lacks is counted as the pool would count its only use.
    lower = look_up(habits.words, habits.lower, properties["folded"], _starts_lower(layout))
    properties["lower"] = np.round(4 * lower).astype(np.uint64)
    # A neighbour past the sentence's end is one more type, all of whose properties are 0.
    types, none = {}, len(layout.word_types)
    for offset in {offset for _, parts in TEMPLATES for _, offset in parts}:
        neighbours, exists = layout.neighbours(np.arange(layout.size), offset)
        types[offset] = np.where(exists, layout.type_of[neighbours], none).astype(np.int32)
    for column, (_, parts) in enumerate(TEMPLATES):
        keys = np.array([column + 1], np.uint64)
        of_word: Ints = np.zeros(layout.size, np.int64)
        for name, offset in parts:
            values, of_type = np.unique(np.append(properties[name], np.uint64(0)), return_inverse=True)
            pairs, of_word = _numbered(
                of_word * len(values) + of_type[types[offset]], len(keys) * len(values)
            )
            keys = (keys[pairs // len(values)] * MIXER + values[pairs % len(values)]) * MIXER
            keys ^= keys >> np.uint64(32)
        yield keys, of_word


def _numbered(values: Ints, limit: int) -> tuple[Ints, Ints]:
    """The distinct values, which are under `limit`, and each one's place among them. Sorting is slower."""
    if limit > 8 * len(values):
        return np.unique(values, return_inverse=True)
    occurs = np.zeros(limit, bool)
    occurs[values] = True
    distinct, places = np.flatnonzero(occurs), np.empty(limit, np.int64)
    places[distinct] = np.arange(len(distinct))
    return distinct, places[values]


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
    return np.array(words), np.frombuffer(b"".join(map(_hash, features)), "<u8")


def _properties(layout: Layout) -> dict[str, Ints]:
    """By word type."""
    hashes = np.frombuffer(b"".join(map(_spelt, layout.word_types)), "<u8").reshape(-1, len(SPELLINGS))
    return dict(zip(SPELLINGS, hashes.T, strict=True))


@lru_cache(WORDS_REMEMBERED)
def _spelt(word: str) -> bytes:
    """The hashes of its `SPELLINGS`."""
    plain, form = folded(word), shape(word)
    return b"".join(map(_hash, (word, plain, form, form[:1], plain[:3], plain[:5], plain[-3:])))


def _starts_lower(layout: Layout) -> Floats:
    return np.array([word[:1].islower() for word in layout.word_types], np.float64)


def _hash(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
