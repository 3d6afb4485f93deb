"""Tables with a word a row, which CoNLL files and spreadsheets both are."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from xlal.formats import schemes
from xlal.formats.layout import INDEX, NAMES, Layout, label_of
from xlal.formats.reading import Reading, shown
from xlal.text.sentence import Corpus, Origin, Sentence

DOCUMENT_MARK = "-DOCSTART-"

_ESCAPE = '\\"'
_AWKWARD = re.compile(r'^(?:-DOCSTART-|\\"|[\s\ufeff]|#.*\s)|[\x00-\x1f\x85\u2028\u2029]|\s$')
_WHOLE = re.compile(r"(\d{1,18})(?:[.,]0+)?")
ROWS_ABOVE_HEADER = 30


class Row(NamedTuple):
    """A line's number and its cells; none if it is empty."""

    line: int
    cells: list[str]


def escape(word: str, *, spaces: bool = False) -> str:
    """A word that a table cannot hold as it is becomes a backslash and a JSON string."""
    if _AWKWARD.search(word) or (spaces and " " in word):
        return "\\" + json.dumps(word).replace(" ", "\\u0020")
    return word


def unescape(text: str) -> str:
    with suppress(ValueError):
        word = json.loads(text[1:])
        if word.encode() and escape(word, spaces=True) == text:
            return word
    return text


def split_header(rows: list[Row], reading: Reading, *, least: int) -> tuple[list[str], list[Row]]:
    """The header, if a row names at least `least` columns, and the rows below it. Titles are left behind."""
    known = set(NAMES)
    if reading.column and not reading.column.isdigit():
        known.add(label_of(reading.column))
    header, best, widest = None, least - 1, 0
    for number, (_, cells) in enumerate(rows[:ROWS_ABOVE_HEADER]):
        labels = [label_of(name) for name in cells if name]
        score = len(known.intersection(labels))
        if score < 2 and any(map(schemes.is_plainly_tag, cells[1:])):
            break
        if score > best and (score > 1 or len(labels) > widest):
            header, best = number, score
        widest = max(widest, len(labels))
    if header is None:
        return [], rows
    names = rows[header].cells
    # Tables pasted one under another repeat their header.
    return names, [
        Row(row.line, []) if best > 1 and row.cells == names else row for row in rows[header + 1 :]
    ]


def add_rows(rows: Sequence[Row], layout: Layout, reading: Reading) -> None:
    """A sentence ends where its number changes; without numbers, at an empty row."""
    words: list[str] = []
    tags: list[str] = []
    lines: list[int] = []
    document = 0

    def end_sentence() -> None:
        sentence = Sentence(tuple(words), Origin(reading.file, tuple(lines), document=document))
        reading.add(sentence, None if layout.tag is None else tuple(tags))
        del words[:], tags[:], lines[:]

    last_number = last_index = ""
    for line, cells in rows:
        word, tag = cell(cells, layout.word), cell(cells, layout.tag)
        if layout.sentence is not None and cells:
            number = _sentence_number(cell(cells, layout.sentence), last_number, line, reading)
            if number != last_number:
                end_sentence()
            last_number = number
        if layout.index is not None and (index := cell(cells, layout.index)):
            # CoNLL-U lists contractions (1-2) and elided words (1.1) beside the words themselves.
            if not index.isdigit() and tag in ("", schemes.UNKNOWN) and INDEX.fullmatch(index):
                continue
            if index in ("0", "1") and last_index >= index and layout.sentence is None:
                end_sentence()
            last_index = index
        if word == DOCUMENT_MARK:
            end_sentence()
            document = line
        elif word:
            if not tag and layout.tag is not None:
                hint = " If this is a title, put # and a space before it." * (line == rows[0].line)
                reading.fail(line, f"{shown(word)} has no tag. Add one, or write _ for unknown.{hint}")
            words.append(unescape(word) if word.startswith(_ESCAPE) else word)
            tags.append(tag.strip())
            lines.append(line)
        elif tag:
            reading.repair("tags with no word, left out", line)
        elif layout.sentence is None:
            end_sentence()
    end_sentence()


def _sentence_number(typed: str, last: str, line: int, reading: Reading) -> str:
    """An empty cell continues the sentence; 1, 01 and 1.0 are one number."""
    match = _WHOLE.fullmatch(typed)
    number = str(int(match[1])) if match else typed or last
    if last and number.isdecimal() != last.isdecimal():
        reading.fail(
            line, f"the sentence number {shown(typed)} is unlike {shown(last)} above. Mend one of them."
        )
    return number


def rows_of(corpus: Corpus, sentence: int) -> Iterator[list[str]]:
    """To write: each of a sentence's words, then its tag in each column."""
    columns = (column[sentence] for column in corpus.columns.values())
    for word, *tags in zip(corpus.sentences[sentence].words, *columns, strict=True):
        yield [escape(str(word)), *(tag or schemes.UNKNOWN for tag in tags)]


def cell(cells: Sequence[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""
