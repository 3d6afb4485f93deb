"""Name lists as data. They name no file, so they travel with a model, or to another machine."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from xlal.text.spelling import folded


class Entry(NamedTuple):
    """A name or a pattern, as it was typed. One with two types is two entries."""

    text: str
    type: str | None = None


@dataclass(frozen=True)
class NameList:
    """The answers learn how far to trust each list, which they know by its `name`."""

    name: str
    entries: tuple[Entry, ...]


def spellings(types: Sequence[str], synonyms: Mapping[str, str]) -> dict[str, str]:
    """By each folded way to write one of the `types`, that type. A synonym holds in both directions."""
    common = {folded(word): folded(name) for word, name in synonyms.items()} | {"people": "per"}
    own = {folded(name): name for name in types}
    meant = {common.get(word, word): name for word, name in own.items()}
    found = meant | {word: meant[name] for word, name in common.items() if name in meant} | own
    return {f"{word}s": name for word, name in found.items()} | found
