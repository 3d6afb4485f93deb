"""Text without tags: running text, or a sentence a line with its words already parted by spaces."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

from xlal.formats import files
from xlal.formats.reading import Found, Reading, check_length
from xlal.text.segment import segment
from xlal.text.sentence import Origin, Sentence

LONG_PARAGRAPH = 200_000
MAX_SENTENCE_CHARACTERS = 1_000_000

# Where a sentence ends, and whether an apostrophe is a quotation mark, depends on what follows.
_LOOK_AHEAD = 5_000
# A no-break space holds a word such as 10 000 together.
_WORD = re.compile(r"\S+(?:[\xa0\u202f]\S+)*")
_TO_LAST_EMPTY_LINE = re.compile(r".*\n[^\S\n]*+\n", re.S)


def read(text: Iterable[str], reading: Reading, *, wrapped: bool = False) -> Found:
    return ((sentence, None) for sentence in _cut(text, reading, wrapped=wrapped))


def read_field(text: str, line: int, reading: Reading) -> Found:
    """The sentences of one cell or field."""
    chunks = (text[start : start + files.CHUNK] for start in range(0, len(text), files.CHUNK))
    for sentence in _cut(chunks, reading, record=line):
        yield sentence, None


def read_tokens(text: Iterable[str], reading: Reading) -> Found:
    end = 0
    for number, padded in enumerate(files.lines(text, reading.file, returns=True), 1):
        line, end = padded.strip(), end + len(padded) + 1
        offset = end - 1 - len(padded.lstrip())
        matches = list(_WORD.finditer(line))
        words, offsets = tuple(match[0] for match in matches), tuple(match.span() for match in matches)
        yield Sentence(words, Origin(reading.file, [number] * len(words), offset), line, offsets), None


def _cut(
    chunks: Iterable[str], reading: Reading, *, wrapped: bool = False, record: int = 0
) -> Iterator[Sentence]:
    """Whole paragraphs at a time or, of a very long one, all but the last few sentences."""
    if reading.skimming:
        reading.skimmed += sum(len(chunk) - sum(map(chunk.count, " \r\n")) for chunk in chunks)
        return
    cut = partial(segment, file=reading.file, wrapped=wrapped, conventions=reading.conventions, record=record)
    text, line, offset = "", 1, 0
    for chunk in chunks:
        text += chunk
        if end := _paragraphs_end(text, wrapped):
            yield from cut(text[:end], line=line, offset=offset)
        elif len(text) > LONG_PARAGRAPH:
            found = cut(text, line=line, offset=offset)
            settled = sum(_start(each) < offset + len(text) - _LOOK_AHEAD for each in found[1:])
            yield from found[:settled]
            for unfinished in found[settled : settled + 1]:
                check_length(unfinished)
            end = _start(found[settled]) - offset if found else len(text)
        text, line, offset = text[end:], line + text.count("\n", 0, end), offset + end
        if len(text) > MAX_SENTENCE_CHARACTERS + _LOOK_AHEAD:
            reading.fail(
                record or line,
                f"the sentence that starts here is over the limit of {MAX_SENTENCE_CHARACTERS:,} characters. "
                "Mark where its sentences end.",
            )
    yield from cut(text, line=line, offset=offset)


def _paragraphs_end(text: str, wrapped: bool) -> int:
    if not wrapped:
        return text.rfind("\n") + 1
    match = _TO_LAST_EMPTY_LINE.match(text)
    return match.end() if match else 0


def _start(sentence: Sentence) -> int:
    assert sentence.origin is not None
    return sentence.origin.offset or 0
