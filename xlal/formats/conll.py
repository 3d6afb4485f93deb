"""CoNLL: a word a line, columns parted by tabs or spaces, an empty line after each sentence."""

from collections import Counter
from pathlib import Path

from xlal.formats import columns, schemes
from xlal.formats.columns import Row
from xlal.formats.guess import COLUMNS_COMMENT, guess_format, is_comment, split_cells
from xlal.formats.layout import find_layout
from xlal.formats.reading import Reading, shown
from xlal.text.sentence import Corpus


def read(text: str, reading: Reading) -> None:
    lines = text.split("\n")
    if reading.column and lines[0].startswith(COLUMNS_COMMENT):
        names = lines[0].removeprefix(COLUMNS_COMMENT).upper().split()
        if reading.column.upper() in names:
            reading.column = str(names.index(reading.column.upper()) + 1)
    rows = [
        Row(number, split_cells(line))
        for number, line in enumerate(lines, 1)
        if not (line.startswith("#") and is_comment(line))
    ]
    header, rows = columns.split_header(rows, reading, least=2)
    widths = Counter(len(cells) for _, cells in rows if cells)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    for line, cells in rows:
        if 0 < len(cells) < width and "\t\t" in lines[line - 1]:
            cells[:] = [cell.strip(" ") for cell in lines[line - 1].split("\t")]
    # Tabs keep each cell in its column. With spaces, a row of another width is in doubt.
    odd = [row for row in rows if row.cells and len(row.cells) != width and "\t" not in lines[row.line - 1]]
    for line, cells in odd:
        if len(cells) == 1 and lines[line - 1].startswith(" ") and schemes.is_plainly_tag(cells[0]):
            cells[:0] = [""] * (width - 1)
    layout = find_layout([cells for _, cells in rows if cells], header, reading)
    for line, cells in odd:
        if layout.tag is None and width == 1:
            cells[:] = [lines[line - 1].strip(" ")]
        elif len(cells) > max(width, (layout.tag or 0) + 1) and cells[0] != columns.DOCUMENT_MARK:
            columns.add_rows([row for row in rows if row.line < line], layout, reading)
            reading.fail(
                line,
                f"{shown(lines[line - 1])} has {len(cells)} columns where other lines have {width}. "
                "If a word holds a space, put a tab before its tag; if this is a comment, start it with #.",
            )
    columns.add_rows(rows, layout, reading)


def write(corpus: Corpus, path: Path) -> None:
    lines = []
    for number, sentence in enumerate(corpus.sentences):
        if corpus.tags is None:
            lines += [columns.escape(word, spaces=True) for word in sentence.words]
        else:
            lines += map("\t".join, columns.rows_of(corpus, number))
        lines.append("")
    text = "".join(f"{line}\n" for line in lines)
    if corpus.layers or (text and guess_format(text) != "conll"):
        names = ["FORM"] if corpus.tags is None else ["FORM", "NER", *map(str.upper, corpus.layers)]
        text = f"{COLUMNS_COMMENT} {' '.join(names)}\n{text}"
    path.write_text(text, encoding="utf-8", newline="\n")
