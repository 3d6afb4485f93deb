"""Forms of a word that models and counts use. Output always keeps what the user typed."""

import re
import unicodedata
from collections import Counter
from itertools import groupby

SHAPES = {"Lu": "X", "Lt": "X", "Ll": "x", "Lo": "a", "Nd": "d", "No": "d", "Nl": "d"}


def composed(word: str) -> str:
    """NFC. XLM-R's tokenizer deletes tone marks from decomposed text."""
    return unicodedata.normalize("NFC", word)


def unmarked(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


def folded(word: str) -> str:
    """Without case or combining marks: `Ọ̀yọ́` is `oyo`."""
    return composed(unmarked(word.casefold()))


def shape(word: str) -> str:
    """Runs of capitals, small letters, caseless letters and digits: `uNdila-2` is `xXx-d`, `UN` is `XX`."""
    kinds = (SHAPES.get(unicodedata.category(c), c) for c in unmarked(word))
    runs = (kind * min(len(list(run)), 2 if kind in "Xd" else 1) for kind, run in groupby(kinds))
    return "".join(runs)[:6]


def printable(text: str) -> str:
    """On one line, and with nothing that a terminal would take for a command."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", text)


def is_right_to_left(text: str) -> bool:
    """By most of its letters. A browser goes by the first, which may be in a foreign name."""
    directions = Counter(map(unicodedata.bidirectional, text))
    return directions["R"] + directions["AL"] > directions["L"]
