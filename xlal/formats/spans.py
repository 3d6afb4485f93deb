"""Entities given as stretches of characters, turned into a tag a word."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from xlal.formats.layout import label_of
from xlal.formats.reading import Reading, shown
from xlal.text.segment import Offsets
from xlal.text.tags import Span, tags_for

_FIELDS = (
    ("start", "startoffset", "startchar", "begin"),
    ("end", "endoffset", "endchar", "stop"),
    ("label", "type", "labels", "tag", "entity", "entitygroup"),
)
_ADVICE = "Offsets count code points from 0, and the end is the first one past the entity."


def tag_words(
    text: str, offsets: Offsets, entries: Sequence[Any], line: int, reading: Reading
) -> tuple[Offsets, tuple[str, ...]]:
    """The words, cut again wherever an entity starts or stops inside one, and their tags."""
    stretches = sorted({_stretch(entry, text, line, reading) for entry in entries})
    for first, second in pairwise(stretches):
        if second.start < first.stop:
            reading.fail(
                line,
                f"the spans {shown(text[first.start : first.stop])} and "
                f"{shown(text[second.start : second.stop])} overlap, and a word takes one tag. Keep one.",
            )
    edges = sorted({edge for stretch in stretches for edge in (stretch.start, stretch.stop)})
    words: Offsets = []
    for start, stop in offsets:
        inside = edges[bisect_right(edges, start) : bisect_left(edges, stop)]
        if inside:
            reading.repair("words cut in two by a span (check its offsets)", line)
        words += pairwise([start, *inside, stop])
    starts = [start for start, _ in words]
    spans = [Span(bisect_left(starts, it.start), bisect_left(starts, it.stop), it.type) for it in stretches]
    if any(span.start == span.stop for span in spans):
        reading.fail(line, f"a span covers no word. {_ADVICE}")
    return words, tags_for(spans, len(words))


def _stretch(entry: Any, text: str, line: int, reading: Reading) -> Span:
    """A span in characters, from `[start, end, label]` or an object with such fields."""
    fields = {label_of(name): value for name, value in entry.items()} if isinstance(entry, dict) else {}
    values = [next((fields[name] for name in names if name in fields), None) for names in _FIELDS]
    parts: Any = values if fields else entry
    match parts:
        case [start, stop, str(label) | [str(label)]] if label.strip() and _is_whole(start, stop):
            span = Span(int(start), int(stop), "_".join(label.split()))
        case _:
            reading.fail(
                line, f'{shown(entry)} is not a span. Write {{"start": 0, "end": 5, "label": "PER"}}.'
            )
    if not 0 <= span.start < span.stop <= len(text):
        reading.fail(
            line, f"the span {start} to {stop} does not fit a text of {len(text)} characters. {_ADVICE}"
        )
    covered, quoted = text[span.start : span.stop], fields.get("text")
    if isinstance(quoted, str) and quoted.strip() != covered.strip():
        reading.fail(
            line, f"the span {start} to {stop} covers {shown(covered)}, not {shown(quoted)}. {_ADVICE}"
        )
    return span


def _is_whole(*values: object) -> bool:
    """Exports also spell 5 as 5.0 or "5"."""
    digits = [str(value).removesuffix(".0") if isinstance(value, float) else str(value) for value in values]
    return all(text.isdecimal() and len(text) < 12 for text in digits)
