"""Label Studio, doccano and Prodigy files, shaped as those tools export them. The data is model-written."""

import json

import pytest

from xlal.errors import XlalError
from xlal.formats import read, write
from xlal.text.sentence import Corpus, Sentence

TEXT = "Amina Juma alifika Kano"
BOTH = [(0, 10, "PER"), (19, 23, "LOC")]
TAGGED = "Amina/B-PER Juma/I-PER alifika/O Kano/B-LOC"
PARTIAL = Corpus(
    [Sentence(("😀", "e-Goli", "leo", "asubuhi")), Sentence(("Kesho",))],
    [("O", "B-LOC", None, None), (None,)],
)


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def region(start, end, *labels, quote=None):
    value = {"start": start, "end": end, "labels": list(labels)} | ({"text": quote} if quote else {})
    return {"from_name": "label", "to_name": "text", "type": "labels", "value": value}


def annotation(*spans, **more):
    return {"result": [span if isinstance(span, dict) else region(*span) for span in spans], **more}


def task(*annotations, text=TEXT, **more):
    return {"id": 17, "data": {"text": text}, "annotations": annotations, **more}


def answer(*spans, text=TEXT, **more):
    found = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    return {
        "text": text,
        "spans": found,
        "_input_hash": 1,
        "_view_id": "ner_manual",
        "answer": "accept",
    } | more


def doccano(*spans, text=TEXT):
    return {"id": 1, "text": text, "label": spans, "Comments": []}


def minimal(*spans):
    values = [region(*span)["value"] for span in spans]
    return {"text": TEXT, "id": 1, "label": values, "annotator": 1, "annotation_id": 1, "lead_time": 2.5}


RELATED = {
    "id": 1,
    "text": TEXT,
    "entities": [{"id": a, "start_offset": a, "end_offset": b, "label": name} for a, b, name in BOTH],
    "relations": [{"id": 1, "from_id": 0, "to_id": 19, "type": "visited"}],
}
RELATION = {"type": "relation", "from_id": "a", "to_id": "b", "labels": ["visited"]}
QUOTED = region(0, 4, "LOC", quote="Kano")
CHOICE = {"type": "choices", "value": {"choices": ["news"]}}
UNTAGGED = {"data": {"text": "Leo"}, "annotations": [], "predictions": [annotation((0, 3, "DATE"))]}
ONE_UNKNOWN = "Amina/B-PER Juma/I-PER alifika/O Kano/None"
CASES = {
    "relation": ([task(annotation(*BOTH, RELATION))], TAGGED, "relations"),
    "cancelled": ([task(annotation(was_cancelled=True), annotation(*BOTH))], TAGGED, ""),
    "skipped": ([task(annotation(skipped=True), text="Leo"), task(annotation(*BOTH))], TAGGED, "skipped"),
    "predicted": ([task(annotation(*BOTH)), UNTAGGED], f"{TAGGED} | Leo/None", "only predictions"),
    "no names": ([task(annotation(), text="Leo")], "Leo/O", ""),
    "only choices": ([task(annotation(CHOICE), text="Leo")], "Leo", "no annotation holds a span"),
    "disagreement": ([task(annotation(*BOTH), annotation((0, 11, "PER")))], ONE_UNKNOWN, 'task 17, "Kano"'),
    "ground truth": ([task(annotation(), annotation(*BOTH, ground_truth=True))], TAGGED, ""),
    "finished": ([task(annotation((0, 23, "NOT_LABELLED")), annotation(*BOTH))], TAGGED, ""),
    "nested": ([task(annotation(*BOTH, (6, 10, "ORG")))], TAGGED, "inside a longer one"),
    "two labels": ([task(annotation(BOTH[0], (19, 23, "LOC", "ORG")))], ONE_UNKNOWN, "two types"),
    "no label": ([task(annotation(BOTH[0], (19, 23)))], ONE_UNKNOWN, "no label"),
    "space": ([task(annotation(*BOTH, (10, 11, "ORG")))], TAGGED, "nothing but space"),
    "cut": ([task(annotation((1, 6, "PER")), text="uNdila")], "u/O Ndila/B-PER", 'task 17, "u|Ndila"'),
    "sentences": (
        [task(annotation((11, 24, "ORG")), text="Leo. Kesho Yahoo! Africa")],
        "Leo/O ./O | Kesho/O Yahoo/B-ORG !/I-ORG Africa/I-ORG",
        "",
    ),
    "quoted UTF-16": (
        [task(annotation(region(3, 4, "X", quote="a")), text="😀 abc")],
        "😀/O a/B-X bc/O",
        "UTF-16",
    ),
    "CRLF": (
        [task(annotation(region(4, 10, "LOC", quote="Hà\\nNội")), text="Leo\r\nHà\r\nNội")],
        "Leo/O | Hà/B-LOC Nội/I-LOC",
        "CRLF as one",
    ),
    "other field": (
        [{"data": {"text": "a long heading", "body": "Kano"}, "completions": [annotation(QUOTED)]}],
        "Kano/B-LOC",
        'field "body"',
    ),
    "JSON-MIN": ([minimal(*BOTH), minimal(BOTH[0])], ONE_UNKNOWN, "disagree"),
    "doccano": ([doccano(*BOTH), doccano(text="Leo")], f"{TAGGED} | Leo/O", "no spans, read as all O"),
    "doccano relations": ([RELATED], TAGGED, "relations"),
    "doccano data": ([{"id": 1, "data": TEXT, "label": BOTH}], TAGGED, ""),
    "doccano UTF-16": ([doccano((3, 7, "LOC"), text="😀 Kano leo")], "😀/O Kano/B-LOC leo/O", "UTF-16"),
    "doccano code points": ([doccano((2, 6, "LOC"), text="😀 Kano leo")], "😀/O Kano/B-LOC leo/O", ""),
    "doccano graphemes": (
        [doccano((4, 8, "LOC"), text="Ọ\u0300yọ\u0301 Kano")],
        "Ọ\u0300yọ\u0301/O Kano/B-LOC",
        "whole letters",
    ),
    "doccano crossing": (
        [doccano((0, 10, "PER"), (6, 18, "ORG"))],
        "Amina/None Juma/None alifika/None Kano/O",
        "cross",
    ),
    "prodigy rejected": (
        [answer(*BOTH), answer(text="Leo", answer="reject"), answer(text="Jana", answer="ignore")],
        TAGGED,
        "ignored tasks, left out: 2",
    ),
    "prodigy twice": ([answer(*BOTH), answer(BOTH[0])], ONE_UNKNOWN, "disagree"),
    "prodigy yes/no": (
        [answer(span, _view_id="ner") for span in BOTH],
        "Amina/B-PER Juma/I-PER alifika/None Kano/B-LOC",
        "yes/no",
    ),
    "prodigy no names": ([answer(text="Leo", spans=None)], "Leo/O", ""),
    "prodigy topics": ([answer(text="Leo", spans=None, _view_id="classification", label="NEWS")], "Leo", ""),
    "prodigy tokens": (
        [answer((0, 6, "LOC"), text="e-Goli\nleo", tokens=[{"text": t} for t in ("e-Goli", "\n", "leo")])],
        "e-Goli/B-LOC leo/O",
        "",
    ),
    "tags too": ([{"text": "Leo", "tokens": ["Leo"], "tags": ["B-X"], "answer": "accept"}], "Leo/B-X", ""),
}  # fmt: skip


