"""What a tag means as typed, in any of IO, IOB1, IOB2, BIOES and BILOU."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from xlal.text.tags import COMMON_TYPES

UNKNOWN = "_"
UNKNOWN_MARKS = frozenset({UNKNOWN, "-", "?", "-1", "-100"})

NUMBER = re.compile(r"[0-9]{1,6}")
_TYPE = r"""(?P<type>\w[^\s,;|"]*)"""
_PREFIXED = re.compile(rf"(?P<prefix>[BIESLUMbieslum]) ?[-_–‑] ?{_TYPE}")
_SUFFIXED = re.compile(rf"{_TYPE}[-_](?P<prefix>[BI])")
_BARE = re.compile(rf"(?P<prefix>)(?=[^\W\d].){_TYPE}")


class Typed(NamedTuple):
    """A tag's two parts, in the letter case that they were typed in. A bare type has no prefix."""

    prefix: str
    type: str

    @property
    def opens(self) -> bool:
        return self.prefix.upper() in ("B", "S", "U")

    @property
    def closes(self) -> bool:
        return self.prefix.upper() in ("E", "L", "S", "U")


def parse(tag: str) -> Typed | None:
    """The parts of an entity's tag; None for anything else."""
    match = _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag) or _BARE.fullmatch(tag)
    return Typed(match["prefix"], match["type"]) if match else None


def is_plainly_tag(cell: str) -> bool:
    """Whether a cell is much likelier a tag than a word: B-PER and b-loc are, e-mail is not."""
    if cell in ("O", "o"):
        return True
    typed = parse(cell)
    if typed is None:
        return False
    return (
        typed.prefix in ("B", "I")
        or typed.type.upper() in COMMON_TYPES
        or (typed.prefix.isupper() and typed.type.isupper())
    )


def credible_types(tags: Collection[Typed], *, outside: bool) -> set[str]:
    """A file's types, in upper case. A bare word may as well be a part of speech, a header or a stray word,
    so it counts only in a file that has O (`outside`) and no prefixes, and if it is spelt like the others.
    """
    prefixed = {typed.type.upper() for typed in tags if typed.prefix}
    if prefixed or not outside:
        return prefixed | COMMON_TYPES
    capitals = {typed.type for typed in tags if typed.type.isupper()}
    return (capitals or {typed.type.upper() for typed in tags}) | COMMON_TYPES


def spellings(counts: Mapping[Typed, int]) -> dict[str, str]:
    """One spelling for each type, by its upper case: the commonest among the tags typed with care."""
    votes: Counter[str] = Counter()
    for typed, count in counts.items():
        careless = typed.prefix.islower() or typed.type.upper() in COMMON_TYPES
        votes[typed.type.upper() if careless else typed.type] += 0 if careless else count
    return {name.upper(): name for name in sorted(sorted(votes, reverse=True), key=votes.__getitem__)}
