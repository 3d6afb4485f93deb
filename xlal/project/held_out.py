"""The held-out sentences that have been labelled, as a test set."""

from dataclasses import dataclass

from xlal.errors import XlalError
from xlal.learning.answers import UNTYPED_TAGS
from xlal.project.folder import Project
from xlal.query.beliefs import Question
from xlal.text.sentence import Corpus


@dataclass(frozen=True)
class TestSet:
    """Only sentences with a sure tag on every word. It can score the `types` that were on offer for all."""

    ids: list[int]
    corpus: Corpus
    types: tuple[str, ...]

    @classmethod
    def of(cls, project: Project) -> "TestSet":
        history, types = project.history, set(project.history.names)
        ids, sentences, rows = [], [], []
        for id in project.held_out:
            if (labels := history.labels(id)) and not history.is_bad(id):
                sentence = project.store.entry(id).sentence
                tags = history.tags(id, len(sentence))
                if {None, *UNTYPED_TAGS}.isdisjoint(tags):
                    ids.append(id)
                    sentences.append(sentence)
                    rows.append(tags)
                    types &= set(labels[-1][0].checked)
        return cls(ids, Corpus(sentences, rows, f"{project.name}'s held-out text"), tuple(sorted(types)))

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


def next_sentence(project: Project) -> Question | None:
    """In their random order. One that was labelled before a type was added comes round again."""
    history = project.history
    for id in project.held_out:
        labels = history.labels(id)
        if not labels or (history.unchecked(labels[-1][0]) and not history.is_bad(id)):
            return Question(id, 0, len(project.store.entry(id).sentence))
    return None
