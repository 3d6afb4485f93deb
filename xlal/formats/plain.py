"""Text without tags: running text, or a sentence a line with its words already parted by spaces."""

import re
from dataclasses import replace

from xlal.formats.reading import Reading
from xlal.text.segment import segment
from xlal.text.sentence import Origin, Sentence

# A no-break space holds a word such as 10 000 together.
_WORD = re.compile(r"\S+(?:[\xa0\u202f]\S+)*")


def read(text: str, reading: Reading, *, wrapped: bool = False) -> None:
    for sentence in segment(text, file=reading.file, wrapped=wrapped):
        reading.add(sentence)


def read_tokens(text: str, reading: Reading) -> None:
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        matches = list(_WORD.finditer(line))
        words, offsets = tuple(match[0] for match in matches), tuple(match.span() for match in matches)
        reading.add(Sentence(words, Origin(reading.file, [number] * len(words)), line, offsets))


def add_passage(text: str, line: int, reading: Reading) -> None:
    """Add the sentences of one cell or field."""
    for sentence in segment(text):
        reading.add(replace(sentence, origin=Origin(reading.file, [line] * len(sentence))))
