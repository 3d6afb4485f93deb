"""CSV and TSV as spreadsheets save them: a word a row, or a column of running text."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, filterfalse, product
from pathlib import Path

from xlal.errors import XlalError
from xlal.formats import columns, files, plain, records, schemes
from xlal.formats.columns import Row
from xlal.formats.guess import is_comment
from xlal.formats.layout import NAMES, TEXT_NAMES, WORD_NAMES, Layout, find_layout, label_of
from xlal.formats.reading import Found, Reading
from xlal.text.sentence import Corpus

DELIMITERS = "\t;,|"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
# What a spreadsheet would take for a formula, a date, a truth value or a number to reformat.
_UNSAFE = re.compile(r"'*+(?:[=+@-].*|true|false|(?![1-9]\d{0,10}$|0$)[$(.]?\d[\d.,:/%)e+-]*)", re.I | re.S)


def read(text: Iterable[str], reading: Reading) -> Found:
    header, rows = columns.split_header(rows_in(text, reading), reading, least=1)
    if not header:
        rows = filterfalse(is_comment_row, rows)
    sample = columns.take_sample(rows, reading)
    filled = [row.cells for row in sample if row.cells]
    layout = find_layout(filled, header, reading)
    spaced = 2 * sum(" " in columns.cell(cells, layout.word) for cells in filled) > len(filled)
    if name := label_of(columns.cell(header, layout.word)):
        running = name not in WORD_NAMES and (spaced or (name in TEXT_NAMES and layout.tag is None))
    else:
        running = spaced and layout.tag is None
    if running and reading.column is None and not any(_tags_words(cells, layout) for cells in filled):
        layout = replace(layout, tag=None)  # A label of the whole text, such as its topic.

    def under_header(row: Row) -> Row:
        if any(row.cells[len(header) :]) and (
            running or layout.tag is None or not columns.cell(row.cells, layout.word)
        ):
            reading.fail(row.line, 'the row has more cells than the header. Put a comma in quotes: ",".')
        return row

    rows = columns.after_sample(sample, rows, layout, reading)
    rows = map(under_header, rows) if header else rows
    if running:
        return _texts(rows, layout, reading)
    return columns.sentences(_words(rows, layout.word, reading), layout, reading)


def _tags_words(cells: Sequence[str], layout: Layout) -> bool:
    words, tags = (columns.cell(cells, column).split() for column in (layout.word, layout.tag))
    return len(words) == len(tags) > 1 or any(map(schemes.is_plainly_tag, tags))


def _texts(rows: Iterable[Row], layout: Layout, reading: Reading) -> Found:
    by_name = replace(reading, column=None)  # The column has been found, and is passed on as "tags".
    for line, cells, _ in rows:
        text = columns.cell(cells, layout.word)
        if layout.tag is None:
            yield from plain.read_field(text, line, reading)
        elif text:
            tags = columns.cell(cells, layout.tag).split()
            yield from records.read({"tokens": text, "tags": tags}, line, by_name)


def _words(rows: Iterable[Row], column: int, reading: Reading) -> Iterator[Row]:
    for row in rows:
        if len(row.cells) > column:
            if "\n" in (word := row.cells[column]):
                reading.fail(
                    row.line, 'the word runs over a line break. Remove it, or write a lone " as """".'
                )
            row.cells[column] = from_text(word)
        yield row


def is_comment_row(row: Row) -> bool:
    return bool(row.cells) and row.cells[0].startswith("# ") and is_comment("\t".join(row.cells))


def _delimiter(text: str) -> str:
    """The mark that parts a header's names; failing that, the one on most lines."""
    sample = [line[:2000] for line in text.split("\n")[:200] if line.strip()]
    for line, mark in product(sample[: columns.ROWS_ABOVE_HEADER], DELIMITERS):
        if len(NAMES.intersection(map(label_of, line.split(mark)))) > 1:
            return mark
    if sample and label_of(sample[0]) in TEXT_NAMES:
        return "\0"  # One column, so its commas are part of the text.
    sample = [_QUOTED.sub("", line) for line in sample]
    mark = max(DELIMITERS, key=lambda mark: sum(mark in line for line in sample))
    later_cells = [cell.strip() for line in sample for cell in line.split(mark)[1:]]
    parts_columns = (
        2 * sum(mark in line for line in sample) >= len(sample)
        or any(map(schemes.is_plainly_tag, later_cells))
        or (mark in sample[0] and not NAMES.isdisjoint(map(label_of, sample[0].split(mark))))
    )
    return mark if parts_columns else "\t"


def rows_in(text: Iterable[str], reading: Reading) -> Iterator[Row]:
    start, text = files.peek(text, 100_000)
    delimiter, lines = _delimiter(start), files.lines(text, reading.file)
    rows: Iterable[tuple[int, list[str]]]
    if delimiter == "\t":
        # Tab-separated corpora leave the word " bare, which would open a cell that swallows the next lines.
        rows = enumerate(([_unquoted(cell.strip()) for cell in line.split("\t")] for line in lines), 1)
    else:
        rows = csv_rows(lines, delimiter, reading.file)
    return (Row(line, cells if any(cells) else []) for line, cells in rows)


def csv_rows(lines: Iterable[str], delimiter: str, file: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line, and its cells."""
    csv.field_size_limit(max(csv.field_size_limit(), files.MAX_LINE_CHARACTERS))  # A cell may hold a book.
    ended = (f"{line}\n" for line in lines)
    reader, line = csv.reader(ended, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            yield line, list(map(str.strip, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise XlalError(
            f"{file}:{line}: this row is not valid CSV ({error}). "
            'Close its quotation mark, or write a lone " as """".'
        ) from error


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if _QUOTED.fullmatch(cell) else cell


def write(parts: Iterator[Corpus], path: Path, *, delimiter: str = ",") -> None:
    first = next(parts)
    header = ["sentence", "word"] if first.tags is None else ["sentence", "word", "tag", *first.layers]
    sentences = (columns.rows_of(part, at) for part in chain([first], parts) for at in range(len(part)))
    rows = ([number, as_text(word), *tags] for number, own in enumerate(sentences, 1) for word, *tags in own)
    write_table(chain([header], rows), path, delimiter)


def write_table(rows: Iterable[Sequence[object]], path: Path, delimiter: str) -> None:
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def as_text(cell: str) -> str:
    """With an apostrophe before it, if a spreadsheet would take it for anything but text."""
    return f"'{cell}" if _UNSAFE.fullmatch(cell) else cell


def from_text(cell: str) -> str:
    """Without the apostrophe that `as_text` gave it."""
    return cell[1:] if cell.startswith("'") and _UNSAFE.fullmatch(cell) else cell
