"""doccano's JSONL for sequence labelling, with or without relations."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from xlal.formats import counting, jsonl, marking, passages, spans
from xlal.formats.passages import WORDS, Passage
from xlal.formats.reading import Found, Reading, shown
from xlal.text.sentence import Corpus

_SPAN_FIELDS = ("entities", "label", "labels", "annotations")
_OWN_FIELDS = ("Comments", "annotation_approver", WORDS)


def wrote(record: Mapping[str, Any]) -> bool:
    entries = _entries(record)
    if "tokens" in record or (isinstance(entries, list) and any(isinstance(each, str) for each in entries)):
        return False
    is_old = "text" not in record and isinstance(record.get("data"), str) and entries is not None
    return (
        is_old
        or any(name in record for name in _OWN_FIELDS)
        or {"id", "entities", "relations"} <= set(record)
    )


def read(records: jsonl.Objects, reading: Reading) -> Found:
    for line, record in records:
        field = "data" if "data" in record and "text" not in record else "text"
        text, entries = passages.text_in(record, field, line, reading), _entries(record)
        if not isinstance(entries, list | None):
            reading.fail(line, f'{shown(entries)} is not a list of spans. Write [[0, 5, "PER"]].')
        if any(isinstance(entry, dict) and type(entry.get("label")) is int for entry in entries or ()):
            reading.fail(line, "the labels are numbers. Export from doccano as JSONL (Text-Labels).")
        if entries == [] and "id" in record:
            reading.repair("texts with no spans, read as all O (doccano also exports unread texts)", line)
        passages.pass_over_relations(record, line, reading)
        versions = [] if entries is None else [[spans.mark_of(entry, line, reading) for entry in entries]]
        sentences = passages.sentences_in(text, [record.get(WORDS)], reading, whole=True)
        passage = Passage(text, sentences, reading.file, line)
        yield from passages.read(passage, versions, reading, usual=counting.UTF16)


def _entries(record: Mapping[str, Any]) -> Any:
    return next((record[name] for name in _SPAN_FIELDS if name in record), None)


def write(parts: Iterator[Corpus], path: Path) -> None:
    jsonl.write_objects((record for part in parts for record in _records(part)), path)


def _records(corpus: Corpus) -> Iterator[dict[str, Any]]:
    for sentence, tags in marking.rows(corpus):
        text, offsets = marking.with_text(sentence)
        record: dict[str, Any] = {"text": text}
        if corpus.tags is not None:
            # doccano's page counts as JavaScript does.
            record["label"] = [
                [
                    counting.utf16_length(text[: span.start]),
                    counting.utf16_length(text[: span.stop]),
                    span.type,
                ]
                for span in marking.character_spans(tags, offsets)
            ]
        yield record | {WORDS: sentence.words}
