"""Prodigy's JSONL: tasks labelled in full, and yes/no answers about single spans."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from xlal.formats import jsonl, marking, passages, spans
from xlal.formats.passages import Passage
from xlal.formats.reading import Found, Reading, shown
from xlal.formats.records import tag_field, words_in
from xlal.formats.spans import Mark
from xlal.text.sentence import Corpus

Task = tuple[int, dict[str, Any]]

_ANSWERS = ("accept", "reject", "ignore")
# Here an accepted task with no "spans" has no entities. In other views, nobody was asked for any.
_MANUAL_VIEWS = ("ner_manual", "spans_manual")


def wrote(record: Mapping[str, Any]) -> bool:
    if isinstance(record.get(tag_field(list(record), None) or ""), list):
        return False
    match record:
        case {"text": _, "_input_hash": _} | {"text": _, "tokens": [{"ws": _}, *_]}:
            return True
    return "text" in record and record.get("answer") in _ANSWERS


def read(records: jsonl.Objects, reading: Reading) -> Found:
    by_text: dict[object, list[Task]] = {}
    for number, (line, task) in enumerate(records):
        answer = task.get("answer") or "accept"
        text = passages.text_in(task, "text", line, reading)
        if answer not in _ANSWERS:
            reading.fail(line, f"the answer {shown(answer)} is not one of {', '.join(_ANSWERS)}.")
        if answer == "accept":
            by_text.setdefault(text if "_input_hash" in task else number, []).append((line, task))
        else:
            reading.repair("rejected or ignored tasks, left out", line)
    for tasks in by_text.values():
        yield from _sentences(tasks, reading)


def _sentences(tasks: Sequence[Task], reading: Reading) -> Found:
    """One text, from all the answers about it."""
    full: list[list[Mark]] = []
    single: list[Mark] = []
    for line, task in tasks:
        marks = _marks(task, line, reading)
        if _is_yes_or_no(task):
            single += marks
        elif task.get("spans") is not None or task.get("_view_id") in _MANUAL_VIEWS:
            full.append(marks)
    for mark in single:
        outcome = (
            "left out, as the text is also labelled in full" if full else "whose other words are unknown"
        )
        reading.repair(f"yes/no answers, {outcome}", mark.line)
    line, task = tasks[0]
    words = [word for word in words_in(task.get("tokens") or [], line, reading) if word.strip()]
    sentences = passages.sentences_in(task["text"], [words], reading, whole=True)
    versions = full or ([single] if single else [])
    passage = Passage(task["text"], sentences, reading.file, line)
    return passages.read(passage, versions, reading, partial=not full)


def _is_yes_or_no(task: Mapping[str, Any]) -> bool:
    view = task.get("_view_id")
    if task.get("no_missing") or view in _MANUAL_VIEWS:
        return False
    # Before tasks named their view, only the model's score showed that it had asked about one span.
    is_scored = view is None and isinstance(task.get("meta"), dict) and "score" in task["meta"]
    return view in ("ner", "spans") or bool(task.get("_is_binary")) or (is_scored and "_input_hash" in task)


def _marks(task: Mapping[str, Any], line: int, reading: Reading) -> list[Mark]:
    entries = task.get("spans") or []
    if not isinstance(entries, list):
        reading.fail(line, f'"spans" should be a list, not {shown(entries)}.')
    passages.pass_over_relations(task, line, reading)
    marks = []
    for entry in entries:
        if isinstance(entry, dict) and entry.get("answer") in ("reject", "ignore"):
            reading.repair("rejected or ignored spans, left out", line)
        else:
            marks.append(spans.mark_of(entry, line, reading))
    return marks


def write(parts: Iterator[Corpus], path: Path) -> None:
    jsonl.write_objects((task for part in parts for task in _tasks(part)), path)


def _tasks(corpus: Corpus) -> Iterator[dict[str, Any]]:
    for sentence, tags in marking.rows(corpus):
        text, offsets = marking.with_text(sentence)
        tokens = [
            {"text": text[start:stop], "start": start, "end": stop, "id": number, "ws": bool(gap)}
            for number, ((start, stop), gap) in enumerate(zip(offsets, sentence.gaps, strict=True))
        ]
        task: dict[str, Any] = {"text": text, "tokens": tokens}
        if any(tags):
            task["spans"] = [
                {"start": offsets[span.start][0], "end": offsets[span.stop - 1][1], "label": span.type}
                | {"token_start": span.start, "token_end": span.stop - 1}
                for span in marking.word_spans(tags)
            ]
        yield task | ({"answer": "accept"} if all(tags) else {})
