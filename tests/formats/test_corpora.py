"""Published corpora, checked against the plainest possible reading of each file."""

import json
import os
from pathlib import Path

import pytest

from xlal.formats import read
from xlal.text.tags import spans_in

DATA = Path(os.environ.get("XLAL_DATA") or Path(__file__).parents[3] / "shared" / "data")
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the corpora are not here: set XLAL_DATA")


def files(*patterns):
    paths = [path for pattern in patterns for path in sorted(DATA.glob(pattern))]
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.relative_to(DATA).as_posix())


def assert_holds(corpus, words, tags):
    assert [list(sentence.words) for sentence in corpus.sentences] == words
    assert list(map(spans_in, corpus.full_tags())) == list(map(spans_in, tags))


@files("conll2003-en/*.txt", "masakhaner?/*/*.txt", "wikigold/*.txt", "three-annotators/*.txt", "uner/*.iob2")
def test_columns(path):
    sentences = []
    for block in path.read_text(encoding="utf-8-sig").split("\n\n"):
        if path.suffix == ".iob2":
            rows = [line.split("\t")[1:] for line in block.split("\n") if not line.startswith("#")]
        else:
            rows = [line.split(" ") for line in block.split("\n")]
        if rows := [row for row in rows if row and row[0] not in ("", "-DOCSTART-")]:
            sentences.append(rows)
    assert_holds(read(path), *([[row[column] for row in rows] for rows in sentences] for column in (0, 1)))


@files("crowd/*.jsonl")
def test_crowd(path):
    records = list(map(json.loads, path.read_bytes().splitlines()))
    assert_holds(read(path), [record["tokens"] for record in records], [record["gold"] for record in records])


@files("raw/*.txt")
def test_raw_text(path):
    corpus, text = read(path), path.read_text(encoding="utf-8")
    assert corpus.tags is None
    assert len(corpus) >= 0.99 * text.count("\n")
    kept = "".join(word for sentence in corpus.sentences for word in sentence.words)
    assert sum(map(str.isalnum, kept)) == sum(map(str.isalnum, text))
