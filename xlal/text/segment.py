"""Running text cut into sentences and words: Unicode's rules (ICU), amended where they harm names."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from icu4py.breakers import SentenceBreaker, WordBreaker
from icu4py.locale import Locale

from xlal.errors import XlalError
from xlal.text.sentence import Origin, Sentence
from xlal.text.spelling import folded

Offsets = list[tuple[int, int]]

# A full stop after one of these belongs to it, and ends no sentence.
TITLES = frozenset(
    {"Alh", "Bw", "Capt", "Col", "Dk", "Dkt", "Dr", "Dra", "Eng", "Engr", "Fr", "Gen", "Gov", "Hon", "Lt"}
    | {"Maj", "Mh", "Mhe", "Mlle", "Mme", "Mnu", "Mr", "Mrs", "Ms", "Mt", "Nkk", "Prof", "Rev", "Sgt"}
    | {"Sr", "Sra", "St"}
)

# By language: marks that are part of a word. Ethiopic abbreviates with a slash (ዶ/ር), and the others
# write reduplication and affixes with a hyphen (kanak-kanak, mag-aral).
JOINERS = {"am": "/", "ti": "/", "id": "-", "ms": "-", "tl": "-", "fil": "-", "ceb": "-"}

_LANGUAGE = re.compile(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8}){0,3}")
_APOSTROPHES = "'‘’"
_LINE = re.compile(r"[^\n]+")
_PARAGRAPH = re.compile(r"(?:[^\S\n]*+\S[^\n]*+\n?)++|[^\S\n]+")
_SPACES = re.compile(r"[\n\r\u1361\u200b\ufeff]")
_SURROGATES = re.compile(r"[\ud800-\udfff]")
_DOTTED = re.compile(r"[^\W\d](?:\.[^\W\d])+")
_UNBROKEN = re.compile(
    r"(?<![\w.+-])(?:(?:https?://|www\.)[^\s<>\"]*[\w/]|[\w.+-]++@[\w-]++(?:\.[\w-]++)+)|\.{2,}|።+"
)


@dataclass(frozen=True)
class Conventions:
    """How a language is cut, beyond Unicode's rules for it.

    `abbreviations` keep their full stop, `joiners` hold a word together, and `stops` end a sentence.
    """

    language: str = "und"
    abbreviations: Sequence[str] = ()
    joiners: str = ""
    stops: str = ""

    @classmethod
    def of(
        cls, language: str | None, abbreviations: Sequence[str], joiners: str | None, stops: str
    ) -> "Conventions":
        """What the user asks for, with the language's own joiners unless others are given."""
        language = (language or cls.language).strip().replace("_", "-")
        if not _LANGUAGE.fullmatch(language):
            raise XlalError(
                f'"{language}" is not a language code. Give its ISO 639 code, such as yor, or none.'
            )
        joiners = JOINERS.get(Locale(language).language, "") if joiners is None else joiners
        return cls(language, tuple(word.rstrip(".") for word in abbreviations), joiners, stops)


GENERAL = Conventions()


def segment(
    text: str,
    *,
    file: str | None = None,
    wrapped: bool = False,
    conventions: Conventions = GENERAL,
    line: int = 1,
    offset: int = 0,
    record: int = 0,
) -> list[Sentence]:
    """The sentences of `text`, each with its own `text` and `offsets`, and an origin if `file` is named.

    A line break ends a sentence; if the text is `wrapped`, only an empty line does.
    It starts at this `line` and `offset` of the file, or at this `offset` of the `record` on that line.
    """
    sentences = []
    counted = 0
    for block in (_PARAGRAPH if wrapped else _LINE).finditer(text):
        for words in _sentences(block[0], conventions):
            (first, _), (_, last) = words[0], words[-1]
            line, counted = line + text.count("\n", counted, block.start() + first), block.start() + first
            own, offsets = (
                block[0][first:last],
                tuple([(start - first, stop - first) for start, stop in words]),
            )
            lines = [record or line] * len(words)
            if not record and "\n" in own:
                breaks = (own.count("\n", *pair) for pair in pairwise(start for start, _ in offsets))
                lines = list(accumulate(breaks, initial=line))
            origin = None if file is None else Origin(file, lines, offset + counted, record)
            sentences.append(
                Sentence(tuple([own[start:stop] for start, stop in offsets]), origin, own, offsets)
            )
    return sentences


