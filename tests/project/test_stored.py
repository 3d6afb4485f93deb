"""What a release saved opens, whole, in every later one."""

import sqlite3
from contextlib import closing
from pathlib import Path

import xlal


def test_a_project_of_format_1(tmp_path, open_session):
    with closing(sqlite3.connect(tmp_path / "project.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format1.sql").read_text("utf-8"))
    pool, test = (xlal.export(tmp_path, tmp_path / "out.jsonl", held_out=held) for held in (False, True))
    assert (pool.tags[0][3], pool.tags[4], pool.layers["propagated"][1][2]) == (
        "B-MAHALI",
        ("O", "B-MAHALI"),
        "B-MAHALI",
    )
    assert (pool.details[0]["untyped"], pool.details[0]["notes"], pool.details[3]["bad_text"]) == (
        [[0, 2]],
        ["Nani?"],
        True,
    )
    assert (test.tags, test.sentences[0].origin.offset) == ([("O", "O", "B-MAHALI", "O")], 56)
    states = [entry["state"] for entry in open_session(tmp_path).past()["entries"]]
    assert states == [*["live"] * 5, "corrected", "live"]
