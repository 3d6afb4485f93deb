"""IOB2 tags, the entities that they spell, and a task's tag set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

OUTSIDE = "O"
UNTYPED = "?"  # As in B-?: a name, whose type the annotator cannot tell.
COMMON_TYPES = frozenset({"PER", "ORG", "LOC", "DATE", "MISC"})

Tags = Sequence[str | None]
"""One IOB2 tag a word; `None` where it is unknown."""


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """An entity: words `start` up to, not including, `stop`."""

    start: int
    stop: int
    type: str


def type_name(typed: str) -> str:
    """The common types are always in capitals, however a file, a checkpoint or a user spells them."""
    return typed.upper() if typed.upper() in COMMON_TYPES else typed


def spans_in(tags: Tags) -> list[Span]:
    """The entities in IOB2 tags. An `I-` tag that continues nothing opens one."""
    spans: list[Span] = []
    for word, tag in enumerate(tags):
        if tag is None or tag == OUTSIDE:
            continue
        if tag[0] == "I" and spans and (spans[-1].stop, spans[-1].type) == (word, tag[2:]):
            spans[-1] = Span(spans[-1].start, word + 1, tag[2:])
        else:
            spans.append(Span(word, word + 1, tag[2:]))
    return spans


def tags_for(spans: Iterable[Span], length: int) -> tuple[str, ...]:
    """IOB2 tags for a sentence of `length` words that holds just these entities."""
    tags = [OUTSIDE] * length
    for span in spans:
        tags[span.start : span.stop] = [f"B-{span.type}"] + [f"I-{span.type}"] * (span.stop - span.start - 1)
    return tuple(tags)


def completed(tags: Tags, start: int, stop: int) -> tuple[int, int]:
    """Words `start` up to `stop`, widened to the ends of any entity that they cut."""
    while start > 0 and str(tags[start]).startswith("I-"):
        start -= 1
    while stop < len(tags) and str(tags[stop]).startswith("I-"):
        stop += 1
    return start, stop


def types_in(sentences: Iterable[Tags]) -> tuple[str, ...]:
    return tuple(sorted({tag[2:] for tags in sentences for tag in tags if tag and tag != OUTSIDE}))


@dataclass(frozen=True)
class TagSet:
    """Numbers a task's tags: O is 0, then B- and I- of each type in turn."""

    types: tuple[str, ...]

    @classmethod
    def of(cls, types: Iterable[str]) -> "TagSet":
        """Each type once, in alphabetical order."""
        return cls(tuple(sorted(set(map(type_name, types)))))

    @cached_property
    def tags(self) -> tuple[str, ...]:
        return (OUTSIDE, *(f"{prefix}-{name}" for name in self.types for prefix in "BI"))

    @cached_property
    def index(self) -> dict[str, int]:
        return {tag: number for number, tag in enumerate(self.tags)}

    def __len__(self) -> int:
        return len(self.tags)
