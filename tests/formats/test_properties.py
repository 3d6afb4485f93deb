"""Any corpus survives a round trip, and any file gives a corpus or an XlalError."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xlal.errors import XlalError
from xlal.formats import read, write
from xlal.text.segment import segment
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import spans_in, tags_for

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

PIECES = [
    "O",
    "B-PER",
    "I-PER",
    "_",
    "#",
    "-DOCSTART-",
    "word",
    "tag",
    "text",
    "1",
    "2",
    "Amina",
    "😀",
    "\u0301",
]
PIECES += [*" \t\n\r,;|\"'\\=-.[{\xa0\ufeff፡"]
pieces = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)
words = pieces | st.text(min_size=1, max_size=4)
tags = st.sampled_from(["O", "B-PER", "I-PER", "B-creative-work", "B-2"])
texts = st.lists(pieces | st.sampled_from(["\n", " O\n", "\tB-PER\n", ",O\n"]), max_size=20).map("".join)
values = st.recursive(
    st.none() | st.integers(-1, 5) | st.floats() | pieces,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["start", "end", "label", "text"]), inner)
    ),
    max_leaves=6,
)
records = st.dictionaries(st.sampled_from(["tokens", "tags", "text", "spans", "label"]), values)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@pytest.mark.parametrize("extension", ["conll", "txt", "jsonl", "csv", "tsv"])
@quick
@given(
    st.lists(st.lists(st.tuples(words, tags, st.booleans()), min_size=1, max_size=4), min_size=1, max_size=3),
    st.booleans(),
)
def test_round_trip(folder, extension, rows, labelled):
    sentences, labels = [], []
    for row in rows:
        words, tags, known = zip(*row, strict=True)
        sentences.append(Sentence(words))
        clean = tags_for(spans_in(tags), len(tags))
        labels.append(tuple(tag if keep else None for tag, keep in zip(clean, known, strict=True)))
    corpus = Corpus(sentences, labels if labelled else None)
    write(corpus, folder / f"a.{extension}")
    again = read(folder / f"a.{extension}")
    assert (again.sentences, again.tags) == (corpus.sentences, corpus.tags)


@pytest.mark.parametrize("extension", ["conll", "txt", "jsonl", "csv"])
@quick
@given(texts.map(str.encode) | records.map(json.dumps).map(str.encode) | st.binary(max_size=10))
def test_any_file_is_read_or_refused(folder, extension, content):
    path = folder / f"b.{extension}"
    path.write_bytes(content)
    try:
        corpus = read(path)
    except XlalError as error:
        message = str(error)
    else:
        assert all(sentence.words and all(sentence.words) for sentence in corpus.sentences)
        assert all(
            tag in (None, "O") or tag[:2] in ("B-", "I-") for tags in corpus.tags or () for tag in tags
        )
        return
    assert message.startswith(str(path))


@quick
@given(texts | st.text(), st.booleans())
def test_segmenting_loses_only_spaces(text, wrapped):
    sentences = segment(text, wrapped=wrapped)
    for sentence in sentences:
        assert sentence.words == tuple(sentence.text[start:stop] for start, stop in sentence.offsets)
    spaces = dict.fromkeys(map(ord, "፡\u200b\ufeff"))
    kept = "".join(word for sentence in sentences for word in sentence.words)
    assert "".join(kept.translate(spaces).split()) == "".join(text.translate(spaces).split())


visible = st.sampled_from([piece for piece in PIECES if piece.strip("\ufeff").strip()] + ["a b", "a\nb", "ọ́"])
places = st.integers(0, 8) | values
entries = st.fixed_dictionaries(
    {"start": places, "end": places, "labels": st.just(["PER"]) | values}, optional={"text": pieces}
)
span_lists = st.lists(entries | st.tuples(st.integers(0, 3), st.integers(2, 6), tags), max_size=3) | values
results = st.lists(st.fixed_dictionaries({"value": entries | values}), max_size=3) | values
exports = st.fixed_dictionaries(
    {
        "data": st.fixed_dictionaries({"text": texts}, optional={"xlal_words": values}),
        "annotations": st.lists(st.fixed_dictionaries({"result": results}), max_size=2) | values,
    }
) | st.fixed_dictionaries(
    {"text": texts, "label": span_lists, "spans": span_lists},
    optional=dict.fromkeys(["tokens", "relations", "xlal_words", "_view_id", "meta"], values),
)
standoff = st.lists(
    st.builds("T1\tPER {} {}{}".format, st.integers(0, 4), st.integers(2, 9), st.sampled_from(["", ";7 9"]))
    | pieces,
    max_size=3,
).map("\n".join)


@pytest.mark.parametrize("format", ["label-studio", "doccano", "prodigy", "brat", "spacy"])
@settings(quick, max_examples=30)
@given(
    st.lists(st.lists(st.tuples(visible, tags | st.none()), min_size=1, max_size=4), min_size=1, max_size=3)
)
def test_round_trip_through_a_tool(tmp_path_factory, format, rows):
    sentences, labels = [], []
    for row in [*rows, [("Kano", "B-LOC")]]:
        words, tags = zip(*row, strict=True)
        sentences.append(Sentence(words))
        labels.append(
            tuple(tag and clean for tag, clean in zip(tags, tags_for(spans_in(tags), len(tags)), strict=True))
        )
    path = tmp_path_factory.mktemp("tool") / "out"
    write(Corpus(sentences, labels), path, format=format)
    again = read(path)
    assert (again.sentences, again.tags) == (sentences, labels)


@pytest.mark.parametrize("format", ["label-studio", "doccano", "prodigy", "brat"])
@quick
@given(st.data())
def test_any_export_is_read_or_refused(folder, format, data):
    path = folder / "c.ann"
    path.write_bytes(data.draw(standoff if format == "brat" else exports.map(json.dumps)).encode())
    path.with_suffix(".txt").write_bytes(data.draw(texts).encode())
    try:
        corpus = read(path, format=format)
    except XlalError as error:
        message = str(error)
    else:
        for sentence in corpus.sentences:
            assert sentence.words == tuple(sentence.text[start:stop] for start, stop in sentence.offsets)
            assert all(sentence.words)
        return
    assert message.startswith(str(path))
