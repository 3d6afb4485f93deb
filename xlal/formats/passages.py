"""A text as an annotation tool holds it, with spans that may overlap or disagree, made into sentences."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import Any

from xlal.formats import counting, spans
from xlal.formats.reading import Found, Reading, shown
from xlal.formats.records import locate
from xlal.formats.schemes import UNKNOWN
from xlal.formats.spans import Mark
from xlal.text.segment import Offsets, segment, word_offsets
from xlal.text.sentence import Origin, Sentence
from xlal.text.tags import OUTSIDE

NOT_LABELLED = "NOT_LABELLED"  # The label of a span over words whose tags are unknown.
WORDS = "xlal_words"  # The field in which a sentence's words travel through a tool that has no tokens.
RELATIONS = "relations and other annotations that are not spans, left out"


@dataclass(frozen=True)
class Passage:
    """A text, and the words of each of its sentences. `line` is its record's, or None for a whole file."""

    text: str
    sentences: Sequence[Offsets]
    file: str
    line: int | None
    document: int = 0


def text_in(record: Mapping[str, Any], field: str, line: int, reading: Reading) -> str:
    if not isinstance(text := record.get(field), str):
        reading.fail(
            line, f"{shown(field)} is missing or not text. The fields are {shown(', '.join(record))}."
        )
    return text


def pass_over_relations(record: Mapping[str, Any], line: int, reading: Reading) -> None:
    for _ in relations if isinstance(relations := record.get("relations"), list) else ():
        reading.repair(RELATIONS, line)


def sentences_in(text: str, kept: object, reading: Reading, *, whole: bool) -> list[Offsets]:
    """The sentences whose words were `kept` with the text, if they still fit it; or else it is cut anew."""
    if found := located(kept, text):
        return found
    if whole:
        return [word_offsets(text, reading.conventions)]
    return [
        [(each.origin.offset + start, each.origin.offset + stop) for start, stop in each.offsets or ()]
        for each in segment(text, file=reading.file, conventions=reading.conventions)
        if each.origin and each.origin.offset is not None
    ]


def located(sentences: object, text: str) -> list[Offsets] | None:
    """Where these lists of words lie in `text`, if it holds them in order, and no other words."""
    if not (isinstance(sentences, list) and all(isinstance(words, list) for words in sentences)):
        return None
    words = list(chain.from_iterable(sentences))
    offsets = locate(words, text) if all(isinstance(word, str) and word for word in words) else None
    if not offsets:
        return None
    gaps = (text[stop:start] for (_, stop), (start, _) in pairwise([(0, 0), *offsets, (len(text), 0)]))
    if word_offsets(" ".join(filter(str.strip, gaps))):
        return None
    remaining = iter(offsets)
    return [list(islice(remaining, len(each))) for each in sentences]


def read(
    passage: Passage,
    versions: Sequence[Sequence[Mark]],
    reading: Reading,
    *,
    usual: str = counting.CODE_POINTS,
    partial: bool = False,
) -> Found:
    """Its sentences, given each annotator's spans, if any. If they are `partial`, no word is taken for O."""
    text, words = passage.text, list(chain.from_iterable(passage.sentences))
    if not versions:
        return _sentences(passage, words, None)
    placed = [
        set(_on_words(counting.in_code_points(marks, text, words, usual, reading), words, reading))
        for marks in versions
    ]
    agreed, disputed = _agreed(placed, text, reading)
    kept, clashing = _outermost(agreed, text, reading)
    words, found = spans.tag_words(text, words, kept, reading)
    tags = [UNKNOWN if partial and tag == OUTSIDE else tag for tag in found]
    for mark in disputed + clashing:
        for word in _touched(mark, words):
            tags[word] = UNKNOWN if tags[word] == OUTSIDE else tags[word]
    return _sentences(passage, words, tags)


def _touched(mark: Mark, words: Offsets) -> range:
    first = bisect_right(words, mark.start, key=lambda word: word[1])
    return range(first, bisect_left(words, mark.stop, key=lambda word: word[0]))


def _on_words(marks: Iterable[Mark], words: Offsets, reading: Reading) -> Iterator[Mark]:
    """Without the spaces that a mouse catches at either end, so that like spans are equal."""
    for mark in marks:
        if touched := _touched(mark, words):
            start, stop = max(mark.start, words[touched[0]][0]), min(mark.stop, words[touched[-1]][1])
            yield replace(mark, start=start, stop=stop, quote=None)
        else:
            reading.repair("spans over nothing but space, left out", mark.line)


def _agreed(versions: list[set[Mark]], text: str, reading: Reading) -> tuple[set[Mark], list[Mark]]:
    """The entities that every version has, and the other spans. A finished version beats a partial one."""
    versions = [marks for marks in versions if all(m.type != NOT_LABELLED for m in marks)] or versions
    agreed = {mark for mark in set.intersection(*versions) if mark.type != NOT_LABELLED}
    others = sorted(set.union(*versions) - agreed)
    for mark in others:
        if mark.type != NOT_LABELLED:
            what = "spans on which annotations disagree, read as unknown"
            reading.repair(what, mark.line, text[mark.start : mark.stop])
    return agreed, others


def _outermost(marks: set[Mark], text: str, reading: Reading) -> tuple[list[Mark], list[Mark]]:
    """The spans that hold all those that they overlap, and the spans that clash."""
    groups: list[list[Mark]] = []
    reach = 0
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.stop, mark.type)):
        if mark.start >= reach:
            groups.append([])
        groups[-1].append(mark)
        reach = max(reach, mark.stop)
    kept, clashing = [], []
    for outer, *rest in groups:
        if all(m.stop <= outer.stop and (m.start, m.stop) != (outer.start, outer.stop) for m in rest):
            kept.append(outer)
            what = "spans inside a longer one, left out"
        else:
            rest.insert(0, outer)
            clashing += rest
            what = "spans that cross or give the same words two types, read as unknown"
        for mark in rest:
            reading.repair(what, mark.line, text[mark.start : mark.stop])
    return kept, clashing


def _sentences(passage: Passage, words: Offsets, tags: list[str] | None) -> Found:
    text = passage.text
    firsts = {sentence[0][0] for sentence in passage.sentences if sentence}
    # No sentence ends inside a name.
    cuts = [n for n, word in enumerate(words) if word[0] in firsts and not (tags and tags[n][0] == "I")]
    line_ends = [match.start() for match in re.finditer("\n", text)]
    for first, last in pairwise([*cuts, len(words)]):
        own = words[first:last]
        # A record that is one sentence keeps its whole text, so that its offsets hold.
        is_whole = passage.line is not None and len(cuts) == 1
        begin, end = (0, len(text)) if is_whole else (own[0][0], own[-1][1])
        lines = [passage.line or bisect_left(line_ends, start) + 1 for start, _ in own]
        sentence = Sentence(
            tuple(text[start:stop] for start, stop in own),
            Origin(passage.file, lines, None if is_whole else begin, passage.document),
            text[begin:end],
            tuple((start - begin, stop - begin) for start, stop in own),
        )
        yield sentence, tags and tags[first:last]