def word_offsets(text: str, conventions: Conventions = GENERAL) -> Offsets:
    """Where each word of `text` starts and stops, in code points."""
    plain = _plain(text)
    inside = {at for match in _UNBROKEN.finditer(plain) for at in range(match.start() + 1, match.end())}
    cuts = [cut for cut in _cuts(WordBreaker(plain, conventions.language)) if cut not in inside]
    # ICU hangs a stray combining mark on the space before it.
    pieces = [(stop - len(plain[start:stop].lstrip()), stop) for start, stop in pairwise(cuts)]
    pieces = [(start, stop) for start, stop in pieces if start < stop]
    joints = {*_apostrophe_joints(plain, pieces), *_abbreviation_joints(plain, pieces, conventions)}
    if conventions.joiners:
        joints.update(_joiner_joints(plain, pieces, conventions.joiners))
    if not joints:
        return pieces
    words: Offsets = []
    for start, stop in pieces:
        words.append((words.pop()[0] if start in joints else start, stop))
    return words


def _plain(text: str) -> str:
    """`text` as ICU should see it, character for character. Amharic's full stop is often typed as ፡፡."""
    return _SPACES.sub(" ", _SURROGATES.sub("\ufffd", text).replace("፡፡", "።።"))


def _cuts(pieces: Iterable[str]) -> list[int]:
    # ICU's own offsets count UTF-16 units.
    return list(accumulate(map(len, pieces), initial=0))


def _apostrophe_joints(text: str, pieces: Offsets) -> Iterator[int]:
    """An apostrophe at a word's edge is a letter (Hausa 'yan), unless two pair up as quotation marks."""
    opened: list[int] = []
    for (_, before), (start, stop), (after, _) in _with_neighbours(text, pieces, _APOSTROPHES):
        if after == stop and text[stop].isalpha():
            opened.append(stop)
        elif before == start and opened:
            opened.pop()
        elif before == start and text[start - 1].isalpha():
            yield start
    yield from opened


def _abbreviation_joints(text: str, pieces: Offsets, conventions: Conventions) -> Iterator[int]:
    """Titles, initials and the likes of U.S. keep their full stop when more text follows."""
    for (first, before), (start, _), (after, _) in _with_neighbours(text, pieces, "."):
        if before == start and after > 0:
            word = text[first:before]
            listed = word.title() in TITLES or folded(word) in map(folded, conventions.abbreviations)
            if listed or (len(word) == 1 and word.isupper()) or _DOTTED.fullmatch(word):
                yield start


def _joiner_joints(text: str, pieces: Offsets, joiners: str) -> Iterator[int]:
    for (first, before), (start, stop), (after, _) in _with_neighbours(text, pieces, joiners):
        if (before, after) == (start, stop) and text[first].isalnum() and text[after].isalnum():
            yield from (start, stop)


def _with_neighbours(text: str, pieces: Offsets, marks: str) -> Iterator[Offsets]:
    """Each piece that is one of these marks, between the pieces before and after it."""
    padded = [(-1, -1), *pieces, (-1, -1)]
    for found in re.finditer(f"[{re.escape(marks)}]", text):
        at = bisect_left(pieces, found.span())
        if padded[at + 1] == found.span():
            yield padded[at : at + 3]


def _sentences(block: str, conventions: Conventions) -> Iterator[Offsets]:
    stopped = _plain(block).translate(dict.fromkeys(map(ord, conventions.stops), "!"))
    starts = set(_cuts(SentenceBreaker(stopped, conventions.language)))
    words: Offsets = []
    for start, stop in word_offsets(block, conventions):
        if words and start in starts:
            last = block[words[-1][0] : words[-1][1]]
            if not (last.endswith(".") and last[0].isalpha()):
                yield words
                words = []
        words.append((start, stop))
    if words:
        yield words
