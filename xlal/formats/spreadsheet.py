"""CSV and TSV as spreadsheets save them: a word a row, or a column of running text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from itertools import chain, product
from pathlib import Path

from xlal.formats import columns, schemes
from xlal.formats.columns import Row
from xlal.formats.guess import is_comment
from xlal.formats.layout import NAMES, TEXT_NAMES, WORD_NAMES, find_layout, label_of
from xlal.formats.reading import Reading
from xlal.formats.records import add_record
from xlal.text.sentence import Corpus

_DELIMITERS = "\t;,|"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
# What a spreadsheet would take for a formula, a date, a truth value or a number to reformat.
_UNSAFE = re.compile(r"'*+(?:[=+@-].*|true|false|(?![1-9]\d{0,10}$|0$)[$(.]?\d[\d.,:/%)e+-]*)", re.I | re.S)


def read(text: str, reading: Reading) -> None:
    rows = [Row(line, cells if any(cells) else []) for line, cells in _rows(text, reading)]
    header, rows = columns.split_header(rows, reading, least=1)
    if not header:
        rows = [row for row in rows if not _is_comment(row.cells)]
    layout = find_layout([cells for _, cells in rows if cells], header, reading)
    texts = [columns.cell(cells, layout.word) for _, cells in rows if cells]
    spaced = 2 * sum(" " in cell for cell in texts) > len(texts)
    if name := label_of(columns.cell(header, layout.word)):
        running = name not in WORD_NAMES and (spaced or (name in TEXT_NAMES and layout.tag is None))
    else:
        running = spaced and layout.tag is None
    for line, cells in rows:
        if (
            header
            and any(cells[len(header) :])
            and (running or layout.tag is None or not columns.cell(cells, layout.word))
        ):
            reading.fail(line, 'the row has more cells than the header. Put a comma in quotes: ",".')
    if running:
        reading.column = None  # It has been found, and is passed on as "tags".
        for line, cells in rows:
            if text := columns.cell(cells, layout.word):
                tags = columns.cell(cells, layout.tag).split()
                add_record(
                    {"text": text} if layout.tag is None else {"tokens": text, "tags": tags}, line, reading
                )
        return
    for line, cells in rows:
        if len(cells) > layout.word:
            word = cells[layout.word]
            if "\n" in word:
                reading.fail(line, 'the word runs over a line break. Remove it, or write a lone " as """".')
            if word.startswith("'") and _UNSAFE.fullmatch(word):
                cells[layout.word] = word[1:]
    columns.add_rows(rows, layout, reading)


def _is_comment(cells: list[str]) -> bool:
    return bool(cells) and cells[0].startswith("# ") and is_comment("\t".join(cells))


def _delimiter(text: str) -> str:
    """The mark that parts a header's names; failing that, the one on most lines."""
    sample = [line[:2000] for line in text[:100_000].split("\n")[:200] if line.strip()]
    for line, mark in product(sample[: columns.ROWS_ABOVE_HEADER], _DELIMITERS):
        if len(NAMES.intersection(map(label_of, line.split(mark)))) > 1:
            return mark
    if sample and label_of(sample[0]) in TEXT_NAMES:
        return "\0"  # One column, so its commas are part of the text.
    sample = [_QUOTED.sub("", line) for line in sample]
    mark = max(_DELIMITERS, key=lambda mark: sum(mark in line for line in sample))
    later_cells = [cell.strip() for line in sample for cell in line.split(mark)[1:]]
    parts_columns = (
        2 * sum(mark in line for line in sample) >= len(sample)
        or any(map(schemes.is_plainly_tag, later_cells))
        or (mark in sample[0] and not NAMES.isdisjoint(map(label_of, sample[0].split(mark))))
    )
    return mark if parts_columns else "\t"


def _rows(text: str, reading: Reading) -> list[Row]:
    delimiter = _delimiter(text)
    if delimiter == "\t":
        # Tab-separated corpora leave the word " bare, which would open a cell that swallows the next lines.
        lines = enumerate(text.split("\n"), 1)
        return [Row(number, [_unquoted(cell.strip()) for cell in line.split("\t")]) for number, line in lines]
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        reading.fail(line, f'this row is not valid CSV ({error}). Write the word " as """".')
    return rows


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"').strip() if _QUOTED.fullmatch(cell) else cell


def write(corpus: Corpus, path: Path, *, delimiter: str = ",") -> None:
    header = ["sentence", "word"] if corpus.tags is None else ["sentence", "word", "tag", *corpus.layers]
    rows = (
        [number + 1, as_text(word), *tags]
        for number in range(len(corpus))
        for word, *tags in columns.rows_of(corpus, number)
    )
    write_table(chain([header], rows), path, delimiter)


def write_table(rows: Iterable[Sequence[object]], path: Path, delimiter: str) -> None:
    # Excel takes a file for UTF-8 only if it has a byte-order mark.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)


def as_text(cell: str) -> str:
    """With an apostrophe before it, if a spreadsheet would take it for anything but text."""
    return f"'{cell}" if _UNSAFE.fullmatch(cell) else cell
