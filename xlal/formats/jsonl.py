"""JSON objects, a sentence each: one a line, or in an array."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

from xlal.formats import files, records
from xlal.formats.reading import Found, Reading, shown
from xlal.text.sentence import Corpus

Objects = Iterable[tuple[int, dict[str, Any]]]
"""Each object, and the line where it starts."""

_BETWEEN = re.compile(r"[\s,\ufeff]+")
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_EXAMPLE = '{"tokens": ["Amina", "alifika"], "tags": ["B-PER", "O"]}'
# Some programs end a line at these, even inside a string.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
# Such as -Infinity, or an escape. An error this near a chunk's end may be just the cut.
_LONGEST_LITERAL = 12

_decode = json.JSONDecoder().raw_decode
_dumps = json.JSONEncoder(ensure_ascii=False).encode


def read(found: Objects, reading: Reading) -> Found:
    for line, record in found:
        yield from records.read(record, line, reading)


def objects(chunks: Iterable[str], reading: Reading) -> Objects:
    """Decoding an object at a time keeps each one's line, and holds little, however the file is laid out."""
    chunks, text, start, line, in_array = iter(chunks), "", 0, 1, False
    while start < len(text) or (text := next(chunks, "")):
        if gap := _BETWEEN.match(text, start):
            stop = gap.end()
        elif text[start] == "[]"[in_array]:
            stop, in_array = start + 1, not in_array
        else:
            try:
                record, stop = _decode(text, start)
            except (ValueError, RecursionError) as error:
                if _may_go_on(error, text) and (more := _more(chunks, len(text) - start, line, reading)):
                    text, start = text[start:] + more, 0
                    continue
                why = getattr(error, "msg", "it is nested too deeply, or has too long a number")
                reading.fail(line, f"this is not valid JSON ({why}). Write each sentence as {_EXAMPLE}.")
            _check_size(stop - start, line, reading)
            if not isinstance(record, dict):
                reading.fail(line, f"{shown(record)} is not an object. Write each sentence as {_EXAMPLE}.")
            if _SURROGATE_ESCAPE.search(text, start, stop) and _SURROGATE.search(_dumps(record)):
                reading.fail(line, "a \\u escape here is half a character, such as a cut emoji. Remove it.")
            yield line, record
        line += text.count("\n", start, stop)
        text, start = (text, stop) if stop < len(text) else ("", 0)
    if in_array:
        reading.fail(line, "the array is not closed with ]. Was the file cut short?")


def _may_go_on(error: Exception, text: str) -> bool:
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated") or error.pos > len(text) - _LONGEST_LITERAL
    )


def _more(chunks: Iterator[str], held: int, line: int, reading: Reading) -> str:
    """As much again, so that a long object is decoded only a few times."""
    _check_size(held, line, reading)
    return "".join(islice(chunks, 1 + held // files.CHUNK))


def _check_size(size: int, line: int, reading: Reading) -> None:
    if size > files.MAX_LINE_CHARACTERS:
        reading.fail(
            line,
            f"the object is over the limit of {files.MAX_LINE_CHARACTERS:,} characters. "
            "Give each sentence or document its own.",
        )


def write(parts: Iterator[Corpus], path: Path, *, array: bool = False) -> None:
    write_objects(chain.from_iterable(map(records.records_of, parts)), path, array=array)


def write_objects(written: Iterable[object], path: Path, *, array: bool = False) -> None:
    lines = (_LINE_ENDS.sub(lambda end: f"\\u{ord(end[0]):04x}", _dumps(each)) for each in written)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        if array:
            file.write(f"[\n{next(lines, '')}")
            file.writelines(f",\n{line}" for line in lines)
            file.write("\n]\n")
        else:
            file.writelines(f"{line}\n" for line in lines)
