import json
import shutil
import sqlite3
from pathlib import Path

import numpy as np
import pytest

import xlal
from xlal import XlalError
from xlal.project import intake
from xlal.project.folder import Project
from xlal.project.store import Role
from xlal.text.junk import junk_kind


def sentences(folder, role=Role.POOL):
    with Project.open(folder) as project:
        return [entry.sentence for entry in project.store.entries(sorted(project.store.ranked(role)))]


def story(number, lines=6):
    return "".join(f"Habari ya {number} ina mstari wa {line} hapa.\n" for line in range(lines))


def test_a_folder_is_read_whole_and_what_is_left_out_is_reported(run, tiny_source, tmp_path):
    (tmp_path / "text/deep").mkdir(parents=True)
    (tmp_path / "text/a.txt").write_text(
        "Amina alifika leo.\n<div class='x'></div>\n12 / 34\nAMINA alifika  leo.\n"
    )
    (tmp_path / "text/deep/b.TXT").write_text("Juma anaishi ⵜⴰⵎⴰⵣⵉⵖⵜ sasa.\n", "utf-8")
    (tmp_path / "text/empty.txt").touch()
    (tmp_path / "text/logo.png").write_bytes(b"\x89PNG\0")
    (tmp_path / "text/.DS_Store").write_bytes(b"\0")
    (tmp_path / "c.txt").write_text("Mvua inanyesha sana.\n")
    arguments = [
        "--text",
        tmp_path / "text",
        tmp_path / "c.txt",
        "--types",
        "per,",
        "Clan",
        "--source",
        tiny_source,
    ]
    report = run("init", tmp_path / "p", *arguments)
    assert [each.words[0] for each in sentences(tmp_path / "p")] == ["Amina", "Juma", "Mvua"]
    for fact in (
        "Duplicate sentences dropped: 1",
        "Junk lines dropped: 2",
        "a.txt:2",
        "logo.png",
        "empty.txt",
        "ⵣ",
    ):
        assert fact in report
    assert ".DS_Store" not in report
    assert xlal.status(tmp_path / "p")["types"] == ["PER", "Clan"]
    assert "is a project already" in run("init", tmp_path / "p", *arguments, status=1)


def test_a_preview_shows_the_cuts_and_makes_nothing(run, tmp_path):
    (tmp_path / "a.txt").write_text("Owek. Juma yuko e-Goli ꘎ Ni kweli\n", "utf-8")
    start = ["init", tmp_path / "p", "--text", tmp_path / "a.txt", "--types", "PER", "--preview"]
    assert "a.txt:1: Owek | .\n" in run(*start)
    shown = run(*start, "--abbreviations", "owek.", "--joiners", "-", "--stops", "꘎")
    assert "a.txt:1: Owek. | Juma | yuko | e-Goli | ꘎\n" in shown
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Ọ̀yọ́ ni.", None),
        ("ភ្នំពេញ។", None),
        ("Tarehe 12 Januari 2020", None),
        ("Soma <b>hapa</b> habari zote za leo kutoka Dodoma", None),
        ("* * * 12", "few or no letters"),
        ("https://a.ke/habari/leo", "few or no letters"),
        ("body { margin: 0; color: red }", "markup or code"),
        ("Ọ̀yọ́ ni ìlú".encode().decode("cp1252", "replace"), "broken characters"),
    ],
)
def test_junk(text, kind):
    assert junk_kind(text) == kind


@pytest.mark.parametrize("layout", ["files", "records", "docstart", "gaps"])
def test_whole_documents_are_held_out(make_project, tmp_path, layout):
    stories = [story(number) for number in range(20)]
    columns = (
        "-DOCSTART- O\n\n" + "".join(f"{w} O\n" + "\n" * w.endswith(".") for w in s.split()) for s in stories
    )
    files = {
        "files": {f"{number}.txt": text for number, text in enumerate(stories)},
        "records": {"a.jsonl": "".join(json.dumps({"text": text}) + "\n" for text in stories)},
        "docstart": {"a.conll": "".join(columns)},
        "gaps": {"a.txt": "\n".join(stories)},
    }[layout]
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    folder = make_project(tmp_path, held_out=0.2)
    pool, held = ({each.words[2] for each in sentences(folder, role)} for role in (Role.POOL, Role.HELD_OUT))
    assert (len(pool), len(held), pool & held) == (16, 4, set())


def test_one_long_text_is_held_out_by_random_sentences(make_project):
    held = [
        int(each.words[6]) for each in sentences(make_project(story(1, 400), held_out=0.1), Role.HELD_OUT)
    ]
    assert len(held) == 40
    assert np.histogram(held, 4, (0, 400))[0].min() >= 4


def test_labels_join_their_sentences_and_are_never_held_out(make_project, tmp_path, caplog):
    rows = [
        f"Habari O\nya O\n1 O\nina O\nmstari O\nwa O\n{line} B-Person\nhapa B-MISC\n. _\n\n"
        for line in range(8)
    ]
    recut = "Habari O\nya O\n1 O\nina O\nmstari O\nwa O\n8 B-Person\nhapa. O\n"
    (tmp_path / "old.conll").write_text("".join(rows) + recut)
    folder = make_project(story(1, 12), labels=tmp_path / "old.conll", held_out=0.5)
    assert [int(each.words[6]) > 8 for each in sentences(folder, Role.HELD_OUT)] == [True, True]
    exported = xlal.export(folder, tmp_path / "out.jsonl")
    assert exported.tags[0][5:] == ("O", "B-PER", "O", None)
    assert exported.sentences[0].text == "Habari ya 1 ina mstari wa 0 hapa."
    assert "MISC not in --types" in caplog.text
    assert (xlal.status(folder)["imported_words"], xlal.status(folder)["answers"]) == (72, 0)


