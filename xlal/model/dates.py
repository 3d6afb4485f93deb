"""DATE spans for English text, by rule. CoNLL-2003 marks none, and most tasks want them."""

import re
from collections.abc import Sequence

from xlal.text.tags import OUTSIDE

# Each word becomes the first letter whose pattern it matches in full, and a date is a run of such letters.
KINDS = {
    "M": r"January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?",
    "W": r"(?i:(mon|tues|wednes|thurs|fri|satur|sun)day|today|yesterday|tomorrow|tonight)",
    "Y": r"(19|20)\d\d(s|[-/]\d\d(-\d\d)?)?",
    "N": r"(?i:\d{1,3}(st|nd|rd|th)?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|several|few)",
    "U": r"(?i:(hour|day|week|weekend|month|year|decade)s?)",
    "P": r"(?i:morning|afternoon|evening|night)",
    "R": r"(?i:last|next|this|past|coming)",
    "A": r"ago",
    ",": r",",
}
DATE = re.compile(r"(W,?)?(NM|R?MN?)(,?Y)?|R?WP?|R?N+UA?|R[UP]|Y")


def with_dates(words: Sequence[str], tags: Sequence[str | None]) -> tuple[str | None, ...]:
    """The tags, with DATE in place of O wherever the words spell a day, a year or a length of time."""
    letters = "".join(_kind(word) if tag == OUTSIDE else "-" for word, tag in zip(words, tags, strict=True))
    dated = list(tags)
    for date in DATE.finditer(letters):
        dated[date.start() : date.end()] = ["B-DATE", *["I-DATE"] * (len(date[0]) - 1)]
    return tuple(dated)


def _kind(word: str) -> str:
    return next((letter for letter, pattern in KINDS.items() if re.fullmatch(pattern, word)), "-")
