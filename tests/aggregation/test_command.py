import json
import os
from pathlib import Path

import pytest

import xlal
from xlal.aggregation.methods import METHODS
from xlal.evaluation.scores import score

DATA = Path(os.environ.get("XLAL_DATA") or Path(__file__).parents[3] / "shared" / "data")
RECORDS = [
    {
        "tokens": ["Ada", "Obi", "left"],
        "gold": ["B-SECRET", "O", "O"],
        "workers": {"a": ["B-PER", "I-PER", None], "b": ["B-PER", "E-PER", None], "c": ["b-per", "O", None]},
    },
    {"tokens": ["nobody"], "workers": {"a": None}},
    {"tokens": ["Eko"], "workers": {"d": ["B-LOC"]}},
]
COLUMNS = "word a b gold c\nAda B-PER B-PER O B-PER\nObi I-PER I-PER O O\nleft _ _ O _\n\nEko _ _ O B-LOC\n"


@pytest.fixture
def saved(tmp_path):
    def save(content):
        text = content if isinstance(content, str) else "".join(json.dumps(each) + "\n" for each in content)
        (path := tmp_path / "crowd.txt").write_bytes(text.encode())
        return path

    return save


@pytest.mark.parametrize("method", METHODS)
def test_every_sentence_is_written_with_unlabelled_words_unknown(saved, run, tmp_path, method):
    run("aggregate", saved(RECORDS), "--out", out := tmp_path / "out.jsonl", "--method", method)
    assert list(map(json.loads, out.read_text().splitlines())) == [
        {"tokens": ["Ada", "Obi", "left"], "tags": ["B-PER", "I-PER", None]},
        {"tokens": ["nobody"], "tags": [None]},
        {"tokens": ["Eko"], "tags": ["B-LOC"]},
    ]


def test_it_prints_agreement_and_accuracies(saved, run, tmp_path):
    lines = run(
        "aggregate", saved(RECORDS), "--out", tmp_path / "o.conll", "--method", "majority"
    ).splitlines()
    assert lines[0].endswith("2 words with two labels or more: span F1 33.3, Krippendorff's alpha 0.545.")
    assert [" ".join(line.split()) for line in lines[3:6]] == [
        "b 2 83.3% 100.0",
        "c 2 66.7% 0.0",
        "d 1 undefined 100.0",
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (COLUMNS, ["a", "b", "c"]),
        ("\ufeff# Team\r\n" + COLUMNS.replace(" ", "\t").replace("\n", "\r\n"), ["a", "b", "c"]),
        ("Our labels;;\n" + COLUMNS.replace(" ", ";").replace("\n", ";\r\n"), ["a", "b", "c"]),
        (COLUMNS.replace("word a b gold c", "-DOCSTART-"), [f"column {n}" for n in (2, 3, 4, 5)]),
    ],
)
def test_columns(saved, text, names):
    found = xlal.aggregate(saved(text), method="majority")
    assert [sentence.words for sentence in found.corpus.sentences] == [("Ada", "Obi", "left"), ("Eko",)]
    assert (list(found.annotators), found.corpus.tags[0][0]) == (names, "B-PER")


@pytest.mark.parametrize("tag", ["O", "B-PER"])
@pytest.mark.parametrize("method", METHODS)
def test_one_person_and_one_word(saved, method, tag):
    found = xlal.aggregate(saved([{"tokens": ["a"], "workers": {"x": [tag]}}]), method=method)
    assert (found.corpus.tags, found.agreement.alpha) == ([(tag,)], None)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([RECORDS[0], {"tokens": ["a", "b"], "workers": {"x": ["O"]}}], ':2: "x" needs a list of 2 tags'),
        ([RECORDS[0], {"tokens": ["a"], "workers": {"x": ["banana"]}}], ':2: "banana", given for "a"'),
        ([{"tokens": ["a"], "tags": ["O"]}], ':1: this needs a list of "tokens", and "workers"'),
        ([{"tokens": [], "workers": {}}], ":1: the sentence has no words"),
        ([RECORDS[1]], "holds no labels"),
        ("a O O\nb O\nc O O\n", ':2: "b O" has 2 columns where other lines have 3'),
        ("word x x\na O O\n", ":1: two columns have one name"),
        ("a O\n", "does not hold several people's tags"),
        ("", "does not hold several people's tags"),
    ],
)
def test_bad_input_is_named(saved, run, tmp_path, content, message):
    assert message in run("aggregate", saved(content), "--out", out := tmp_path / "out.jsonl", status=1)
    assert not out.exists()


def test_bad_options_are_refused(saved):
    with pytest.raises(xlal.XlalError, match="Choose from majority"):
        xlal.aggregate(saved(RECORDS), method="best")
    with pytest.raises(xlal.XlalError, match="overwrite the input"):
        xlal.aggregate(saved(RECORDS), saved(RECORDS))


@pytest.mark.skipif(not DATA.is_dir(), reason="the corpora are not here: set XLAL_DATA")
def test_the_default_on_a_real_crowd():
    path = DATA / "crowd" / "dev.jsonl"
    assert score(xlal.read(path).full_tags(), xlal.aggregate(path).corpus.full_tags()).f1 > 78
