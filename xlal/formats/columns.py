"""Tables with a word a row, which CoNLL files and spreadsheets both are."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from xlal.formats import schemes
from xlal.formats.layout import INDEX, NAMES, Layout, label_of
from xlal.formats.reading import MAX_SENTENCE_WORDS, Found, Reading, check_length, shown
from xlal.text.sentence import Corpus, Origin, Sentence
from xlal.text.tags import COMMON_TYPES, OUTSIDE

DOCUMENT_MARK = "-DOCSTART-"

_ESCAPE = '\\"'
_AWKWARD = re.compile(r'^(?:-DOCSTART-|\\"|[\s\ufeff]|#.*\s)|[\x00-\x1f\x85\u2028\u2029]|\s$')
_WHOLE = re.compile(r"(\d{1,18})(?:[.,]0+)?")
_BLANK = frozenset({"", OUTSIDE, "o", *schemes.UNKNOWN_MARKS})
ROWS_ABOVE_HEADER = 30
SAMPLE_CHARACTERS = 500_000
SPELLINGS_SHARED = 50_000  # Repeats of a recent word or tag take no more memory.


class Row(NamedTuple):
    """A line's number and its cells; none if it is empty. CoNLL also keeps the line's `text`."""

    line: int
    cells: list[str]
    text: str = ""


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


def split_header(rows: Iterator[Row], reading: Reading, *, least: int) -> tuple[list[str], Iterator[Row]]:
    """The header, if a row names at least `least` columns, and the rows below it. Titles are left behind."""
    known = set(NAMES)
    if reading.column and not reading.column.isdigit():
        known.add(label_of(reading.column))
    header, best, widest = None, least - 1, 0
    top = list(islice(rows, ROWS_ABOVE_HEADER))
    for number, (_, cells, _) in enumerate(top):
        labels = [label_of(name) for name in cells if name]
        score = len(known.intersection(labels))
        tags = filter(schemes.is_plainly_tag, cells[1:])
        if score < 2 and any(not (score and _may_be_heading(tag, cells)) for tag in tags):
            break
        if score > best and (score > 1 or len(labels) > widest):
            header, best = number, score
        widest = max(widest, len(labels))
    if header is None:
        return [], chain(top, rows)
    names, below = top[header].cells, chain(top[header + 1 :], rows)
    # Tables pasted one under another repeat their header.
    return names, (Row(row.line, []) if best > 1 and row.cells == names else row for row in below)


def _may_be_heading(tag: str, cells: Sequence[str]) -> bool:
    """A bare type also names a column, as in id,date,text."""
    return tag.upper() in COMMON_TYPES and (len(cells) > 2 or not tag.isupper())


def take_sample(rows: Iterator[Row], reading: Reading) -> list[Row]:
    """The first rows, which show which column is which. Rows take several times the memory of their words.

    Unless the source is streamed, all are taken if a column is still unused, as it may yet hold the tags.
    """
    sample, room = [], SAMPLE_CHARACTERS * (1 if reading.streamed else 10)
    for row in rows:
        sample.append(row)
        if (room := room - 1 - len(row.cells) - sum(map(len, row.cells))) < 0:
            if not reading.streamed and len(_used(sample)) < max(len(each.cells) for each in sample):
                sample += rows
            break
    return sample


def _used(rows: Iterable[Row]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row.cells) if cell not in _BLANK}


def after_sample(sample: list[Row], rows: Iterator[Row], layout: Layout, reading: Reading) -> Iterator[Row]:
    """The sample and the other rows, unless those show that the tags are in a column that seemed unused."""
    yield from sample
    used = None
    for row in rows:
        for column in range(layout.word + 1, len(row.cells[: layout.tag])):
            used = used or _used(sample)
            is_new = column not in used and row.cells[column] not in _BLANK
            if is_new and not reading.column and schemes.is_plainly_tag(row.cells[column]):
                reading.fail(
                    row.line,
                    f"column {column + 1} has its first tag only here. Name the tags' --column, "
                    "and give earlier rows a tag there, or _.",
                )
        yield row


def sentences(rows: Iterable[Row], layout: Layout, reading: Reading) -> Found:
    """A sentence ends where its number changes; without numbers, at an empty row."""
    words: list[str] = []
    tags: list[str] = []
    lines: list[int] = []
    document = first_line = 0
    shared = lru_cache(SPELLINGS_SHARED)(str)  # `sys.intern` never lets go of a string in Python 3.12.

    def ended() -> tuple[Sentence, tuple[str, ...] | None]:
        sentence = Sentence(tuple(words), Origin(reading.file, tuple(lines), document=document))
        typed = None if layout.tag is None else tuple(tags)
        del words[:], tags[:], lines[:]
        return sentence, typed

    last_number = last_index = ""
    for line, cells, _ in rows:
        first_line = first_line or line
        word, tag = cell(cells, layout.word), cell(cells, layout.tag)
        if layout.sentence is not None and cells:
            number = _sentence_number(cell(cells, layout.sentence), last_number, line, reading)
            if number != last_number:
                yield ended()
            last_number = number
        if layout.index is not None and (index := cell(cells, layout.index)):
            # CoNLL-U lists contractions (1-2) and elided words (1.1) beside the words themselves.
            if not index.isdigit() and tag in ("", schemes.UNKNOWN) and INDEX.fullmatch(index):
                continue
            if index in ("0", "1") and last_index >= index and layout.sentence is None:
                yield ended()
            last_index = index
        if word == DOCUMENT_MARK:
            yield ended()
            document = line
        elif word:
            if not tag and layout.tag is not None:
                hint = " If this is a title, put # and a space before it." * (line == first_line)
                reading.fail(line, f"{shown(word)} has no tag. Add one, or write _ for unknown.{hint}")
            words.append(shared(unescape(word) if word.startswith(_ESCAPE) else word))
            tags.append(shared(tag.strip()))
            lines.append(line)
            if len(words) > MAX_SENTENCE_WORDS:
                check_length(ended()[0])
        elif tag:
            reading.repair("tags with no word, left out", line)
        elif layout.sentence is None:
            yield ended()
    yield ended()


def _sentence_number(typed: str, last: str, line: int, reading: Reading) -> str:
    """An empty cell continues the sentence; 1, 01 and 1.0 are one number."""
    if typed == last:
        return last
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
