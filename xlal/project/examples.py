"""Questions that may find the first names of a type, from the examples in its definition."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import TypeVar

import numpy as np

from xlal.learning.loop import Loop
from xlal.model import encoder, labels
from xlal.project import search
from xlal.project.history import Kind
from xlal.project.pupil import Pupil
from xlal.project.types import EntityType
from xlal.query.beliefs import Question
from xlal.query.seeking import similar_words
from xlal.text.layout import Floats, Layout
from xlal.text.segment import word_offsets
from xlal.text.sentence import Sentence
from xlal.text.spelling import folded
from xlal.text.tags import spans_in

ENOUGH_NAMES = 8
# Answers since the types were last edited. After this many, a type is taken to be absent from the text.
PATIENCE = 200
PER_EXAMPLE = 2
Item = TypeVar("Item")
_BRACKETS = re.compile(r"(.*?)\[(.+?)\](.*)", re.S)


class Seeker:
    def __init__(self, pupil: Pupil) -> None:
        self.pupil, self.project = pupil, pupil.project
        self._examples: dict[str, tuple[list[Question], Floats]] = {}

    def wanted(self) -> list[EntityType]:
        """The types with too few names so far. One that the source knows is found by the usual questions."""
        history = self.project.history
        if sum(action.number > history.types_since for action in history.live(Kind.ANSWER)) >= PATIENCE:
            return []
        found = [
            span.type
            for action in history.live(Kind.ANSWER, Kind.IMPORT)
            for span in spans_in(action.labels[0].tags)
        ]
        tagset = self.pupil.task().tagset
        known = {tagset.tags[tag][2:] for tag in labels.tag_numbers(self.pupil.source.network.labels, tagset)}
        return [
            each for each in history.types if each.name not in known and found.count(each.name) < ENOUGH_NAMES
        ]

    def prepare(self, sought: EntityType) -> None:
        """Find and encode its examples, wherever in the text they are. Call it before the loop is made."""
        for example in sought.examples:
            if example not in self._examples:
                self._examples[example] = self._studied(example)

    def questions(self, sought: EntityType, loop: Loop) -> Iterator[Question]:
        """By turns, the examples themselves, and words like them or like the names found so far."""
        places, pool, evidence = self.pupil.ids, loop.pool, loop.evidence
        studied = [self._examples[example] for example in sought.examples]
        literal = [
            replace(found, sentence=places[found.sentence], stop=found.start + 1)
            for found in by_turns(*(found for found, _ in studied))
        ]
        begin = loop.task.tagset.index[f"B-{sought.name}"]
        possible = evidence.allowed[:, begin : begin + 2].any(axis=1)
        vectors = loop.task.pool.vectors
        examples = np.concatenate([vectors[evidence.known & possible], *(each for _, each in studied)])
        if not len(examples):
            return
        beliefs = loop.beliefs()
        beliefs.open[np.isin(pool.type_of, pool.type_of[evidence.asked])] = False
        similar = similar_words(beliefs, examples, vectors[evidence.asked & ~possible])
        yield from by_turns((each for each in literal if loop.open[each.words(pool)].all()), similar)

    def _studied(self, example: str) -> tuple[list[Question], Floats]:
        """A few of its occurrences, whole words first, and its vectors: there, and as it was typed."""
        before, name, after = match.groups() if (match := _BRACKETS.fullmatch(example)) else ("", example, "")
        store, encodings = self.project.store, self.pupil.encodings

        def length(found: Question) -> int:
            return len(folded(store.entry(found.sentence).sentence.phrase(found.start, found.stop)))

        found = sorted(islice(search.matches(store, name), 200), key=length)[:PER_EXAMPLE]
        self.pupil.need([each.sentence for each in found])
        vectors = [encodings.read([each.sentence]).vectors[each.start : each.stop] for each in found]
        parts = [
            [part[a:b] for a, b in word_offsets(part, self.project.conventions)]
            for part in (before, name, after)
        ]
        typed = encoder.encode(encodings.network, Layout([Sentence((*chain(*parts), "."))]))
        vectors.append(encodings.projection(typed.states)[len(parts[0]) : len(parts[0]) + len(parts[1])])
        return found, np.concatenate(vectors)


def by_turns(*streams: Iterable[Item]) -> Iterator[Item]:
    return filter(None, chain.from_iterable(zip_longest(*streams)))