@pytest.mark.parametrize("case", CASES)
def test_exports_are_told_by_content(load, spelt, caplog, case):
    records, expected, notice = CASES[case]
    assert spelt(load("a.json", json.dumps(records))) == expected
    assert notice in caplog.text if notice else not caplog.text
    assert spelt(load("b.txt", "\ufeff" + lines(*records).replace("\n", "\r\n"))) == expected


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (
            task(annotation(region(0, 4, "LOC", quote="Kano"))),
            'a.json:1: task 17: .* covers "Amin", not "Kano"',
        ),
        (task(annotation({"type": "hypertextlabels"})), "Label plain text"),
        (task(annotation(BOTH[0], region(*BOTH[1]) | {"to_name": "gloss"})), "one text a task"),
        (task(annotation(was_cancelled=True)), "holds no sentences .skipped tasks"),
        (task(text=None), "no text"),
        (doccano((19, 40, "LOC")), "does not fit"),
        (doccano({"label": 3, "start_offset": 0, "end_offset": 5}), "labels are numbers"),
        (answer(answer="maybe"), "not one of accept"),
    ],
)
def test_faults_say_where(load, record, message):
    with pytest.raises(XlalError, match=message):
        load("a.json", lines(record))


def test_sentences_know_their_place_in_a_task(load):
    corpus = load("a.json", lines(task(annotation(), text="Leo. Kesho."), task(annotation())))
    assert [(each.origin.document, each.origin.offset) for each in corpus.sentences] == [
        (1, 0),
        (1, 5),
        (2, None),
    ]


@pytest.mark.parametrize("format", ["label-studio", "doccano", "prodigy", "brat"])
def test_unknown_words_are_marked_and_mentioned(tmp_path, caplog, format):
    write(PARTIAL, tmp_path / "out", format=format)
    assert "NOT_LABELLED" in caplog.text
    again = read(tmp_path / "out")
    assert (again.sentences, again.tags) == (PARTIAL.sentences, PARTIAL.tags)


def test_a_names_tail_is_not_written_as_a_name(tmp_path):
    write(
        Corpus([Sentence(("Amina", "Juma", "leo"))], [(None, "I-PER", "O")]), tmp_path / "a", format="prodigy"
    )
    assert read(tmp_path / "a").tags == [(None, None, "O")]


def test_doccano_gets_utf16_offsets(tmp_path):
    write(PARTIAL, tmp_path / "a", format="doccano")
    first = json.loads((tmp_path / "a").read_bytes().splitlines()[0])
    assert first["label"] == [[3, 9, "LOC"], [10, 21, "NOT_LABELLED"]]


def test_prodigy_accepts_only_what_is_finished(tmp_path):
    corpus = Corpus([Sentence(("Hà", "Nội")), *PARTIAL.sentences], [("B-LOC", "I-LOC"), *PARTIAL.tags])
    write(corpus, tmp_path / "a", format="prodigy")
    tasks = [json.loads(line) for line in (tmp_path / "a").read_bytes().splitlines()]
    assert [each.get("answer") for each in tasks] == ["accept", None, None]
    assert tasks[0]["spans"] == [{"start": 0, "end": 6, "label": "LOC", "token_start": 0, "token_end": 1}]
    assert tasks[0]["tokens"][0] == {"text": "Hà", "start": 0, "end": 2, "id": 0, "ws": True}


def test_predictions_stay_apart_from_annotations(tmp_path, caplog):
    sentences, guessed = [Sentence(("Kano",))], [("B-ORG",)]
    layered = Corpus(sentences, [("B-LOC",)], layers={"predicted": guessed})
    write(layered, tmp_path / "a", format="label-studio")
    write(Corpus(sentences, guessed), tmp_path / "b", format="label-studio-predictions")
    assert [read(tmp_path / name).tags for name in "ab"] == [[("B-LOC",)], None]
    assert [read(tmp_path / name, column="predictions").tags for name in "ab"] == [guessed, guessed]
    write(layered, tmp_path / "c", format="doccano")
    assert "no place for the predicted tags" in caplog.text
