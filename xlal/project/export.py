"""A project's labels as a corpus or a name list. Each kind of label has its own column."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlal import storage
from xlal.errors import XlalError
from xlal.formats import spreadsheet
from xlal.learning.answers import UNTYPED_TAGS, Answer, Evidence
from xlal.progress import log
from xlal.project.folder import Project
from xlal.project.held_out import TestSet
from xlal.project.history import Kind
from xlal.project.store import Entry, Role
from xlal.text.layout import Layout
from xlal.text.sentence import Corpus
from xlal.text.spelling import composed
from xlal.text.tags import OUTSIDE, Span, Tags, spans_in

if TYPE_CHECKING:
    from xlal.model.tagger import Tagger

BY_PEOPLE = (Kind.ANSWER, Kind.IMPORT)


def chosen(project: Project, *, held_out: bool, labelled: bool) -> list[Entry]:
    """The pool, or the held-out test set, in the text's order."""
    ids = TestSet.required(project).ids if held_out else list(project.store.ranked(Role.POOL))
    if labelled and not (ids := list(filter(project.history.labels, ids))):
        raise XlalError(f"{project.folder} has no answers yet, so --labelled leaves nothing to export.")
    return project.store.entries(sorted(ids))


def corpus(project: Project, entries: Sequence[Entry], model: "Tagger | None") -> Corpus:
    """With a `model`, its tags come too. They keep to the pool's labels, but never to held-out ones."""
    history, held_out = project.history, entries[0].role == Role.HELD_OUT

    def cleared(rows: Iterable[Tags]) -> list[Tags]:
        """Bad text and names of unknown type are unknown."""
        pairs = zip(rows, (history.is_bad(entry.id) for entry in entries), strict=True)
        return [tuple(None if bad or tag in UNTYPED_TAGS else tag for tag in tags) for tags, bad in pairs]

    def column(*kinds: Kind) -> list[Tags]:
        return cleared(history.tags(entry.id, len(entry.sentence), kinds) for entry in entries)

    layers: dict[str, Sequence[Tags]] = {}
    if not held_out and any(history.live(Kind.SPREAD)):
        layers["propagated"] = column(Kind.SPREAD)
    if model is not None:
        layers["predicted"] = cleared(_predicted(project, entries, model, given_answers=not held_out))
    details = [_details(project, entry) for entry in entries]
    if unchecked := sorted({name for each in details for name in each.get("unchecked", ())}):
        log.warning(
            "Some O labels were given without regard to %s, and may hide names.", ", ".join(unchecked)
        )
    sentences = [entry.sentence for entry in entries]
    return Corpus(sentences, column(*BY_PEOPLE), project.name, layers=layers, details=details)


def name_rows(exported: Corpus) -> Iterator[list[Any]]:
    """A header, then each name and type with how often it is in each column, commonest first."""
    counts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for number, sentence in enumerate(exported.sentences):
        counted: set[Span] = set()
        for name, column in exported.columns.items():
            # Predictions agree with the labels, and only those that add a name count.
            for span in set(spans_in(column[number])) - counted:
                counted.add(span)
                text = " ".join(composed(sentence.phrase(span.start, span.stop)).split())
                counts[text, span.type][name] += 1
    yield ["name", "type", "answered", "propagated", *["predicted"] * ("predicted" in exported.layers)]
    columns = dict.fromkeys(["tags", "propagated", *exported.layers])
    for (text, type), found in sorted(counts.items(), key=lambda item: (-item[1].total(), item[0])):
        yield [spreadsheet.as_text(text), type, *(found[name] for name in columns)]


def write_names(exported: Corpus, path: Path, delimiter: str) -> None:
    with storage.atomic(path) as draft:
        spreadsheet.write_table(name_rows(exported), draft, delimiter)


def _predicted(
    project: Project, entries: Sequence[Entry], model: "Tagger", given_answers: bool
) -> list[Tags]:
    layout = Layout([entry.sentence for entry in entries])
    answers: list[Answer] = [
        replace(
            label,
            question=replace(label.question, sentence=place),
            unchecked=project.history.unchecked(action),
        )
        for place, entry in enumerate(entries)
        for action, label in project.history.labels(entry.id)
        if given_answers
    ]
    path = model.chain(layout).given(Evidence.of(answers, layout, model.tagset).allowed).best_path()
    return list(layout.split([model.tagset.tags[tag] for tag in path.tolist()]))


def _details(project: Project, entry: Entry) -> dict[str, Any]:
    """Where a sentence is from, and what was said of it that tags cannot hold."""
    origin, labels = entry.sentence.origin, project.history.labels(entry.id)
    assert origin is not None
    tags = project.history.tags(entry.id, len(entry.sentence))
    unsure = (
        label.question for action, label in labels if action.kind == Kind.ANSWER and not action.bad_text
    )
    said = {
        "untyped": [[span.start, span.stop] for span in spans_in(tags) if tags[span.start] in UNTYPED_TAGS],
        "unsure": sorted(
            {word for each in unsure for word in range(each.start, each.stop) if not tags[word]}
        ),
        "unchecked": sorted(
            {
                name
                for action, label in labels
                if OUTSIDE in label.tags
                for name in project.history.unchecked(action)
            }
        ),
        "bad_text": project.history.is_bad(entry.id),
        "notes": [action.note for action, _ in labels if action.note],
        "annotators": sorted({action.who for action, _ in labels if action.kind != Kind.IMPORT}),
        "imported_from": sorted({action.who for action, _ in labels if action.kind == Kind.IMPORT}),
    }
    place = {"id": entry.id, "file": origin.file, "line": origin.lines[0]}
    return place | {name: value for name, value in said.items() if value}
