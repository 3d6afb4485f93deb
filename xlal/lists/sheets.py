"""A list's file as rows of cells, whatever parts them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from xlal.errors import XlalError
from xlal.formats import spreadsheet, workbook
from xlal.formats.files import read_text
from xlal.formats.spreadsheet import DELIMITERS
from xlal.formats.workbook import MOST_COLUMNS, MOST_ROWS
from xlal.lists.patterns import is_pattern

SUFFIXES = (".txt", ".csv", ".tsv", ".xlsx")
MOST_BYTES = 20_000_000
SAMPLED = 20_000  # Characters.

_IGNORED = re.compile(r'^(?:"?#(?:[ \t,;].*)?|sep=.)\r?$', re.MULTILINE)
# With no columns, as in `Kampala: place`, `Kampala (LOC)`, `Kampala LOC` and `LOC Kampala`.
_RUN_ON = [
    re.compile(form)
    for form in (
        r"(?P<name>.+)(?::|=| [-–]) ?(?P<type>[\w/]+)",
        r"(?P<name>.+)\((?P<type>[\w/, ]+)\)",
        r"(?P<name>.+) (?P<type>[A-Z_/]+)",
        r"(?P<type>[A-Z_/]+):? (?P<name>.+)",
    )
]


class Row(NamedTuple):
    number: int
    cells: list[str]


class Sheet(NamedTuple):
    """Its rows that hold anything. `place` is for messages, and `titles` are the sheet's and the file's."""

    place: str
    titles: tuple[str, ...]
    rows: list[Row]


def sheets_of(path: Path, encoding: str, telling: Callable[[str], bool]) -> list[Sheet]:
    """A `telling` cell, which is a type or a column's heading, shows that its row was cut rightly."""
    if not path.is_file():
        raise XlalError(f"{path} is not a file. Give a list of names as {', '.join(SUFFIXES)}.")
    if path.suffix.lower() not in SUFFIXES:
        raise XlalError(f"{path} cannot be read as a list. Save it as one of {', '.join(SUFFIXES)}.")
    if path.stat().st_size > MOST_BYTES:
        raise XlalError(
            f"{path} is over a list's limit of {MOST_BYTES // 10**6} MB. Keep the likeliest names."
        )
    if path.suffix.lower() == ".xlsx":
        return [
            Sheet(f"{path}[{title}]", (title, path.stem), _tidy(rows))
            for title, rows in workbook.sheets(path).items()
        ]
    text = _IGNORED.sub("", read_text(path, encoding))
    if text.count("\n") > MOST_ROWS:
        raise XlalError(f"{path} is over a list's limit of {MOST_ROWS:,} rows. Keep the likeliest names.")
    mark = _delimiter(text[:SAMPLED], telling)
    rows = _rows(text, mark, path) if mark else _lines(text, telling)
    return [Sheet(str(path), (path.stem,), _tidy(rows))]


def _delimiter(sample: str, telling: Callable[[str], bool]) -> str | None:
    """The mark that sets most telling cells apart; failing that, a tab, or one on most lines."""
    lines = [line for line in sample.splitlines() if line.strip()]

    def told(mark: str) -> int:
        rows = (line.split(mark) for line in lines if mark in line)
        return sum(any(telling(cell.strip().strip('"')) for cell in cells) for cells in rows)

    if told(mark := max(DELIMITERS, key=told)):
        return mark
    usual = (
        mark for mark in DELIMITERS if 2 * sum(mark in s and not is_pattern(s) for s in lines) > len(lines)
    )
    return next(usual, "\t" if "\t" in sample else None)


def _rows(text: str, mark: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    # Spaces after a closing quote are harmless, but strict CSV refuses them.
    text = re.sub(rf'" +(?=[{mark}\r\n]|$)', '"', text)
    lines = text.replace("\r", "").split("\n")
    return spreadsheet.csv_rows(lines, mark, str(path))


def _lines(text: str, telling: Callable[[str], bool]) -> list[Row]:
    """A cell a line, or two if many lines run a name and its type together."""
    lines = [_unquoted(line.strip()) for line in text.split("\n")]
    sample = [line for line in lines[:200] if 0 < len(line) < 1000]
    for form in _RUN_ON:
        if 2 * sum(telling(found["type"]) for found in map(form.fullmatch, sample) if found) > len(sample):
            cut = ((line, len(line) < 1000 and form.fullmatch(line)) for line in lines)
            return [Row(n, [m["name"], m["type"]] if m else [line]) for n, (line, m) in enumerate(cut, 1)]
    return [Row(number, [line]) for number, line in enumerate(lines, 1)]


def _unquoted(line: str) -> str:
    if line.startswith('"'):
        with suppress(csv.Error, ValueError):
            (line,) = next(csv.reader([line], strict=True))
    return line


def _tidy(rows: Iterable[tuple[int, list[str]]]) -> list[Row]:
    tidied = (
        Row(number, [spreadsheet.from_text(" ".join(cell.split())) for cell in cells[:MOST_COLUMNS]])
        for number, cells in rows
    )
    return [row for row in tidied if any(row.cells)]
