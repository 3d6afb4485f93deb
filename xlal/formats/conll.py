"""CoNLL: a word a line, columns parted by tabs or spaces, an empty line after each sentence."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

from xlal.formats import columns, files, guess, schemes
from xlal.formats.columns import Row
from xlal.formats.guess import COLUMNS_COMMENT, is_comment, split_cells
from xlal.formats.layout import Layout, find_layout
from xlal.formats.reading import Found, Reading, shown
from xlal.text.sentence import Corpus


def read(text: Iterable[str], reading: Reading) -> Found:
    start, text = files.peek(text, guess.SAMPLE_CHARACTERS)
    if reading.column and start.startswith(COLUMNS_COMMENT):
        names = start.partition("\n")[0].removeprefix(COLUMNS_COMMENT).upper().split()
        if reading.column.upper() in names:
            reading = replace(reading, column=str(names.index(reading.column.upper()) + 1))
    header, rows = columns.split_header(rows_in(text, reading), reading, least=2)
    sample = columns.take_sample(rows, reading)
    widths = Counter(len(row.cells) for row in sample if row.cells)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    sample = list(_with_empty_cells(sample, width))
    layout = find_layout([row.cells for row in sample if row.cells], header, reading)
    rows = columns.after_sample(sample, _with_empty_cells(rows, width), layout, reading)
    return columns.sentences(_with_spaces(rows, width, layout, reading), layout, reading)


def rows_in(text: Iterable[str], reading: Reading) -> Iterator[Row]:
    for number, line in enumerate(files.lines(text, reading.file), 1):
        if not (line.startswith("#") and is_comment(line)):
            yield Row(number, split_cells(line), line)


def _with_empty_cells(rows: Iterable[Row], width: int) -> Iterator[Row]:
    """Put back what short rows left out: a cell between two tabs, or the word before a lone tag."""
    for row in rows:
        _, cells, text = row
        if 0 < len(cells) < width:
            if "\t\t" in text:
                cells[:] = [cell.strip(" ") for cell in text.split("\t")]
            elif len(cells) == 1 and text[0] == " " and "\t" not in text and schemes.is_plainly_tag(cells[0]):
                cells[:0] = [""] * (width - 1)
        yield row


def _with_spaces(rows: Iterable[Row], width: int, layout: Layout, reading: Reading) -> Iterator[Row]:
    """Tabs keep each cell in its column. With spaces, a row that is too wide is in doubt."""
    for row in rows:
        line, cells, text = row
        if len(cells) > width and "\t" not in text:
            if layout.tag is None and width == 1:
                cells[:] = [text.strip(" ")]
            elif len(cells) > (layout.tag or 0) + 1 and cells[0] != columns.DOCUMENT_MARK:
                reading.fail(
                    line,
                    f"{shown(text)} has {len(cells)} columns where other lines have {width}. If a word holds "
                    "a space, put a tab before its tag; if this is a comment, start it with #.",
                )
        yield row


def write(parts: Iterator[Corpus], path: Path) -> None:
    first = next(parts)
    start, text = files.peek(map(_text, chain([first], parts)), guess.SAMPLE_CHARACTERS)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        if first.layers or (start and guess.guess_format(start) != "conll"):
            names = ["FORM"] if first.tags is None else ["FORM", "NER", *map(str.upper, first.layers)]
            file.write(f"{COLUMNS_COMMENT} {' '.join(names)}\n")
        file.writelines(text)


def _text(corpus: Corpus) -> str:
    lines = []
    for number, sentence in enumerate(corpus.sentences):
        if corpus.tags is None:
            lines += [columns.escape(word, spaces=True) for word in sentence.words]
        else:
            lines += map("\t".join, columns.rows_of(corpus, number))
        lines.append("")
    return "\n".join([*lines, ""])
