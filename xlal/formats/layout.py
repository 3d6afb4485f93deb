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
NAMES = frozenset((*WORD_NAMES, *TAG_NAMES, *TEXT_NAMES, *SENTENCE_NAMES))

INDEX = re.compile(r"[0-9]{1,9}(?:[-.][0-9]+)?")
_NUMBERING = re.compile(r"(?:s|sent|sentence)?[ :_-]*\d+(?:[-.]\d+)?", re.I)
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
    columns = [column[1:] for column in islice(zip_longest(labels, *rows, fillvalue=""), _MAX_COLUMNS)]
    counts = {number: Counter(filter(None, column)) for number, column in enumerate(columns) if any(column)}
    if not counts:
        return Layout(0, None, None, None)
    word = _word_column(counts, labels)
    tag = find(TAG_NAMES, labels)
    if word == tag or (labels and word not in counts):
        raise XlalError(f"{reading.file}: no column holds words. Add one, with the header word.")
    sentence = find(SENTENCE_NAMES, labels)
    if sentence == word or sentence not in counts:
        sentence = None

    if reading.column is not None:
        tag = _chosen(reading.column, labels, len(columns), word, reading)
    elif tag not in counts:
        others = {number: count for number, count in counts.items() if number not in (word, sentence)}
        tag = _tag_column(others, reading)
        last = max(counts)
        if tag is None and last > word and not labels and len(columns) != _CONLLU_COLUMNS:
            tag = last if _holds_unusual_tags(counts[last], len(rows), reading) else None

    index = None
    for number, count in counts.items():
        if number < word and number not in (tag, sentence) and _mostly(INDEX.fullmatch, count, 0.9):
            repeats = sum(this in (previous, "") for previous, this in pairwise(columns[number]))
            if 3 * repeats < len(rows):
                index = number if _mostly(str.isdigit, count) else index
            elif sentence is None and not (labels[number:] and labels[number].startswith(("doc", "para"))):
                sentence = number
    return Layout(word, tag, sentence, index)


def _word_column(counts: dict[int, Counter[str]], labels: Sequence[str]) -> int:
    """The column so named; failing that, the first that holds neither numbering nor tags."""
    if (named := find(WORD_NAMES, labels)) is not None:
        return named
    if (named := find(TEXT_NAMES, labels)) in counts and not _mostly(_NUMBERING.fullmatch, counts[named]):
        return named
    for number, following in pairwise(counts):
        if not labels and following == max(counts) and _mostly(_could_be_tag, counts[following]):
            return number
        count = counts[number]
        if not (_mostly(_NUMBERING.fullmatch, count, 0.9) or _mostly(schemes.is_plainly_tag, count, 0.9)):
            return number
    return max(counts)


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
        reading.remark(f"{len(found)} columns hold tags; read column {found[0] + 1} (--column picks another)")
    return found[0] if found else None


def _holds_unusual_tags(last: Counter[str], rows: int, reading: Reading) -> bool:
    """Whether anything speaks for numbered, unknown or unprefixed tags in the last column."""
    if any(map(schemes.is_plainly_tag, last)):
        return True
    if 2 * last.total() < rows:
        return False
    if _mostly(lambda cell: cell in schemes.UNKNOWN_MARKS or _could_be_tag(cell), last):
        return True
    raise XlalError(
        f"{reading.file}: no column holds tags such as O and B-PER. Name the one that does with --column. "
        "For running text, give --format text; for a sentence a line, --format tokens."
    )
