"""What scraping leaves among sentences, and nobody should be asked about."""

import re
import unicodedata
from collections import Counter

_MARKUP = re.compile(r"</?[a-zA-Z][^<>]{0,300}>|\{[^{}]{0,300}[:;=][^{}]{0,300}\}|\bfunction ?\(")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+")
# The replacement character, and UTF-8's accented letters and punctuation as Windows-1252 shows them.
_BROKEN = re.compile("\ufffd|Ã[\x80-\xbf]|â€|á[\x88-\x8dˆ‰Š‹Œ][\x80-\xbf]|á[º»][\x80-\xbf]")

FEWEST_LETTERS = 1 / 3
MOST_BROKEN = 0.05
MOST_MARKUP = 0.3


def junk_kind(text: str) -> str | None:
    """Why this is no sentence, or `None` if it may be one. A stray tag or bad character spoils nothing."""
    if len(_BROKEN.findall(text)) > MOST_BROKEN * len(text):
        return "broken characters"
    if sum(map(len, _MARKUP.findall(text))) > MOST_MARKUP * len(text):
        return "markup or code"
    shown = Counter("".join(_ADDRESS.sub("", text).split()))
    letters = sum(count for character, count in shown.items() if unicodedata.category(character)[0] in "LM")
    return "few or no letters" if letters <= FEWEST_LETTERS * shown.total() else None
