"""Label Studio's JSON and JSON-MIN exports, for text marked with `<Labels>`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xlal.formats import jsonl, marking, passages, spans
from xlal.formats.layout import TEXT_NAMES, WORD_NAMES, label_of
from xlal.formats.passages import NOT_LABELLED, WORDS, Passage
from xlal.formats.reading import Found, Reading, shown
from xlal.formats.spans import Mark
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import Tags

_AGAIN = "Export from Label Studio as JSON."
_MIN_FIELDS = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")


@dataclass
class _Task:
    line: int
    name: str
    data: dict[str, Any]
    versions: list[list[Mark]] = field(default_factory=list)
    is_min: bool = False
    has_other_results: bool = False


def wrote(record: Mapping[str, Any]) -> bool:
    has_words = any(label_of(name) in TEXT_NAMES + WORD_NAMES for name in record)
    return (isinstance(record.get("data"), dict) and not has_words) or _is_min(record)


def _is_min(record: Mapping[str, Any]) -> bool:
    return "annotation_id" in record and "lead_time" in record


def read(records: jsonl.Objects, reading: Reading) -> Found:
    tasks = _tasks(records, reading)
    if any(task.has_other_results for task in tasks) and not any(any(task.versions) for task in tasks):
        reading.remark("no annotation holds a span, so the text is read as unlabelled")
        for task in tasks:
            task.versions = []
    key = _text_field(tasks, reading)
    for number, task in enumerate(tasks, 1):
        reading.part = task.name
        if not isinstance(body := task.data.get(key), str):
            reading.fail(task.line, f"its data has no text in {shown(key)}. Add it, or leave the task out.")
        sentences = passages.sentences_in(body, [task.data.get(WORDS)], reading, whole=task.is_min)
        passage = Passage(body, sentences, reading.file, task.line, number)
        found = passages.read(passage, task.versions, reading)
        reading.part = ""
        yield from found


def _tasks(records: jsonl.Objects, reading: Reading) -> list[_Task]:
    tasks: dict[object, _Task] = {}
    for number, (line, record) in enumerate(records, 1):
        reading.part = f"task {record['id'] if type(record.get('id')) is int else number}"
        if isinstance(record.get("data"), dict):
            task = _Task(line, reading.part, record["data"])
            if _annotate(task, record, reading):
                tasks[number] = task
        else:
            # JSON-MIN repeats a task for each of its annotations.
            data = {name: value for name, value in record.items() if name not in _MIN_FIELDS}
            same = (reading.part, *(value for value in data.values() if isinstance(value, str)))
            task = tasks.setdefault(same, _Task(line, reading.part, data, is_min=True))
            values = [each for value in data.values() if isinstance(value, list) for each in value]
            values = [value for value in values if isinstance(value, dict) and "labels" in value]
            if values or record.get("annotation_id"):
                task.versions.append([mark for value in values for mark in _marks(value, line, reading)])
        reading.part = ""
    return list(tasks.values())


def _annotate(task: _Task, record: Mapping[str, Any], reading: Reading) -> bool:
    """Give a task the annotations that count. False if everyone skipped it."""
    name = reading.column or ("completions" if "completions" in record else "annotations")
    if name not in ("annotations", "completions", "predictions"):
        reading.fail(task.line, f"there is no column {shown(name)}. Choose annotations or predictions.")
    given = _objects(record, name, task.line, reading)
    done = [each for each in given if not (each.get("was_cancelled") or each.get("skipped"))]
    if given and not done:
        reading.repair("skipped tasks, left out", task.line)
        return False
    if not given and record.get("predictions"):
        reading.repair("tasks with only predictions, which --column predictions reads", task.line)
    for annotation in [each for each in done if each.get("ground_truth")] or done:
        marks, targets = [], set()
        for result in _objects(annotation, "result", task.line, reading):
            kind, value = str(result.get("type")), result.get("value")
            if kind == "labels" or (isinstance(value, dict) and "labels" in value):
                marks += _marks(value, task.line, reading)
                targets.add(str(result.get("to_name")))
            elif kind.endswith("labels"):
                reading.fail(
                    task.line, f"xlal reads <Labels> on <Text>, not {shown(kind)}. Label plain text."
                )
            else:
                task.has_other_results = True
                reading.repair(passages.RELATIONS, task.line)
        if len(targets) > 1:
            reading.fail(task.line, f"it has spans on {' and '.join(sorted(targets))}. Keep one text a task.")
        task.versions.append(marks)
    return True


def _objects(record: Mapping[str, Any], name: str, line: int, reading: Reading) -> list[dict[str, Any]]:
    found = record.get(name) or []
    if not (isinstance(found, list) and all(isinstance(each, dict) for each in found)):
        reading.fail(line, f'"{name}" should be a list of objects, not {shown(found)}. {_AGAIN}')
    return found


def _marks(value: Any, line: int, reading: Reading) -> list[Mark]:
    """A region has any number of labels."""
    if not (isinstance(value, dict) and isinstance(labels := value.get("labels") or [], list)):
        reading.fail(line, f"{shown(value)} is not a labelled region. {_AGAIN}")
    if not labels:
        reading.repair("regions with no label, read as unknown", line)
    return [spans.mark_of(value | {"labels": label}, line, reading) for label in labels or [NOT_LABELLED]]


def _text_field(tasks: Sequence[_Task], reading: Reading) -> str:
    """An export does not say which field was shown: it is the one that the spans quote."""
    lengths: Counter[str] = Counter()
    quoted: Counter[str] = Counter()
    for task in tasks:
        quotes = [mark.quote for marks in task.versions for mark in marks if mark.quote]
        for name, value in task.data.items():
            if isinstance(value, str):
                lengths[name] += len(value)
                quoted[name] += sum(quote in value for quote in quotes)
    key = max(lengths, key=lambda name: (quoted[name], name in TEXT_NAMES, lengths[name]), default="text")
    if len(lengths) > 1 and key not in TEXT_NAMES:
        reading.remark(f"the text is taken from the field {shown(key)}")
    return key


def write(parts: Iterator[Corpus], path: Path, *, as_predictions: bool = False) -> None:
    jsonl.write_objects(_written(parts, as_predictions), path, array=True)


def _written(parts: Iterator[Corpus], as_predictions: bool) -> Iterator[dict[str, Any]]:
    places = ((part, at) for part in parts for at in range(len(part)))
    for number, (part, at) in enumerate(places, 1):
        sentence = part.sentences[at]
        columns = {name: column[at] for name, column in part.columns.items() if any(column[at])}
        own = None if as_predictions else columns.pop("tags", None)
        yield {
            "id": number,
            "data": {"text": marking.with_text(sentence)[0], WORDS: sentence.words},
            "annotations": [{"id": number, "result": _result(sentence, own)}] if own else [],
            "predictions": [
                {"model_version": f"xlal {name}", "result": _result(sentence, tags)}
                for name, tags in columns.items()
            ],
        }


def _result(sentence: Sentence, tags: Tags) -> list[dict[str, Any]]:
    text, offsets = marking.with_text(sentence)
    return [
        {
            "id": f"span{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": it.start,
                "end": it.stop,
                "text": text[it.start : it.stop],
                "labels": [it.type],
            },
        }
        for number, it in enumerate(marking.character_spans(tags, offsets), 1)
    ]
