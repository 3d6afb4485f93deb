"""brat standoff, checked against pybrat. The data is model-written."""

import pytest
from pybrat.parser import BratParser

from xlal.errors import XlalError
from xlal.formats import read, write
from xlal.project.intake import take_in
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import TagSet

TEXT = "Amina alifika.\n😀 Hà\nNội leo\n"
SPANS = "T1\tPER 0 5\tAmina\nT2\tLOC 17 19;20 23\tHà Nội\n"
TAGGED = "Amina/B-PER alifika/O ./O | 😀/O Hà/B-LOC Nội/I-LOC leo/O"
OTHERS = (
    "T3\tArrival 6 13\talifika\nE1\tArrival:T3 Who:T1\nR1\tVisited Arg1:T1 Arg2:T2\t\n"
    "A1\tNegated E1\nN1\tReference T2 Wikidata:Q1858\tHanoi\n*\tEquiv T1 T2\n#1\tAnnotatorNotes T1\tsure\n"
)


@pytest.fixture
def document(tmp_path):
    def document(spans=SPANS, text=TEXT, name="a"):
        path = tmp_path / f"{name}.ann"
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(spans.encode())
        path.with_suffix(".txt").write_bytes(text.encode())
        return path

    return document


@pytest.mark.parametrize(
    ("spans", "text", "notice"),
    [
        (SPANS, TEXT, ""),
        (SPANS.replace("\n", "\r\n").replace("\t", " "), TEXT, ""),
        (SPANS + OTHERS, TEXT, "not spans, left out: 6 (first at line 3)"),
        (SPANS, TEXT.replace("\n", "\r\n"), "CRLF as one"),
        (SPANS.replace("17 19;20 23", "18 20;22 25"), TEXT.replace("\n", "\r\n"), ""),
        (
            SPANS.replace("17 19;20 23", "19 21;23 26"),
            TEXT.replace("\n😀 ", "\n\n😀"),
            "each line end as CRLF",
        ),
        (SPANS.replace("17 19;20 23", "18 20;21 24"), TEXT, "UTF-16"),
        (SPANS.replace("17 19;20 23", "18 20;21 24").replace("0 5", "1 6"), "\ufeff" + TEXT, "byte-order"),
        (SPANS.replace("17 19;20 23", "20 23;24 29"), TEXT, "UTF-8 bytes"),
    ],
)
def test_documents_as_they_are_saved(document, spelt, caplog, spans, text, notice):
    assert spelt(read(document(spans, text))) == TAGGED
    assert notice in caplog.text if notice else not caplog.text


def test_discontinuous_spans_are_unknown(document, spelt, caplog):
    path = document("T1\tLOC 0 4;13 19\tKano Kusini\n", "Kano ya kale Kusini")
    assert spelt(read(path.with_suffix(".txt"), format="brat")) == "Kano/None ya/O kale/O Kusini/None"
    assert "discontinuous" in caplog.text


def test_a_folder_is_one_corpus(document, spelt, caplog, tmp_path):
    document()
    document("", "Kesho", "b")
    cut = document("\nT1\tPER 3 8\tNdila\n", "\n\nuNdila", "more/c")
    document("\0", name="._a")
    corpus = read(tmp_path)
    assert spelt(corpus) == f"{TAGGED} | Kesho/None | u/O Ndila/B-PER"
    assert f'{cut}:2, "u|Ndila"' in caplog.text
    assert corpus.sentences[-1].place() == f"{cut.with_suffix('.txt')}:3"


def test_a_project_takes_a_folder_as_text_and_as_labels(document, tmp_path):
    document()
    document("", "Kesho ni siku njema", "b")
    document("T1\tPER 0 4\tJuma\n", "Juma alifika jana", "c")
    intake = take_in([tmp_path], [tmp_path], TagSet.of(["PER", "LOC"]), 0, {})
    assert [each.checked for each in intake.labelled] == [("LOC", "PER")] * 3
    assert not intake.skipped


@pytest.mark.parametrize(
    ("spans", "message"),
    [("\nT1\tPER 0 5\tJuma\n", 'a.ann:2: .* not "Juma"'), ("T1\tPER five", "a.ann:1: .* not an annotation")],
)
def test_faults_say_where(document, spans, message):
    with pytest.raises(XlalError, match=message):
        read(document(spans))


def test_the_text_is_needed(load):
    with pytest.raises(XlalError, match=r"Put a\.txt beside it"):
        load("a.ann", SPANS)


def test_pybrat_reads_what_is_written(document, tmp_path):
    corpus = read(document())
    write(Corpus(corpus.sentences * 51, corpus.tags * 51), tmp_path / "out", format="brat")
    examples = sorted(BratParser().parse(tmp_path / "out"), key=lambda example: example.id)
    assert [len(example.entities) for example in examples] == [100, 2]
    found = [
        (entity.type, entity.mention, [example.text[span.start : span.end] for span in entity.spans])
        for example in examples
        for entity in example.entities
    ]
    assert found == [("PER", "Amina", ["Amina"]), ("LOC", "Hà Nội", ["Hà", "Nội"])] * 51
    assert "[entities]\nLOC\nPER\n[" in (tmp_path / "out" / "annotation.conf").read_text()
    with pytest.raises(XlalError, match="existing folder"):
        write(corpus, tmp_path / "out", format="brat")


def test_a_text_that_is_there_is_never_changed(document):
    text = "\ufeff\r\n  Leo Kano\r\n"
    path = document("", text)
    write(Corpus([Sentence(("Leo", "Kano"))], [("O", "B-LOC")]), path)
    with pytest.raises(XlalError, match="holds another text"):
        write(Corpus([Sentence(("Kano",))], [("B-ORG",)]), path)
    assert path.read_text() == "T1\tLOC 9 13\tKano\n"
    assert path.with_suffix(".txt").read_bytes() == text.encode()


def test_words_are_cut_anew_after_the_text_is_edited(tmp_path, spelt):
    write(Corpus([Sentence(("e-Goli",))], [("B-LOC",)]), tmp_path / "a.ann")
    (tmp_path / "a.txt").write_text("e-Goli leo")
    assert spelt(read(tmp_path / "a.ann")) == "e/B-LOC -/I-LOC Goli/I-LOC leo/O"
