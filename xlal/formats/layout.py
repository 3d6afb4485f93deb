"""Which column of a table holds the words, the tags and the sentence numbers."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from xlal.errors import XlalError
from xlal.formats import schemes
from xlal.formats.reading import Reading, shown

# In order of preference, as `label_of` spells them.
WORD_NAMES = ("tokens", "words", "token", "word", "form", "wordform", "mot", "palabra", "neno")
TAG_NAMES = (
    *("nertags", "nertag", "ner", "nerlabels", "nerlabel", "bio", "biotags", "biotag", "iob", "iob2"),
    *("tags", "tag", "labels", "label", "gold", "entity", "étiquette", "etiqueta", "lebo"),
)
TEXT_NAMES = ("text", "sentence", "content")
SENTENCE_NAMES = (
    *("sentenceid", "sentid", "sentenceno", "sentencenumber", "sentencenum", "sentenceidx", "sentenceindex"),
    *("sentence", "sent"),
)

INDEX = re.compile(r"[0-9]{1,9}(?:[-.][0-9]+)?")
_MAX_COLUMNS = 64
_CONLLU_COLUMNS = 10
_CHUNK_TYPES = frozenset({"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "NC", "VC", "PC"})


@dataclass(frozen=True)
class Layout:
    """Column numbers, from 0. `index` counts the words of each sentence."""

    word: int
    tag: int | None
    sentence: int | None
    index: int | None


def label_of(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def find(names: Sequence[str], labels: Sequence[str]) -> int | None:
    return next((labels.index(name) for name in names if name in labels), None)


def find_layout(rows: Sequence[Sequence[str]], header: Sequence[str], reading: Reading) -> Layout:
    """Go by the header's names, and by content where it has none."""
    labels = [label_of(name) for name in header]
    columns = list(islice(zip_longest(labels, *rows, fillvalue=""), _MAX_COLUMNS))
    columns = [column[1:] for column in columns]
    counts = [Counter(filter(None, column)) for column in columns]
    filled = [number for number, count in enumerate(counts) if count] or [0]

    word = find(WORD_NAMES, labels)
    sentence = None if word is None else find(SENTENCE_NAMES, labels)
    if word is None:
        word = find(TEXT_NAMES, labels)
    if word is None:
        word = filled[0]
        for number, following in pairwise(filled):
            if not _mostly(INDEX.fullmatch, counts[number], 0.9) or (
                following == filled[-1] and _mostly(_could_be_tag, counts[following])
            ):
                break
            word = following

    if reading.column is not None:
        tag = _chosen(reading.column, labels, len(columns), word, reading)
    elif (tag := find(TAG_NAMES, labels)) not in filled:
        others = [number for number in filled if number != word and (labels or number > word)]
        tag = _tag_column({number: counts[number] for number in others if number != sentence}, reading)
        if tag is None and others and not labels and len(columns) != _CONLLU_COLUMNS:
            tag = _unusual_tag_column(columns[word], counts[others[-1]], others[-1], reading)

    index = None
    for number in filled:
        if number < word and number not in (tag, sentence) and _mostly(INDEX.fullmatch, counts[number], 0.9):
            repeats = sum(this in (last, "") for last, this in pairwise(columns[number]))
            if 2 * repeats < len(rows):
                index = number
            elif sentence is None and not (labels[number:] and labels[number].startswith(("doc", "para"))):
                sentence = number
    return Layout(word, tag, sentence if sentence in filled else None, index)


def _mostly(test: Callable[[str], object], counts: Counter[str], share: float = 0.5) -> bool:
    return sum(count for cell, count in counts.items() if test(cell)) >= share * counts.total()


def _could_be_tag(cell: str) -> bool:
    return schemes.is_plainly_tag(cell) or cell == schemes.UNKNOWN or bool(schemes.NUMBER.fullmatch(cell))


def _chosen(name: str, labels: Sequence[str], width: int, word: int, reading: Reading) -> int:
    number = int(name) - 1 if schemes.NUMBER.fullmatch(name) else find([label_of(name)], labels)
    if number is None or number == word or not 0 <= number < width:
        raise XlalError(
            f"{reading.file} has no tag column {shown(name)}. Give --column a name from the header, "
            f"or a number from 1 to {width}; the words are in column {word + 1}."
        )
    return number


def _tag_column(counts: dict[int, Counter[str]], reading: Reading) -> int | None:
    """The first column of tags that names entities rather than phrases."""
    types = {}
    for number, count in counts.items():
        known = Counter({cell: times for cell, times in count.items() if cell not in schemes.UNKNOWN_MARKS})
        if known and _mostly(schemes.is_plainly_tag, known):
            types[number] = {typed.type.upper() for typed in map(schemes.parse, known) if typed}
    if len(types) > 1:
        last = max(types)
        types = {number: own for number, own in types.items() if number == last or not own & _CHUNK_TYPES}
    found = [number for number, own in types.items() if own] or list(types)[:1]
    if len(found) > 1:
        reading.remarks.append(
            f"{len(found)} columns hold tags; read column {found[0] + 1} (--column picks another)"
        )
    return found[0] if found else None


def _unusual_tag_column(
    words: Sequence[str], last: Counter[str], number: int, reading: Reading
) -> int | None:
    """Take the last column for numbered, unknown or unprefixed tags, if anything speaks for that."""
    if any(map(schemes.is_plainly_tag, last)):
        return number
    if 2 * last.total() < len(words):
        return None
    if _mostly(lambda cell: cell in schemes.UNKNOWN_MARKS or _could_be_tag(cell), last):
        return number
    raise XlalError(
        f"{reading.file}: no column holds tags such as O and B-PER. Name the one that does with --column. "
        "For running text, give --format text; for a sentence a line, --format tokens."
    )
