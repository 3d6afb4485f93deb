"""JSON objects, a sentence each: one a line, or in an array."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from xlal.formats.reading import Reading, shown
from xlal.formats.records import add_record, records_of
from xlal.text.sentence import Corpus

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_EXAMPLE = '{"tokens": ["Amina", "alifika"], "tags": ["B-PER", "O"]}'
# Some programs end a line at these, even inside a string.
_LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def read(text: str, reading: Reading) -> None:
    for line, record in objects(text, reading):
        add_record(record, line, reading)


def objects(text: str, reading: Reading) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object, and the line where it starts."""
    text = text.rstrip()
    start, end = len(text) - len(text.lstrip()), len(text)
    if text.startswith("[", start):
        if not text.endswith("]"):
            reading.fail(text.count("\n") + 1, "the array is not closed with ]. Was the file cut short?")
        start, end = start + 1, end - 1
    decoder = json.JSONDecoder()
    line, counted = 1, 0
    # Decoding an object at a time keeps each one's line, however the file is laid out.
    while (gap := _BETWEEN.match(text, start)) and (start := gap.end()) < end:
        line, counted = line + text.count("\n", counted, start), start
        try:
            record, start = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            why = getattr(error, "msg", "it is nested too deeply, or has too long a number")
            reading.fail(line, f"this is not valid JSON ({why}). Write each sentence as {_EXAMPLE}.")
        if not isinstance(record, dict):
            reading.fail(line, f"{shown(record)} is not an object. Write each sentence as {_EXAMPLE}.")
        if _SURROGATE_ESCAPE.search(text, counted, start) and _SURROGATE.search(_dumps(record)):
            reading.fail(line, "a \\u escape here is half a character, such as a cut emoji. Remove it.")
        yield line, record


def write(corpus: Corpus, path: Path, *, array: bool = False) -> None:
    write_objects(records_of(corpus), path, array=array)


def write_objects(records: Iterable[object], path: Path, *, array: bool = False) -> None:
    lines = [_dumps(record).translate(_LINE_ENDS) for record in records]
    text = "[\n" + ",\n".join(lines) + "\n]\n" if array else "".join(f"{line}\n" for line in lines)
    path.write_text(text, encoding="utf-8", newline="\n")


def _dumps(record: object) -> str:
    return json.dumps(record, ensure_ascii=False)
