"""The forms under which a name is looked up: without case, marks or affixes."""

import re
import unicodedata

from xlal.text.spelling import folded, unmarked

LONGEST_SHOWN_AFFIX = 8
LONGEST_GUESSED_AFFIX = 3
SHORTEST_GUESSED_STEM = 4

_ALIKE = str.maketrans({**dict.fromkeys("‘’ʼ`´", "'"), **dict.fromkeys("‐‑–", "-"), "፡": " ", "\u200b": " "})
_PIECE = re.compile(r"\w+|\S")
_SHOWN_SUFFIX = re.compile(rf"(?<=\w)['-]\w{{1,{LONGEST_SHOWN_AFFIX}}}$")


def key_of(text: str) -> str:
    """Folded, with a space round each mark, so that it does not matter where a tokeniser cut."""
    if text.isascii() and text.isalnum():
        return text.lower()
    return " ".join(_PIECE.findall(folded(bare(text))))


def has_capital(text: str) -> bool:
    return text != text.lower()


def bare(word: str) -> str:
    return unmarked(unicodedata.normalize("NFKC", word.translate(_ALIKE)))


def shown_prefix(word: str) -> int:
    """The length of a prefix that a capital shows, as in `uNdila`, `e-Goli` and `UNdila`; or 0."""
    if word[:2].isupper() and word[:2].isalpha() and word[2:3].islower():
        return 1
    capitals = (at for at, letter in enumerate(word[: LONGEST_SHOWN_AFFIX + 1]) if letter.isupper())
    return next(capitals, 0) if word[:1].islower() else 0


def stems(word: str, *, front: bool, back: bool) -> dict[str, bool]:
    """The keys of a word, whole and with an affix off those ends, and whether each affix is only a guess."""
    word = bare(word)
    lengths = range(1, LONGEST_GUESSED_AFFIX + 1)
    suffix = _SHOWN_SUFFIX.search(word)
    fronts = {n: True for n in lengths if word[:n].isalpha()} | {shown_prefix(word): False} if front else {}
    backs = {n: True for n in lengths if word[-n:].isalpha()} if back else {}
    if back and suffix and suffix[0].islower():
        backs[len(suffix[0])] = False
    found: dict[str, bool] = {}
    for start, guessed_front in (fronts | {0: False}).items():
        for cut, guessed_back in (backs | {0: False}).items():
            if start + cut < len(word) and (key := key_of(word[start : len(word) - cut])):
                found[key] = found.get(key, True) and (guessed_front or guessed_back)
    return found
