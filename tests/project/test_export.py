import csv
import json
import random

import pytest

import xlal
from xlal.project.store import Role


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.fixture
def labelled(small, say):
    say(small, 0, 0, "B-? I-?", note="Who?")
    say(small, 0, 2, "O")
    say(small, 0, 4, "_")
    say(small, 4, 0, "_", bad_text=True)
    small.spread(None, say(small, 0, 3, "B-LOC"), [(2, 2)])
    return small.project.folder


@pytest.mark.parametrize("name", ["out.conll", "out.jsonl", "out.csv", "out.parquet", "out"])
def test_each_kind_of_label_has_its_own_column(run, labelled, tmp_path, name):
    run("export", labelled, "--out", out := tmp_path / name, "--predicted")
    columns = ("propagated", "predicted")
    answered, propagated, predicted = (xlal.read(out, column=column).tags for column in (None, *columns))
    assert answered[0] == (None, None, "O", "B-LOC", None, None)
    assert not any(map(any, answered[1:]))
    assert [[tag for tag in tags if tag] for tags in propagated] == [[], [], ["B-LOC"], [], []]
    assert [all(tags) for tags in predicted] == [True, True, True, True, False]
    assert [tag[0] for tag in predicted[0][:4]] == ["B", "I", "O", "B"]


def test_jsonl_keeps_what_tags_cannot_hold(labelled, tmp_path):
    xlal.export(labelled, tmp_path / "out.jsonl", labelled=True)
    first, spread, bad = records(tmp_path / "out.jsonl")
    assert (first["untyped"], first["unsure"], first["notes"], first["annotators"]) == (
        [[0, 2]],
        [4],
        ["Who?"],
        ["ada"],
    )
    assert (spread["spans"], len(spread["propagated_spans"]), bad["bad_text"]) == ([], 1, True)


@pytest.mark.parametrize("format", ["text", "wrapped", "tokens"])
@pytest.mark.parametrize("seed", range(3))
def test_offsets_cut_the_original_file(format, seed, make_project, open_session, say, tmp_path):
    rng = random.Random(seed)
    words = ["Amina", "O\u0323\u0300yo\u0323\u0301", "😀", "ጎንደር", "𞤀𞤣", "leo.", "ئۈرۈمچى", "Dodoma"]
    gaps = [" ", " ", " ", "  ", "\t", "\r\n", "\n", "\r", "\r\n\r\n  ", "\u00a0 "]
    original = "".join(rng.choice(words) + rng.choice(gaps) for _ in range(150))
    (tmp_path / "in.txt").write_bytes(original.encode("utf-8-sig"))
    session = open_session(folder := make_project(tmp_path / "in.txt", format=format))
    pool = session.project.store.ranked(Role.POOL)
    for id, length in pool.items():
        say(session, id, length - 1, "B-PER" + " I-PER" * (length > 1), start=max(length - 2, 0))
    xlal.export(folder, tmp_path / "out.jsonl")
    xlal.tag(tmp_path / "in.txt", folder, tmp_path / "tagged.jsonl", format=format)
    for name in ("out.jsonl", "tagged.jsonl"):
        spans = [(record, span) for record in records(tmp_path / name) for span in record["spans"]]
        assert len(spans) >= len(pool) / 2
        for record, span in spans:
            cut = original[span["original_start"] : span["original_end"]]
            assert cut.split() == record["text"][span["start"] : span["end"]].split()
            assert cut == cut.strip()


def test_tagging_cuts_text_as_the_project_does(make_project, tmp_path):
    folder = make_project("ዶ/ር አበበ ደረሱ።\n", language="amh")
    (tmp_path / "new.txt").write_text("ወ/ሮ አልማዝ መጡ።\n", "utf-8")
    assert xlal.tag(tmp_path / "new.txt", folder).sentences[0].words[0] == "ወ/ሮ"


def test_a_name_list_counts_each_kind_and_stays_text(make_project, open_session, say, tmp_path):
    session = open_session(
        make_project("Yuko =SUM(A1) leo\nHapa =SUM(A1) tena\nPale Dodoma jana\n", format="tokens")
    )
    session.spread(None, say(session, 0, 1, "B-ORG"), [(1, 1)])
    say(session, 2, 1, "B-LOC")
    xlal.export(session.project.folder, tmp_path / "names.csv", names=True)
    assert list(csv.reader((tmp_path / "names.csv").read_text("utf-8-sig").splitlines())) == [
        ["name", "type", "answered", "propagated"],
        ["'=SUM(A1)", "ORG", "1", "1"],
        ["Dodoma", "LOC", "1", "0"],
    ]


def test_held_out_text_is_exported_apart(session, folder, answer_from_gold, tmp_path):
    answer_from_gold(session, 3, held=True)
    pool, test = (xlal.export(folder, tmp_path / f"{held}.conll", held_out=held) for held in (False, True))
    assert len(test.full_tags()) == 3
    assert len(pool.without(test.sentences)) == len(pool)


def test_an_export_overwrites_neither_the_project_nor_its_text(small):
    folder = small.project.folder
    for target in (
        folder / "guidelines.txt",
        folder / "source/config.json",
        folder / "model",
        folder.parent / "text.txt",
    ):
        with pytest.raises(xlal.XlalError, match="own files"):
            xlal.export(folder, target)
    with pytest.raises(xlal.XlalError, match="own files"):
        xlal.tag(folder.parent / "text.txt", folder, folder / "project.sqlite", to="conll")
    assert len(xlal.export(folder, folder / "labels.conll")) == 5


def test_bad_text_has_no_tags_and_a_new_type_is_flagged(small, say, tmp_path, caplog):
    say(small, 0, 2, "O")
    say(small, 1, 0, "B-ORG")
    say(small, 1, 4, "_", bad_text=True)
    with (small.project.folder / "types.toml").open("a") as file:
        file.write("[CLAN]\n")
    xlal.export(small.project.folder, tmp_path / "out.jsonl")
    first, bad, *_ = records(tmp_path / "out.jsonl")
    assert (first["unchecked"], any(bad["tags"]), "CLAN" in caplog.text) == (["CLAN"], False, True)
