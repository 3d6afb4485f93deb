"""A project's model: the loop, on as much of the pool as has been read, with the answers that stand."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from xlal.learning.answers import Answer
from xlal.learning.loop import Loop
from xlal.learning.task import Task
from xlal.model import labels, saved
from xlal.model.features import Features, Projected
from xlal.model.tagger import Tagger
from xlal.progress import progress
from xlal.project.encodings import Encodings, leading
from xlal.project.folder import Project
from xlal.project.history import Action, Kind, respelt
from xlal.project.lists import Shelf
from xlal.project.store import Role
from xlal.query.beliefs import Question
from xlal.query.strategies import Given
from xlal.text.layout import Floats
from xlal.text.sentence import Sentence
from xlal.text.tags import TagSet

WORDS_AT_ONCE = 3000
# Memory is about 2 kB a word. Questions come from a random part of a longer text.
MOST_WORDS = 1_000_000
# More would outweigh the answers that were asked for, and slow each refit.
MOST_PROPAGATED = 10
MOST_IMPORTED = 15_000  # Words.


class Pupil:
    """`ids` are the project's ids for the sentences of the loop's pool. No held-out one is among them.

    A `quick` one, for a session, learns only a random part of a large import.
    """

    def __init__(self, project: Project, *, quick: bool = False) -> None:
        self.project, self.history = project, project.history
        self.source = saved.load(project.source)
        self.encodings = Encodings(project, self.source.network)
        self.unread = project.store.ranked(Role.POOL)
        self.ids: dict[int, int] = {}  # to each one's place in the pool
        self.words = 0
        self.numbers: list[int] = []  # in the log, of the last loop's answers
        self._labels = self.source.network.labels
        self._sentences: list[Sentence] = []
        self._arrays: list[Floats] = []  # Logits and vectors, with room to grow.
        self._task: Task | None = None
        self._shelf = Shelf(project)
        self._left_out: set[int] = set()
        if quick:
            imported = {action.labels[0].question.sentence for action in self.history.live(Kind.IMPORT)}
            sizes = {id: size for id, size in self.unread.items() if id in imported}
            self._left_out = imported - set(leading(sizes, MOST_IMPORTED))
        self._read(self.encodings.first)

    @classmethod
    def from_cache(cls, project: Project, *, quick: bool = False, words: int = sys.maxsize) -> "Pupil":
        """With as much of the pool as has been encoded before, up to about so many `words`."""
        pupil, most = cls(project, quick=quick), min(words, MOST_WORDS)
        while pupil.words < most and pupil.unread and pupil.encodings.has(next(iter(pupil.unread))):
            pupil.read_on()
        return pupil

    def read_on(self) -> None:
        """Take in the next part, in the pool's random order."""
        self._read(leading(self.unread, WORDS_AT_ONCE))

    def read_up_to(self, words: int) -> None:
        with progress(
            "Reading the text", min(words, self.words + sum(self.unread.values())), self.words
        ) as advance:
            while self.unread and (before := self.words) < words:
                self.read_on()
                advance(self.words - before)

    def need(self, ids: Sequence[int]) -> None:
        """Take these sentences of the pool in, out of their turn."""
        wanted = [id for id in dict.fromkeys(ids) if id in self.unread]
        for start in range(0, len(wanted), 500):
            self._read(wanted[start : start + 500])

    def actions(self) -> list[Action]:
        """Those that stand in the pool, earliest first. Their sentences are taken in."""
        actions = list(self.history.live())[::-1]
        self.need(
            [label.question.sentence for action in actions for label in action.labels[: self._learnt(action)]]
        )
        return actions

    def loop(self, strategy: Given = "types") -> Loop:
        """Fitted to every answer."""
        pairs = self._numbered(self.actions())
        self.numbers = [number for number, _ in pairs]
        return Loop(self.task(), strategy, answers=[answer for _, answer in pairs])

    def answers(self, actions: Sequence[Action]) -> list[Answer]:
        """For the loop, each overruling those before it. Bad text is closed, and teaches nothing."""
        return [answer for _, answer in self._numbered(actions)]

    def _numbered(self, actions: Sequence[Action]) -> list[tuple[int, Answer]]:
        bad = {action.labels[0].question.sentence for action in actions if action.bad_text}
        bad = set(filter(self.history.is_bad, bad))
        found: list[Answer] = []
        numbers: list[int] = []
        for action in sorted(actions, key=lambda action: action.strength):
            unchecked, learnt = self.history.unchecked(action), self._learnt(action)
            for count, label in enumerate(action.labels):
                if (place := self.ids.get(id := label.question.sentence)) is None:
                    continue
                asked = replace(label.question, sentence=place)
                if id in bad:
                    found.append(Answer(Question(place, 0, len(self._sentences[place])), 0, ()))
                elif count >= learnt:
                    found.append(Answer(asked, asked.start, ()))
                elif action.kind == Kind.ANSWER:
                    found.append(replace(label, question=asked, unchecked=unchecked))
                else:  # The model did not ask for these, so they take no part in its calibration.
                    for part in _runs(label):
                        nothing = Question(place, part.start, part.start)
                        found.append(replace(part, question=nothing, unchecked=unchecked))
            numbers += [action.number] * (len(found) - len(numbers))
        return list(zip(numbers, found, strict=True))

    def task(self) -> Task:
        names = self._shelf.names()
        if self._task is None or (self._task.tagset, self._task.source.names) != (self.project.tagset, names):
            self._task = None
            rename_labels(self.source, self._labels, self.project)
            projected = Projected(self.encodings.projection, *(array[: self.words] for array in self._arrays))
            self._task = Task(
                self.source, list(self._sentences), self.history.names, projected=projected, names=names
            )
        return self._task

    def features(self, ids: Sequence[int]) -> Features:
        """For sentences that are only to be tagged, such as held-out ones."""
        return self.task().featuriser.of_projected(self.encodings.layout(ids), self.encodings.read(ids))

    def _learnt(self, action: Action) -> int:
        """How many of its labels are learnt from. The rest only keep their words from being asked about."""
        left_out = action.kind == Kind.IMPORT and action.labels[0].question.sentence in self._left_out
        return 0 if left_out else MOST_PROPAGATED

    def _read(self, ids: Sequence[int]) -> None:
        if ids:
            self._task = None
            self._append(self.encodings.read(ids))
            self._sentences += self.encodings.layout(ids).sentences
            for id in ids:
                self.words += self.unread.pop(id)
                self.ids[id] = len(self.ids)

    def _append(self, part: Projected) -> None:
        """Into arrays made once. Parts kept between the encoder's passing ones would fragment the heap."""
        new, stop = (part.logits, part.vectors), self.words + len(part.vectors)
        if not self._arrays or stop > len(self._arrays[0]):
            room = min(self.words + sum(self.unread.values()), stop + MOST_WORDS)
            larger = [np.empty((room, array.shape[1]), array.dtype) for array in new]
            for array, old in zip(larger, self._arrays, strict=False):
                array[: self.words] = old[: self.words]
            self._arrays = larger
        for array, rows in zip(self._arrays, new, strict=True):
            array[self.words : stop] = rows


def rename_labels(model: Tagger, original: Sequence[str], project: Project, since: int = 0) -> None:
    """Have a model's labels follow the types that were renamed after entry `since`, so that it keeps them."""
    history = project.history
    names = {}
    for name in {label[2:] for label in original}:
        if since:
            names[name] = history.name_now(name, since)
        elif labels.matching_type(name, project.tagset) is None:
            old = labels.matching_type(name, TagSet(history.former_names()))
            names[name] = history.name_now(old) if old else name
    model.network.model.config.id2label = dict(enumerate(respelt(original, names)))


def _runs(label: Answer) -> Iterator[Answer]:
    """Its stretches of known tags. The words between them stay open to questions."""
    for known, run in groupby(enumerate(label.tags, label.start), key=lambda pair: pair[1] is not None):
        if known:
            places, tags = zip(*run, strict=True)
            yield replace(label, start=places[0], tags=tags)
