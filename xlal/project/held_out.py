"""The held-out sentences that have been labelled, as a test set, and the one to label next."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from xlal.errors import XlalError
from xlal.evaluation import sampling
from xlal.learning.answers import UNTYPED_TAGS
from xlal.project.cached import Scores
from xlal.project.folder import Project
from xlal.project.history import Action
from xlal.project.leases import Leases, in_packets
from xlal.project.review import disagreements
from xlal.query.beliefs import Question
from xlal.text.sentence import Corpus, Sentence

if TYPE_CHECKING:
    from xlal.evaluation.scores import Tally
    from xlal.model.tagger import Prediction

# Sentences are drawn from so many of the held-out ones, which every scored model has to read.
DRAWN_FROM = 600


@dataclass(frozen=True)
class TestSet:
    """Sentences with a sure, undisputed tag on each word. It scores the `types` that were on offer for all.

    They come in the order in which they were drawn. `unlabelled` are the rest of those drawn from.
    """

    ids: list[int]
    corpus: Corpus
    types: tuple[str, ...]
    odds: list[float]
    unlabelled: dict[int, Sentence]

    @classmethod
    def of(cls, project: Project) -> "TestSet":
        history, types, drawn = project.history, set(project.history.names), _first_answers(project)
        ids, sentences, rows = [], [], []
        disputed = {question.sentence for question, _ in disagreements(history)}
        for id in drawn:
            if (labels := history.labels(id)) and not history.is_bad(id) and id not in disputed:
                sentence = project.store.entry(id).sentence
                tags = history.tags(id, len(sentence))
                if {None, *UNTYPED_TAGS}.isdisjoint(tags):
                    ids.append(id)
                    sentences.append(sentence)
                    rows.append(tags)
                    types &= set(labels[-1][0].checked)
        rest = project.store.entries(id for id in project.held_out[:DRAWN_FROM] if ids and id not in drawn)
        corpus, odds = (
            Corpus(sentences, rows, f"{project.name}'s held-out text"),
            [drawn[id].odds for id in ids],
        )
        return cls(ids, corpus, tuple(sorted(types)), odds, {entry.id: entry.sentence for entry in rest})

    @classmethod
    def required(cls, project: Project) -> "TestSet":
        if not project.held_out:
            raise XlalError(
                f"{project.folder} has no held-out text. Score it on a labelled file, with --model."
            )
        if not (test := cls.of(project)).ids:
            raise XlalError(
                f"None of {test.corpus.name} is labelled yet. Run xlal annotate, and choose Held-out."
            )
        return test

    @property
    def sentences(self) -> list[Sentence]:
        """All that a model tags to be scored: the labelled ones first."""
        return [*self.corpus.sentences, *self.unlabelled.values()]

    def levelled(self, counts: "Tally", prediction: "Prediction | None" = None) -> "Tally":
        """Counts corrected for how their sentences were drawn. A `prediction` is of all `sentences`."""
        sample = sampling.Sample(len(self.ids) + len(self.unlabelled), range(len(self.ids)), self.odds)
        expected = sampling.expected_counts(prediction) if prediction else {}
        expected = {name.upper(): rows for name, rows in expected.items()}
        types = {
            name: sample.levelled(rows, expected.get(name.upper())) for name, rows in counts.types.items()
        }
        return replace(counts, overall=sum(types.values(), 0.0 * counts.overall), types=types)


class Drawer:
    """A person keeps the sentence drawn for them until it is answered, though the model's chances change."""

    def __init__(self, project: Project) -> None:
        self.project, self.leases = project, Leases()
        self._odds: dict[int, float] = {}

    def next(self, who: str | None = None) -> Question | None:
        """One whose answer was undone, or was given before a type was added, comes round again first."""
        history, answered = self.project.history, _first_answers(self.project)
        busy = set(self.leases.others(who).values())
        for id in (id for id in answered if id not in busy):
            labels = history.labels(id)
            outdated = labels and history.unchecked(last := labels[-1][0]) and (last.vote or who is None)
            if not labels or (outdated and not history.is_bad(id)):
                return self.leases.give(who, self._question(id))
        taken = {*answered, *busy, *(question.sentence for question in in_packets(history))}
        if (held := self.leases.of(who)) and held.sentence not in taken:
            return self.leases.give(who, held)
        left = [id for id in self.project.held_out if id not in taken]
        return self.leases.give(who, self._question(self._draw(left, len(taken))) if left else None)

    def odds(self, id: int, who: str | None) -> float:
        if id not in self._odds:  # The page may have outlived the session that drew it. Draws are seeded.
            self.next(who)
        return self._odds.get(id, 1.0)

    def _draw(self, left: list[int], turn: int) -> int:
        scores, first = Scores.read(self.project), set(self.project.held_out[:DRAWN_FROM])
        among = [id for id in left if id in first]
        id, odds = left[0], 1.0  # Their order is random.
        if among and scores and scores.chances.keys() >= set(among):
            rng = np.random.default_rng([self.project.held_out[0], turn])
            place, odds = sampling.draw(np.array([scores.chances[each] for each in among]), rng)
            id = among[place]
        self._odds[id] = odds
        return id

    def _question(self, id: int) -> Question:
        return Question(id, 0, len(self.project.store.entry(id).sentence))


def _first_answers(project: Project) -> dict[int, Action]:
    """By sentence, earliest first, undone or not."""
    first: dict[int, Action] = {}
    for action in project.history.actions.values():
        if action.held_out:
            first.setdefault(action.labels[0].question.sentence, action)
    return first
