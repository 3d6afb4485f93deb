"""Text without tags: running text, or a sentence a line with its words already parted by spaces."""

import re
from dataclasses import replace

from xlal.formats.reading import Reading
from xlal.text.segment import segment
from xlal.text.sentence import Origin, Sentence

# A no-break space holds a word such as 10 000 together.
_WORD = re.compile(r"\S+(?:[\xa0\u202f]\S+)*")


def read(text: str, reading: Reading, *, wrapped: bool = False) -> None:
    for sentence in segment(text, file=reading.file, wrapped=wrapped, conventions=reading.conventions):
        reading.add(sentence)


def read_tokens(text: str, reading: Reading) -> None:
    end = 0
    for number, padded in enumerate(text.split("\n"), 1):
        line, end = padded.strip(), end + len(padded) + 1
        offset = end - 1 - len(padded.lstrip())
        matches = list(_WORD.finditer(line))
        words, offsets = tuple(match[0] for match in matches), tuple(match.span() for match in matches)
        reading.add(Sentence(words, Origin(reading.file, [number] * len(words), offset), line, offsets))


def add_passage(text: str, line: int, reading: Reading) -> None:
    """Add the sentences of one cell or field."""
    for sentence in segment(text, file=reading.file, conventions=reading.conventions):
        assert sentence.origin is not None
        origin = replace(sentence.origin, lines=[line] * len(sentence), document=line)
        reading.add(replace(sentence, origin=origin))
