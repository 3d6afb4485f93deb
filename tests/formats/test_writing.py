"""What is written reads back the same, and harms nothing else."""

import csv
import json

import pytest
import typer
from typer.testing import CliRunner

from xlal.cli.convert import convert
from xlal.errors import XlalError
from xlal.formats import check_writable, read, write
from xlal.text.sentence import Corpus, Sentence

WORDS = (
    "-DOCSTART-",
    "#",
    "# a",
    "_",
    "O",
    "B-PER",
    "Hà Nội",
    " ",
    "a\tb\n",
    '"',
    ",",
    "=1+1",
    "'=",
    "007",
    "word",
)
TAGS = ("B-PER", None, "I-PER", *["O"] * (len(WORDS) - 3))
CORPUS = Corpus([Sentence(WORDS), Sentence(("tag",))], [TAGS, (None,)])


@pytest.mark.parametrize(
    "name", ["a.conll", "a.txt", "a.jsonl", "a.json", "a.csv", "a.tsv", "a.parquet", "a"]
)
@pytest.mark.parametrize("tags", [CORPUS.tags, None], ids=["tagged", "untagged"])
def test_awkward_words_read_back(tmp_path, name, tags):
    write(Corpus(CORPUS.sentences, tags), tmp_path / name)
    again = read(tmp_path / name)
    assert (again.sentences, again.tags) == (CORPUS.sentences, tags)


def test_conll_is_word_and_tag(tmp_path):
    write(Corpus([Sentence(("Kano", "leo"))], [("B-LOC", None)]), tmp_path / "a.conll")
    assert (tmp_path / "a.conll").read_bytes() == b"Kano\tB-LOC\nleo\t_\n\n"


def test_jsonl_keeps_text_and_spans(tmp_path, load):
    record = {"text": "😀 Hà  Nội.", "spans": [{"start": 2, "end": 9, "label": "LOC"}]}
    write(load("a.jsonl", json.dumps(record)), tmp_path / "b.jsonl")
    tagged = {"tokens": ["😀", "Hà", "Nội", "."], "tags": ["O", "B-LOC", "I-LOC", "O"]}
    assert json.loads((tmp_path / "b.jsonl").read_bytes()) == tagged | record
    assert read(tmp_path / "b.jsonl").sentences[0].offsets == ((0, 1), (2, 4), (6, 9), (9, 10))


def test_a_spreadsheet_sees_no_formulas_or_dates(tmp_path):
    write(Corpus([Sentence(("=A1", "@ada", "-", "1/2", "007", "TRUE", "2019", "'yan"))]), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        cells = [row["word"] for row in csv.DictReader(file)]
    assert cells == ["'=A1", "'@ada", "'-", "'1/2", "'007", "'TRUE", "2019", "'yan"]


def test_only_a_saved_data_set_is_replaced(tmp_path):
    write(Corpus([Sentence(("old",))]), tmp_path / "data")
    write(CORPUS, tmp_path / "data")
    assert read(tmp_path / "data").sentences == CORPUS.sentences
    (tmp_path / "data" / "notes.txt").write_text("mine")
    with pytest.raises(XlalError, match="existing folder"):
        write(CORPUS, tmp_path / "data")
    assert (tmp_path / "data" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.xlsx", "does not write"),
        ("file/a.conll", "not a folder"),
        ("file", "exists"),
        ("", "existing folder"),
    ],
)
def test_bad_outputs_are_refused_beforehand(tmp_path, name, message):
    (tmp_path / "file").touch()
    with pytest.raises(XlalError, match=message):
        check_writable(tmp_path / name)


def test_convert(tmp_path):
    app = typer.Typer()
    app.command()(convert)
    (tmp_path / "in").write_text("Sénégal 1\nleo 0\n", encoding="cp1252")
    options = ["--encoding", "cp1252", "--tag-names", "O, B-LOC", "--to", "conll"]
    result = CliRunner().invoke(app, [str(tmp_path / "in"), str(tmp_path / "out"), *options])
    assert "sentences: 1; words: 2; types: LOC" in result.output
    assert (tmp_path / "out").read_text(encoding="utf-8") == "Sénégal\tB-LOC\nleo\tO\n\n"
