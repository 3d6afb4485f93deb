"""The sample files read as `expected.json` says."""

import json
from pathlib import Path

import pytest

from xlal.errors import XlalError
from xlal.formats import read

INPUTS = Path(__file__).parents[1] / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))
ERRORS = {
    "missing-tag.conll": r'missing-tag\.conll:2: "Juma" has no tag',
    "integer-tags.jsonl": r"integer-tags\.jsonl:1: .*tag names are needed.*--tag-names",
    "not-utf8.conll": r"not-utf8\.conll:1: this is not UTF-8.*--encoding",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_sample(name):
    if "error" in EXPECTED[name]:
        with pytest.raises(XlalError, match=ERRORS[name]):
            read(INPUTS / name)
        return
    corpus, expected = read(INPUTS / name), EXPECTED[name]["sentences"]
    assert [list(sentence.words) for sentence in corpus.sentences] == [it["tokens"] for it in expected]
    assert corpus.tags == ([tuple(it["tags"]) for it in expected] if "tags" in expected[0] else None)
    assert all(len(sentence.origin.lines) == len(sentence) for sentence in corpus.sentences)


def test_a_named_encoding_is_used():
    assert read(INPUTS / "not-utf8.conll", encoding="cp1252").sentences[0].words == ("Sénégal",)


def test_numbered_tags_take_the_names_given():
    names = ["O", "B-PER", "I-PER", "B-ORG", "I-ORG", "B-LOC", "I-LOC"]
    assert read(INPUTS / "integer-tags.jsonl", tag_names=names).tags == [
        ("B-PER", "I-PER", "O", "B-LOC", "O")
    ]
    with pytest.raises(XlalError, match=r'"5", given for "Mombasa", has no name'):
        read(INPUTS / "integer-tags.jsonl", tag_names=names[:3])
