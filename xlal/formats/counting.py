"""Tools disagree on what an offset counts. Find the counting under which a text's spans make sense."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from icu4py.breakers import CharacterBreaker

from xlal.formats import spans
from xlal.formats.reading import Reading
from xlal.formats.spans import Mark
from xlal.text.segment import Offsets

CODE_POINTS = "in code points"
UTF16 = "in UTF-16 units"

_PIECE = re.compile(r"\r\n|.", re.S)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _places(pieces: Iterable[str], width: Callable[[str], int], first: int = 0) -> dict[int, int]:
    pieces = list(pieces)
    counted = accumulate(map(width, pieces), initial=first)
    return dict(zip(counted, accumulate(map(len, pieces), initial=0), strict=True))


# Each gives the code point that an offset stands for.
_COUNTINGS: dict[str, Callable[[str], dict[int, int]]] = {
    UTF16: lambda text: _places(text, utf16_length),
    "with CRLF as one character": lambda text: _places(_PIECE.findall(text), lambda _: 1),
    f"{UTF16}, with CRLF as one": lambda text: _places(
        _PIECE.findall(text), lambda piece: utf16_length(piece[-1])
    ),
    "in whole letters with their marks": lambda text: _places(CharacterBreaker(text, "und"), lambda _: 1),
}
# Too unlikely to believe without the quoted text.
_IF_QUOTED: dict[str, Callable[[str], dict[int, int]]] = {
    "with each line end as CRLF": lambda text: _places(text, lambda piece: 1 + (piece == "\n")),
    "with a byte-order mark": lambda text: _places(text, len, 1),
    "in UTF-8 bytes": lambda text: _places(text, lambda piece: len(piece.encode())),
}


def in_code_points(
    marks: Sequence[Mark], text: str, words: Offsets, usual: str, reading: Reading
) -> Sequence[Mark]:
    """Offsets count in the `usual` way, unless the quotes, or else the words' edges, show another."""
    quoted = any(mark.quote is not None for mark in marks)
    starts, stops = {start for start, _ in words}, {stop for _, stop in words}
    best = None
    for name, moved in _readings(marks, text, usual, quoted=quoted):
        if any(mark.fault(text) for mark in moved):
            continue
        best = best or (name, moved)
        if all(mark.quote is not None or (mark.start in starts and mark.stop in stops) for mark in moved):
            best = (name, moved)
            break
    name, moved = best or (CODE_POINTS, marks)
    spans.check(moved, text, reading)
    if changed := [new for old, new in zip(marks, moved, strict=True) if old != new]:
        first = changed[0]
        reading.repair(f"texts whose offsets were counted {name}", first.line, text[first.start : first.stop])
    return moved


def fits_its_quote(mark: Mark, text: str) -> bool:
    """Under any counting."""
    readings = _readings([mark], text, CODE_POINTS, quoted=True)
    return mark.quote is not None and any(not moved.fault(text) for _, (moved,) in readings)


def _readings(
    marks: Sequence[Mark], text: str, usual: str, *, quoted: bool
) -> Iterator[tuple[str, Sequence[Mark]]]:
    for name in dict.fromkeys([usual, CODE_POINTS, *_COUNTINGS, *(_IF_QUOTED if quoted else ())]):
        if name == CODE_POINTS:
            yield name, marks
        else:
            places = _counted(name, text)
            yield (
                name,
                [replace(m, start=places.get(m.start, -1), stop=places.get(m.stop, -1)) for m in marks],
            )


@lru_cache(maxsize=len(_COUNTINGS | _IF_QUOTED))
def _counted(name: str, text: str) -> dict[int, int]:
    return (_COUNTINGS | _IF_QUOTED)[name](text)
