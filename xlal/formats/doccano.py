"""doccano's JSONL for sequence labelling, with or without relations."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from xlal.formats import counting, jsonl, marking, passages, spans
from xlal.formats.passages import WORDS, Passage
from xlal.formats.reading import Reading, shown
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


def read(text: str, reading: Reading) -> None:
    for line, record in jsonl.objects(text, reading):
        body, entries = record.get("text", record.get("data")), _entries(record)
        if not isinstance(body, str):
            reading.fail(line, f'"text" is missing or not text. The fields are {shown(", ".join(record))}.')
        if not isinstance(entries, list | None):
            reading.fail(line, f'{shown(entries)} is not a list of spans. Write [[0, 5, "PER"]].')
        if any(isinstance(entry, dict) and type(entry.get("label")) is int for entry in entries or ()):
            reading.fail(line, "the labels are numbers. Export from doccano as JSONL (Text-Labels).")
        if entries == [] and "id" in record:
            reading.repair("texts with no spans, read as all O (doccano also exports unread texts)", line)
        for _ in relations if isinstance(relations := record.get("relations"), list) else ():
            reading.repair(passages.RELATIONS, line)
        versions = [] if entries is None else [[spans.mark_of(entry, line, reading) for entry in entries]]
        sentences = passages.sentences_in(body, [record.get(WORDS)], reading, whole=True)
        passages.add(Passage(body, sentences, reading.file, line), versions, reading, usual=counting.UTF16)


def _entries(record: Mapping[str, Any]) -> Any:
    return next((record[name] for name in _SPAN_FIELDS if name in record), None)


def write(corpus: Corpus, path: Path) -> None:
    jsonl.write_objects(_records(corpus), path)
    marking.warn_of_gaps(corpus.tags or (), "doccano")
    marking.warn_of_layers(corpus, "doccano")


def _records(corpus: Corpus) -> Iterator[dict[str, Any]]:
    for sentence, tags in marking.rows(corpus):
        text, offsets = marking.with_text(sentence)
        record: dict[str, Any] = {"text": text}
        if corpus.tags is not None:
            found = [marking.in_characters(span, offsets) for span in marking.word_spans(tags)]
            # doccano's page counts as JavaScript does.
            record["label"] = [
                [
                    counting.utf16_length(text[: span.start]),
                    counting.utf16_length(text[: span.stop]),
                    span.type,
                ]
                for span in found
            ]
        yield record | {WORDS: sentence.words}
