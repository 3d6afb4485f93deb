"""A sentence as named fields, which JSON objects and the rows of a data set both are."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xlal.formats import plain, schemes, spans
from xlal.formats.layout import TAG_NAMES, TEXT_NAMES, WORD_NAMES, label_of
from xlal.formats.reading import Found, Reading, shown
from xlal.text.segment import Offsets, word_offsets
from xlal.text.sentence import Corpus, Origin, Sentence
from xlal.text.tags import Span, spans_in

_SPAN_NAMES = ("spans", "entities", "ents", "labels", "label", "annotations")


def read(record: Mapping[str, Any], line: int, reading: Reading) -> Found:
    fields = {label_of(name): value for name, value in record.items() if value is not None}
    text = next((fields[name] for name in TEXT_NAMES if isinstance(fields.get(name), str)), None)
    tokens = next((fields[name] for name in WORD_NAMES if name in fields), None)
    if tokens is None:
        tokens = next((fields[name] for name in TEXT_NAMES if isinstance(fields.get(name), list)), None)
    if tokens is None and text is None:
        reading.fail(
            line, f'"tokens" or "text" is missing or null. The fields are {shown(", ".join(record))}.'
        )
    tags, entries = _annotation(record, fields, line, reading)

    if tokens is None and tags is None and entries is None:
        yield from plain.read_field(text or "", line, reading)
        return
    if tokens is None and tags is None:
        offsets: Offsets | None = word_offsets(text or "", reading.conventions)
        words = []
    else:
        words = words_in(text if tokens is None else tokens, line, reading)
        if tags is not None and len(tags) != len(words):
            reading.fail(
                line, f"{len(words)} words have {len(tags)} tags. Give each word one, with null for unknown."
            )
        if "" in words:
            reading.repair("sentences with empty words, which were left out", line)
            tags = tags and [tag for word, tag in zip(words, tags, strict=True) if word]
            words = list(filter(None, words))
        offsets = None if text is None else locate(words, text)
    if tags is None and entries is not None:
        if text is None or offsets is None:
            reading.fail(line, 'spans need a "text" that holds the words in order. Add it, or give "tags".')
        marks = [spans.mark_of(entry, line, reading) for entry in entries]
        offsets, tags = spans.tag_words(text, offsets, marks, reading)
        words = [text[start:stop] for start, stop in offsets]
    origin = Origin(reading.file, [line] * len(words))
    placed = (None, None) if offsets is None else (text, tuple(offsets))
    yield Sentence(tuple(words), origin, *placed), tags


def tag_field(names: Sequence[str], column: str | None) -> str | None:
    """The field that the user chose, or else the one whose name speaks most of entity tags."""
    labels = {label_of(name): name for name in names}
    wanted = TAG_NAMES if column is None else [label_of(column)]
    return next((labels[label] for label in wanted if label in labels), None)


def _annotation(
    record: Mapping[str, Any], fields: Mapping[str, Any], line: int, reading: Reading
) -> tuple[Sequence[str] | None, list[Any] | None]:
    """A record's tags, or else its spans."""
    name = tag_field(list(record), reading.column)
    if name is None and reading.column is not None:
        reading.fail(line, f"there is no field {shown(reading.column)} among {shown(', '.join(record))}.")
    if name is None:
        others = (value for label, value in fields.items() if label not in WORD_NAMES + TEXT_NAMES)
        value = next(filter(_looks_like_tags, others), None)
    else:
        value = record[name]
    has_words = any(label in fields for label in WORD_NAMES)
    if isinstance(value, str) and (has_words or _looks_like_tags(value.split())):
        value = value.split()
    if isinstance(value, list):
        if any(isinstance(item, dict | list) for item in value) or not (value or has_words):
            return None, value
        return [_tag(item) for item in value], None
    if has_words and value is not None:
        reading.fail(line, f"{shown(name)} should be a list with a tag for each word.")
    return None, next((fields[name] for name in _SPAN_NAMES if isinstance(fields.get(name), list)), None)


def _looks_like_tags(value: object) -> bool:
    if not (value and isinstance(value, list)):
        return False
    types = [typed.type for item in value if isinstance(item, str) and (typed := schemes.parse(item))]
    return "NP" not in types and all(isinstance(item, str) and schemes.is_plainly_tag(item) for item in value)


def _tag(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return schemes.UNKNOWN if value is None else str(value).strip()


def words_in(tokens: object, line: int, reading: Reading) -> list[str]:
    if isinstance(tokens, str):
        return tokens.split()
    if not isinstance(tokens, list):
        reading.fail(line, f"the tokens should be a list of words, not {shown(tokens)}.")
    words = [token.get("text") if isinstance(token, dict) else token for token in tokens]
    for word in words:
        if type(word) not in (str, int):
            reading.fail(line, f"the token {shown(word)} is not text. Put each word in quotes.")
    return list(map(str, words))


def locate(words: Sequence[str], text: str) -> Offsets | None:
    """Where the words lie in `text`, if it holds them all in order."""
    offsets, stop = [], 0
    for word in words:
        start = text.find(word, stop)
        if start < 0:
            return None
        stop = start + len(word)
        offsets.append((start, stop))
    return offsets


def records_of(corpus: Corpus) -> Iterator[dict[str, Any]]:
    columns = corpus.columns
    for number, sentence in enumerate(corpus.sentences):
        record: dict[str, Any] = {"tokens": list(sentence.words)}
        record |= {name: list(column[number]) for name, column in columns.items()}
        if sentence.text is not None and sentence.offsets is not None:
            record["text"] = sentence.text
            for name in columns:
                found = [span_record(sentence, span) for span in spans_in(record[name])]
                record["spans" if name == "tags" else f"{name}_spans"] = found
        if (origin := sentence.origin) and origin.offset is not None:
            record |= {"line": origin.lines[0], "offset": origin.offset}
        yield record | dict(corpus.details[number] if corpus.details else {})


def span_record(sentence: Sentence, span: Span) -> dict[str, Any]:
    """Characters of the sentence's text and, where its place is known, of the text that it was cut from."""
    assert sentence.offsets is not None
    start, end = sentence.offsets[span.start][0], sentence.offsets[span.stop - 1][1]
    record: dict[str, Any] = {"start": start, "end": end, "label": span.type}
    if sentence.origin and (offset := sentence.origin.offset) is not None:
        record |= {"original_start": offset + start, "original_end": offset + end}
    return record
