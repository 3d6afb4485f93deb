"""Files that hold several people's tags for the same words."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any

from xlal.aggregation.votes import Labellings
from xlal.errors import XlalError
from xlal.formats import columns, conll, files, guess, jsonl, records, schemes, spreadsheet
from xlal.formats.cleaning import corpus_from
from xlal.formats.columns import Row
from xlal.formats.layout import SENTENCE_NAMES, WORD_NAMES, Layout, find, label_of
from xlal.formats.reading import Found, Reading, shown
from xlal.text.sentence import Sentence
from xlal.text.tags import Tags

_PEOPLE = ("workers", "annotators")
_EXAMPLE = '{"tokens": ["Amina", "alifika"], "workers": {"ada": ["B-PER", "O"], "obi": ["B-PER", null]}}'
_SHAPES = f"Write a word and each person's tag on each line, or each sentence as {_EXAMPLE}."


@dataclass(frozen=True)
class Crowd:
    sentences: Sequence[Sentence]
    labellings: Sequence[Labellings]


def read_crowd(path: str | Path, *, encoding: str = "utf-8", tag_names: Sequence[str] | None = None) -> Crowd:
    """JSON objects with `tokens` and `workers`, or columns. Tags are cleaned together, as by `xlal.read`."""
    start, text = files.peek(files.chunks(Path(path), encoding), guess.SAMPLE_CHARACTERS)
    reading, suffix, format = (
        Reading(str(path), tag_names),
        Path(path).suffix.lower(),
        guess.guess_format(start),
    )
    if suffix in (".json", ".jsonl") or format == "jsonl":
        crowd = _objects(text, reading)
    elif (suffix in (".csv", ".tsv") or format == "csv") and not guess.is_parted_by_spaces(start):
        rows = filterfalse(spreadsheet.is_comment_row, spreadsheet.rows_in(text, reading))
        crowd = _columns(list(map(_tidied, rows)), reading)
    else:
        crowd = _columns(list(conll.rows_in(text, reading)), reading)
    if not any(any(tags) for each in crowd.labellings for tags in each.values()):
        raise XlalError(f"{path} holds no labels. {_SHAPES}")
    return crowd


def _objects(text: Iterable[str], reading: Reading) -> Crowd:
    names = []
    found: list[tuple[Sentence, Sequence[str] | None]] = []
    for line, record in jsonl.objects(text, reading):
        fields = {label_of(name): value for name, value in record.items()}
        tokens = fields.get("tokens")
        people: object = next((fields[each] for each in _PEOPLE if each in fields), False)
        if not isinstance(tokens, list) or not isinstance(people, dict | None):
            reading.fail(line, f'this needs a list of "tokens", and "workers" by name, as in {_EXAMPLE}.')
        if not any(tokens):
            reading.fail(line, "the sentence has no words. Remove it.")
        given = {name: tags for name, tags in (people or {}).items() if tags is not None}
        for name, tags in given.items():
            if not _is_row(tags, len(tokens)):
                reading.fail(
                    line, f"{shown(name)} needs a list of {len(tokens)} tags, with null for a word left out."
                )
        # The first row stands for the sentence, which nobody may have labelled.
        for tags in ([None] * len(tokens), *given.values()):
            found += records.read({"tokens": tokens, "tags": tags}, line, reading)
        names.append(given.keys())
    rows, sentences, labellings = _cleaned(iter(found), reading), [], []
    for each in names:
        sentences.append(next(rows)[0])
        labellings.append({name: next(rows)[1] for name in each})
    return Crowd(sentences, labellings)


def _is_row(tags: Any, length: int) -> bool:
    return (
        isinstance(tags, list) and len(tags) == length and not any(isinstance(t, list | dict) for t in tags)
    )


def _tidied(row: Row) -> Row:
    """Without the empty cells that spreadsheets pad rows with."""
    while row.cells and not row.cells[-1]:
        row.cells.pop()
    return Row(row.line, list(map(spreadsheet.from_text, row.cells)))


def _columns(rows: list[Row], reading: Reading) -> Crowd:
    filled = [row for row in rows if row.cells and row.cells[0] != columns.DOCUMENT_MARK]
    width = max(widths := Counter(len(row.cells) for row in filled), key=widths.__getitem__, default=0)
    if width < 3:
        raise XlalError(f"{reading.file} does not hold several people's tags. {_SHAPES}")
    first = next(row for row in filled if len(row.cells) == width)
    has_header = not any(map(_is_tag, first.cells[1:]))
    # Above a header is a title.
    for line, cells, _ in filled[filled.index(first) if has_header else 0 :]:
        if len(cells) != width:
            reading.fail(
                line,
                f"{shown(' '.join(cells))} has {len(cells)} columns where other lines have {width}. "
                "Give one tag for each person, with _ for a word left out.",
            )
    names = [f"column {number}" for number in range(1, width + 1)]
    if has_header:
        if len(set(first.cells)) < width:
            reading.fail(first.line, "two columns have one name. Give each person their own.")
        names, rows = first.cells, [row for row in rows if row.line > first.line and row.cells != first.cells]
    labels = list(map(label_of, names))
    word, number = find(WORD_NAMES, labels), find(SENTENCE_NAMES, labels)
    word, number = (0, None) if word is None else (word, number)
    people = {name: at for at, name in enumerate(names) if at not in (word, number) and labels[at] != "gold"}
    found = (columns.sentences(rows, Layout(word, at, number, None), reading) for at in people.values())
    cleaned = list(_cleaned(chain.from_iterable(found), reading))
    count = len(cleaned) // len(people)
    labellings = [
        dict(zip(people, (tags for _, tags in cleaned[n::count]), strict=True)) for n in range(count)
    ]
    return Crowd([sentence for sentence, _ in cleaned[:count]], labellings)


def _is_tag(cell: str) -> bool:
    return schemes.is_plainly_tag(cell) or cell in schemes.UNKNOWN_MARKS or cell.isdigit()


def _cleaned(found: Found, reading: Reading) -> Iterator[tuple[Sentence, Tags]]:
    corpus = corpus_from(found, reading)
    return zip(corpus.sentences, corpus.tags or (), strict=True)
