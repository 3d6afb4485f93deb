"""Entities given as stretches of characters, turned into a tag a word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from xlal.formats.layout import label_of
from xlal.formats.reading import Reading, shown
from xlal.text.segment import Offsets
from xlal.text.spelling import composed
from xlal.text.tags import Span, tags_for

_FIELDS = (
    ("start", "startoffset", "startchar", "begin"),
    ("end", "endoffset", "endchar", "stop"),
    ("label", "type", "labels", "tag", "entity", "entitygroup"),
)
_ADVICE = "Offsets count code points from 0, and the end is the first one past the entity."


@dataclass(frozen=True, order=True)
class Mark:
    """A span in characters, the line that gives it, and what that line says it covers."""

    start: int
    stop: int
    type: str
    line: int = field(compare=False)
    quote: str | None = field(default=None, compare=False)

    def fault(self, text: str) -> str | None:
        """Why this cannot be a span of `text`."""
        if not 0 <= self.start < self.stop <= len(text):
            return f"does not fit a text of {len(text)} characters"
        covered = text[self.start : self.stop]
        if self.quote is not None and _unspaced(self.quote) != _unspaced(covered):
            return f"covers {shown(covered)}, not {shown(self.quote)}"
        return None


def mark_of(entry: Any, line: int, reading: Reading) -> Mark:
    """From `[start, end, label]`, or an object with such fields."""
    fields = {label_of(name): value for name, value in entry.items()} if isinstance(entry, dict) else {}
    values = [next((fields[name] for name in names if name in fields), None) for names in _FIELDS]
    parts: Any = values if fields else entry
    match parts:
        case [start, stop, str(label) | [str(label)]] if label.strip() and _is_whole(start, stop):
            type = "_".join(label.split())
        case _:
            reading.fail(
                line, f'{shown(entry)} is not a span. Write {{"start": 0, "end": 5, "label": "PER"}}.'
            )
    quote = fields["text"] if isinstance(fields.get("text"), str) else None
    return Mark(int(start), int(stop), type, line, quote)


def check(marks: Sequence[Mark], text: str, reading: Reading) -> None:
    for mark in marks:
        if fault := mark.fault(text):
            advice = f"{_ADVICE} If the text was edited after it was labelled, restore it."
            reading.fail(mark.line, f"the span {mark.start} to {mark.stop} {fault}. {advice}")


def tag_words(
    text: str, offsets: Offsets, marks: Sequence[Mark], reading: Reading
) -> tuple[Offsets, tuple[str, ...]]:
    """The words, cut again wherever an entity starts or stops inside one, and their tags."""
    check(marks, text, reading)
    marks = sorted(set(marks))
    for first, second in pairwise(marks):
        if second.start < first.stop:
            reading.fail(
                second.line,
                f"the spans {shown(text[first.start : first.stop])} and "
                f"{shown(text[second.start : second.stop])} overlap, and a word takes one tag. Keep one.",
            )
    lines = {edge: mark.line for mark in marks for edge in (mark.start, mark.stop)}
    edges = sorted(lines)
    words: Offsets = []
    for start, stop in offsets:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, stop)]
        pieces = list(pairwise([start, *inside, stop]))
        if inside:
            cut = "|".join(text[first:last] for first, last in pieces)
            reading.repair("words cut in two by a span (check its offsets)", lines[inside[0]], cut)
        words += pieces
    starts = [start for start, _ in words]
    spans = [Span(bisect_left(starts, it.start), bisect_left(starts, it.stop), it.type) for it in marks]
    for mark, span in zip(marks, spans, strict=True):
        if span.start == span.stop:
            reading.fail(mark.line, f"a span covers no word. {_ADVICE}")
    return words, tags_for(spans, len(words))


def _unspaced(text: str) -> str:
    """Tools quote a line break as a space, or as a backslash and an n."""
    return "".join(composed(text).replace("\\n", "").split())


def _is_whole(*values: object) -> bool:
    """Exports also spell 5 as 5.0 or "5"."""
    digits = [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in values]
    return all(text.isdecimal() and len(text) < 12 for text in digits)
