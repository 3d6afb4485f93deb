"""Where lists' entries occur in a text. Saved heads rely on it: a change needs a new model format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from xlal.lists import patterns
from xlal.lists.entries import NameList
from xlal.lists.forms import SHORTEST_GUESSED_STEM, bare, has_capital, key_of, shown_prefix, stems
from xlal.storage import digest
from xlal.text.layout import Layout

SHORTEST_PART = 3


class Kind(IntEnum):
    """How words match an entry. Up to `SMALL`, a match is firm. Two of the last four make no match."""

    SAME = 0  # But for case, marks, and affixes that the spelling shows.
    PATTERN = 1
    AFFIXED = 2  # With a few more letters at an end.
    SMALL = 3  # One word in small letters, as it was listed. Few of those are names.
    PART = 4  # One word of a longer name.
    LOWER = 5  # In small letters, where the entry has a capital.


class Claim(NamedTuple):
    """What a list says of some words, and the `key` of the entry that says so."""

    kind: Kind
    list: str
    type: str | None
    key: str


class Match(NamedTuple):
    """Words are numbered through the whole text."""

    start: int
    stop: int
    claims: frozenset[Claim]

    @property
    def firm(self) -> list[Claim]:
        return [claim for claim in self.claims if claim.kind <= Kind.SMALL]


@dataclass(frozen=True)
class Names:
    """Some lists, matched together so that the longest name wins whichever it is in."""

    lists: tuple[NameList, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.lists)

    def digest(self) -> str | None:
        return digest([(each.name, each.entries) for each in self.lists]) if self else None

    def matches(self, layout: Layout) -> list[Match]:
        """In order. Where they would overlap, a firm one is kept, then the longer, then the earlier."""
        if not self or not layout.size:
            return []
        claims: defaultdict[tuple[int, int], set[Claim]] = defaultdict(set)
        for start, stop, claim in self._index.claims(layout):
            claims[start, stop].add(claim)
        found = [Match(*span, frozenset(claims[span])) for span in claims]
        taken, kept = bytearray(layout.size), []
        for match in sorted(found, key=lambda each: (not each.firm, each.start - each.stop, each.start)):
            if not any(taken[match.start : match.stop]):
                taken[match.start : match.stop] = b"\1" * (match.stop - match.start)
                kept.append(match)
        return sorted(kept)

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self.lists)


def keys_of(text: str) -> set[str]:
    """An entry's keys. One that was listed with a prefix, as `uNdila`, is found under others too."""
    if patterns.is_pattern(text):
        return {text}
    text = bare(text)
    return {key_of(text), key_of(text[shown_prefix(text) :])}


class _Listing(NamedTuple):
    list: str
    type: str | None
    capital: bool
    part: bool


class _Index:
    """Names are walked a word at a time, for only as long as some name goes on that way."""

    def __init__(self, lists: Sequence[NameList]) -> None:
        self.listings: dict[str, set[_Listing]] = {}
        self.beginnings: set[str] = set()
        self.patterns: list[tuple[patterns.Pattern, Claim]] = []
        self.pieces: set[str] = set()
        self.stems = cache(self._stems)
        for each in lists:
            for text, type in each.entries:
                if patterns.is_pattern(text):
                    self.patterns.append((patterns.parse(text), Claim(Kind.PATTERN, each.name, type, text)))
                    continue
                self._add(text, _Listing(each.name, type, has_capital(text), False))
                for word in text.split() if " " in text else ():
                    if not word.islower() and sum(map(str.isalpha, word)) >= SHORTEST_PART:
                        self._add(word, _Listing(each.name, type, has_capital(word), True))

    def claims(self, layout: Layout) -> Iterator[tuple[int, int, Claim]]:
        words = [layout.word_types[number] for number in layout.type_of.tolist()]
        opens = np.array(list(map(self._opens, layout.word_types)), bool)[layout.type_of]
        capitals = np.array(list(map(has_capital, layout.word_types)), bool)[layout.type_of]
        cased = layout.sums(capitals) > 0  # Without any capital, a sentence's small letters say nothing.
        for start in np.flatnonzero(opens).tolist():
            sentence = layout.sentence_of[start]
            for stop, key, guessed in self._walk(words, start, layout.bounds[sentence + 1]):
                small = cased[sentence] and "".join(words[start:stop]).islower()
                for listed in self.listings[key]:
                    ways = {
                        Kind.AFFIXED: guessed,
                        Kind.SMALL: small and not listed.capital and stop == start + 1,
                        Kind.PART: listed.part,
                        Kind.LOWER: small and listed.capital,
                    }
                    kind, *more = [kind for kind in ways if ways[kind]] or [Kind.SAME]
                    if not more:
                        yield start, stop, Claim(kind, listed.list, listed.type, key)
        if self.patterns:
            finder = patterns.Finder(layout)
            yield from ((*span, claim) for pattern, claim in self.patterns for span in finder.spans(pattern))

    def _add(self, text: str, listing: _Listing) -> None:
        for key in keys_of(text):
            self.listings.setdefault(key, set()).add(listing)
            self.pieces.update(key.split())
            self.beginnings.update(key[:at] for at, letter in enumerate(key, 1) if letter == " ")

    def _stems(self, word: str, front: bool, back: bool) -> dict[str, bool]:
        """Only those that could be in a name, which are few enough to keep for every word."""
        found = stems(word, front=front, back=back)
        return {key: found[key] for key in found if self.pieces.issuperset(key.split())}

    def _opens(self, word: str) -> bool:
        keys = self.stems(word, True, True)
        return any(key in self.listings or f"{key} " in self.beginnings for key in keys)

    def _walk(self, words: Sequence[str], start: int, end: int) -> Iterator[tuple[int, str, bool]]:
        """Where each listed name from `start` stops, its key, and whether an affix was guessed."""
        begun = {"": False}
        for at in range(start, end):
            for key, guessed in _extended(begun, self.stems(words[at], at == start, True)):
                if key in self.listings and (not guessed or len(key) >= SHORTEST_GUESSED_STEM):
                    yield at + 1, key, guessed
            going_on = _extended(begun, self.stems(words[at], at == start, False))
            if not (
                begun := {f"{key} ": guessed for key, guessed in going_on if f"{key} " in self.beginnings}
            ):
                return


def _extended(begun: dict[str, bool], keys: dict[str, bool]) -> Iterator[tuple[str, bool]]:
    return ((before + key, begun[before] or keys[key]) for before in begun for key in keys)
