"""Put one answer's label on other occurrences of its words."""

from collections.abc import Iterator, Sequence
from itertools import islice

from xlal.errors import XlalError
from xlal.project import search, views
from xlal.project.folder import Project
from xlal.project.history import Action, label_record
from xlal.project.store import Entry, Role
from xlal.project.views import View
from xlal.query.beliefs import Question
from xlal.text.tags import OUTSIDE

MOST_PLACES = 100


def preview(project: Project, answer: Action) -> View:
    name, label = _subject(project, answer)
    entries = search.containing(project.store, _words(project, name))
    found = list(islice(_unlabelled(project, name, entries), MOST_PLACES + 1))
    return {
        "text": views.excerpt(project, name)["text"],
        "label": label,
        "occurrences": [
            views.excerpt(project, place) | {"doubtful": _beside_capital(project, place)}
            for place in found[:MOST_PLACES]
        ],
        "more": len(found) > MOST_PLACES,
    }


def labels(project: Project, answer: Action, chosen: Sequence[tuple[int, int]]) -> list[View]:
    """For the log: labels for those of these (sentence, first word) places that are open occurrences."""
    name, label = _subject(project, answer)
    tags = [OUTSIDE] if label == OUTSIDE else [f"B-{label}", *[f"I-{label}"] * (name.stop - name.start - 1)]
    entries = map(project.store.entry, sorted({sentence for sentence, _ in chosen}))
    found = [
        label_record(place, [*[None] * place.start, *tags])
        for place in _unlabelled(project, name, (entry for entry in entries if entry.role == Role.POOL))
        if (place.sentence, place.start) in chosen
    ]
    if not found:
        raise XlalError("None of those is an unlabelled occurrence of these words.")
    return found


def _subject(project: Project, answer: Action) -> tuple[Question, str]:
    if answer.subject is None or project.history.state(answer.number) != "live":
        raise XlalError("Only a standing answer about a word can be put on its other occurrences.")
    return answer.subject


def _words(project: Project, name: Question) -> Sequence[str]:
    return project.store.entry(name.sentence).sentence.words[name.start : name.stop]


def _unlabelled(project: Project, name: Question, entries: Iterator[Entry]) -> Iterator[Question]:
    places = search.occurrences(entries, _words(project, name))
    return (place for place in places if not project.history.covers(place))


def _beside_capital(project: Project, place: Question) -> bool:
    """Then it may be part of a longer name."""
    words = project.store.entry(place.sentence).sentence.words
    beside = [*words[max(place.start - 1, 1) : place.start], *words[place.stop : place.stop + 1]]
    return any(word[0].isupper() for word in beside)
