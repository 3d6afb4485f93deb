"""A tagger's errors, each of one kind and shown in its sentence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from xlal.evaluation.scores import entities
from xlal.text.sentence import Sentence
from xlal.text.tags import Span

Kind = Literal["boundary", "type", "missed", "spurious"]
KINDS: dict[Kind, str] = {
    "boundary": "overlaps a gold entity, but not word for word",
    "type": "the right words with the wrong type",
    "missed": "a gold entity that no prediction touches",
    "spurious": "a prediction that touches no gold entity",
}
CONTEXT_WORDS = 5


@dataclass(frozen=True)
class Reading:
    """One side of a mistake: its entities, and the words around them with the entities in brackets."""

    entities: tuple[Span, ...]
    context: str


@dataclass(frozen=True)
class Mistake:
    """Wrong entities that overlap. A name split in two is one mistake, as are two names run together."""

    kind: Kind
    place: str
    sentence: int
    gold: Reading
    predicted: Reading


def find_mistakes(
    sentences: Sequence[Sentence], gold: Sequence[tuple[str, ...]], predicted: Sequence[tuple[str, ...]]
) -> Iterator[Mistake]:
    """Mistakes in reading order. Each entity that only one side has is in exactly one."""
    for number, (sentence, gold_tags, tags) in enumerate(zip(sentences, gold, predicted, strict=True)):
        wanted, found = entities(gold_tags), entities(tags)
        for group in _overlapping(sorted(wanted ^ found)):
            start, stop = group[0].start, max(span.stop for span in group)
            sides = [tuple(span for span in group if span in side) for side in (wanted, found)]
            readings = (Reading(side, _context(sentence.words, side, start, stop)) for side in sides)
            yield Mistake(_kind(*sides), sentence.place(start), number, *readings)


def _overlapping(spans: list[Span]) -> list[list[Span]]:
    groups: list[list[Span]] = []
    reach = 0
    for span in spans:
        if span.start >= reach:
            groups.append([])
        groups[-1].append(span)
        reach = max(reach, span.stop)
    return groups


def _kind(gold: tuple[Span, ...], predicted: tuple[Span, ...]) -> Kind:
    if not predicted:
        return "missed"
    if not gold:
        return "spurious"
    return "type" if len({(span.start, span.stop) for span in gold + predicted}) == 1 else "boundary"


def _context(words: Sequence[str], spans: tuple[Span, ...], start: int, stop: int) -> str:
    first, last = max(start - CONTEXT_WORDS, 0), stop + CONTEXT_WORDS
    shown = list(words[first:last])
    for span in spans:
        shown[span.start - first] = f"[{span.type} {shown[span.start - first]}"
        shown[span.stop - first - 1] += "]"
    return " ".join(["..."] * (first > 0) + shown + ["..."] * (last < len(words)))
