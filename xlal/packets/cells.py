"""A question's names as a workbook spells them: under each type, `Amina Juma; Ngo (2)`."""

import re
import unicodedata
from collections.abc import Mapping

from xlal.errors import XlalError
from xlal.formats.reading import shown
from xlal.packets.packet import Item
from xlal.query.beliefs import Question
from xlal.text.sentence import Sentence
from xlal.text.spelling import composed, folded
from xlal.text.tags import Span, spans_in

_BETWEEN, _COMMAS = re.compile(r"[;\n؛፤；]"), re.compile(r"[,،፣，、]")
_NUMBERED = re.compile(r"(.+?)\s*\((\d{1,3})\)")
# Spreadsheets curl quotes as they are typed, and a name may be copied with the marks round it.
_LEVELLED = str.maketrans("‘’ʼ“”–—", "'''\"\"--", "[]")


def key(text: str) -> str:
    """What is left of text whatever its case, width, marks and spacing."""
    letters = "".join(folded(unicodedata.normalize("NFKC", text)).split())
    return "".join(filter(str.isprintable, letters)).translate(_LEVELLED)


def guessed(sentence: Sentence, item: Item) -> list[Span]:
    """Those of the model's names that a cell can hold."""
    names = (
        Span(item.start + each.start, item.start + each.stop, each.type) for each in spans_in(item.guess)
    )
    phrases = {name: sentence.phrase(name.start, name.stop) for name in names}
    return [
        name
        for name, text in phrases.items()
        if not _BETWEEN.search(" ".join(text.split()))
        and _marked(sentence, item.question, text).count(_words(name))
    ]


def spelt(sentence: Sentence, question: Question, name: Span) -> str:
    text = " ".join(sentence.phrase(name.start, name.stop).split())
    places = _marked(sentence, question, text)
    return f"{text} ({places.index(_words(name)) + 1})" if len(places) > 1 else text


def names_in(sentence: Sentence, question: Question, cells: Mapping[str, str]) -> list[Span]:
    """From each type's cell. A name means all its places in the marked words, but those in a longer name."""
    wanted = [
        (type, text, places)
        for type, cell in cells.items()
        for typed in filter(key, _BETWEEN.split(cell))
        for text, places in _located(sentence, question, typed.strip())
    ]
    owners: dict[int, Span] = {}
    for type, text, places in sorted(wanted, key=lambda each: -len(each[2][0])):
        for words in places:
            if owners.keys().isdisjoint(words):
                owners |= dict.fromkeys(words, Span(words.start, words.stop, type))
        if not any(owners.get(words.start) == Span(words.start, words.stop, type) for words in places):
            raise XlalError(
                f"{shown(text)} is under two types, or overlaps another name. Keep one or, if it is in the "
                "marked words twice, put (1) or (2) after each."
            )
    return sorted(set(owners.values()))


def _located(sentence: Sentence, question: Question, text: str) -> list[tuple[str, list[range]]]:
    if places := _marked(sentence, question, text):
        exact = [
            words for words in places if composed(sentence.phrase(words.start, words.stop)) == composed(text)
        ]
        return [(text, exact or places)]
    if (numbered := _NUMBERED.fullmatch(text)) and 0 < int(numbered[2]) <= len(
        places := _marked(sentence, question, numbered[1])
    ):
        return [(text, [places[int(numbered[2]) - 1]])]
    if len(places := _places(sentence, text)) == 1:
        return [(text, places)]
    if not places and _COMMAS.search(text):
        parts = filter(key, _COMMAS.split(text))
        return [each for part in parts for each in _located(sentence, question, part.strip())]
    raise XlalError(
        f"{shown(text)} is not among the marked words. Copy it from the sentence, in whole words."
    )


def _marked(sentence: Sentence, question: Question, text: str) -> list[range]:
    return [
        each for each in _places(sentence, text) if each.start < question.stop and each.stop > question.start
    ]


def _places(sentence: Sentence, text: str) -> list[range]:
    keys, wanted, found = list(map(key, sentence.words)), key(text), []
    for start in (word for word, letters in enumerate(keys) if letters):
        letters, stop = "", start
        while stop < len(keys) and letters != wanted and wanted.startswith(letters):
            letters, stop = letters + keys[stop], stop + 1
        if wanted and letters == wanted:
            found.append(range(start, stop))
    return found


def _words(name: Span) -> range:
    return range(name.start, name.stop)