def test_tags_in_the_text_are_not_taken_for_answers(make_project, sample, caplog, tmp_path):
    folder = make_project(sample / "swa-pool.conll")
    assert "give it as --labels" in caplog.text
    assert not any(map(any, xlal.export(folder, tmp_path / "out.conll").tags))
    assert b"B-PER" not in (folder / "project.sqlite").read_bytes()


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"types": "PER,O"}, "cannot name a type"),
        ({"types": ""}, "give from 1 to"),
        ({"types": "Clan,CLAN"}, "there twice"),
        ({"language": "Luganda language"}, "not a language code"),
        ({"held_out": 10}, "from 0 to 0.5"),
        ({"text": "junk.txt"}, "no sentences to ask about"),
        ({"text": "nowhere.txt"}, "cannot be read"),
        ({"text": []}, "Give the text"),
        ({"labels": "a.txt"}, "has no tags"),
        ({"source": "./nothing"}, "no such folder"),
    ],
)
def test_mistakes_are_explained_and_leave_nothing(options, problem, tiny_source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("Amina alifika leo.\n")
    Path("junk.txt").write_text("12 34 56 .\n")
    with pytest.raises(XlalError, match=problem):
        xlal.init("p", **{"text": "a.txt", "types": "PER", "source": tiny_source} | options)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "junk.txt"]


def test_too_much_text_is_refused_unread(tmp_path):
    for name in "ab":
        with (tmp_path / f"{name}.txt").open("wb") as file:
            file.truncate(intake.MOST_BYTES // 2 + 1)
    with pytest.raises(XlalError, match="over the limit of 100 MB"):
        xlal.init(tmp_path / "p", text=tmp_path, types="PER")


def test_a_project_works_when_moved_without_its_cache_text_or_source(
    tiny_source, tmp_path, say, open_session, replan
):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/a.txt").write_text(story(1))
    source = shutil.copytree(tiny_source, tmp_path / "in/source")
    xlal.init(tmp_path / "p", text=tmp_path / "in/a.txt", types="PER", source=source, held_out=0)
    session = open_session(tmp_path / "p")
    say(session, 0, 0, "B-PER")
    before = replan(session)
    session.project.store.close()
    shutil.rmtree(tmp_path / "in")
    shutil.rmtree(tmp_path / "p/cache")
    assert replan(open_session((tmp_path / "p").rename(tmp_path / "moved"))) == before


def test_a_newer_or_damaged_store_is_refused_and_left_alone(folder):
    with sqlite3.connect(store := folder / "project.sqlite") as database:
        database.execute("PRAGMA user_version=99")
    database.close()
    with pytest.raises(XlalError, match="newer xlal"):
        xlal.status(folder)
    for content in (b"", b"not a database" * 100):
        store.write_bytes(content)
        with pytest.raises(XlalError, match="damaged"):
            xlal.status(folder)
        assert store.read_bytes() == content
    with pytest.raises(XlalError, match="not a project"):
        xlal.status(folder.parent)


@pytest.mark.parametrize(("old", "new"), [(b'{"types"', b'{"typos"'), (b'{"language"', b'{"language,')])
def test_damage_inside_a_row_of_the_store_is_a_message(folder, old, new):
    path = folder / "project.sqlite"
    path.write_bytes(path.read_bytes().replace(old, new))
    with pytest.raises(XlalError, match=r"project\.sqlite is damaged.*Restore"):
        xlal.status(folder)


def test_what_a_killed_init_left_is_cleared(tiny_source, held_out, tmp_path):
    (tmp_path / ".p[1].0123abcd.part/source").mkdir(parents=True)
    xlal.init(tmp_path / "p[1]", text=xlal.Corpus(held_out.sentences), types="PER", source=tiny_source)
    assert [path.name for path in tmp_path.iterdir()] == ["p[1]"]


def test_text_that_was_labelled_by_the_paragraph_is_not_held_out(make_project, pool, tmp_path):
    lines = [" ".join(sentence.words) for sentence in pool.sentences[:100]]
    records = [
        {"text": " ".join(lines[start : start + 5]), "spans": [[0, 1, "PER"]]} for start in range(0, 80, 5)
    ]
    (tmp_path / "old.jsonl").write_text("\n".join(map(json.dumps, records)))
    folder = make_project("\n".join(lines), labels=tmp_path / "old.jsonl", held_out=0.5, format="tokens")
    held = [lines.index(sentence.text) for sentence in sentences(folder, Role.HELD_OUT)]
    assert min(held) >= 80
    assert 7 <= len(held) <= 13


def test_the_project_may_be_named_last(run, tmp_path):
    (tmp_path / "a.txt").write_text("Amina alifika leo.\n")
    assert "Amina" in run("init", "--preview", "--text", tmp_path / "a.txt", "--types", "PER", tmp_path / "p")


def test_every_file_that_cannot_be_read_is_named_at_once(tmp_path):
    (tmp_path / "a.txt").write_bytes("Café ya Juma.".encode("cp1252"))
    (tmp_path / "b.txt").write_text("Côte d’Ivoire ni nchi.", "utf-8")
    (tmp_path / "meta.json").write_text('{"url": "x"}')
    with pytest.raises(XlalError, match=r"(?s)a.txt:1: .* UTF-8.*meta.json:1.*2 cannot be read.*every file"):
        xlal.init(tmp_path / "p", text=tmp_path, types="PER", preview=True)
