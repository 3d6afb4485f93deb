from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xlal
from xlal import XlalError
from xlal.project import types
from xlal.project.held_out import TestSet as HeldOut
from xlal.project.pupil import Pupil


def edit(session, old, new):
    path = session.project.folder / "types.toml"
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
    return session.state()["problem"]


def add(session, block):
    return edit(session, "\n[PER]", f"\n{block}\n[PER]")


def test_a_renamed_type_keeps_its_answers_and_what_the_source_knows(small, say, standing, open_session):
    say(small, 0, 0, "B-PER I-PER")
    before = Pupil(small.project).task()
    assert edit(small, "\n[PER]", '\n["ÈNÌYÀN"]') is None
    assert edit(small, "without titles", "with none") is None
    say(small, 4, 0, "B-PER")  # From a page that has not heard yet.
    reopened = open_session(small.project.folder)
    assert [standing(reopened, 0), standing(reopened, 4)[:8]] == ["B-ÈNÌYÀN I-ÈNÌYÀN _ _ _ _", "B-ÈNÌYÀN"]
    after = Pupil(reopened.project).task()
    np.testing.assert_allclose(
        after.pool.source[:, after.tagset.index["B-ÈNÌYÀN"]],
        before.pool.source[:, before.tagset.index["B-PER"]],
        rtol=1e-5,
    )


def test_a_type_with_answers_cannot_vanish_but_can_be_merged(small, say, standing):
    say(small, 0, 3, "B-LOC")
    assert 'formerly = ["LOC"]' in edit(small, '[LOC]\nkey = "3"', '[GPE]\nkey = "9"')
    assert "LOC" in small.history.names
    with pytest.raises(XlalError, match="LOC is gone"):
        xlal.status(small.project.folder)
    assert edit(small, "[ORG]", '[ORG]\nformerly = "loc"') is None
    assert standing(small, 0) == "_ _ _ B-ORG _ _"


def test_an_earlier_not_a_name_does_not_rule_out_a_new_type(small, say):
    say(small, 4, 5, "O")
    assert add(small, "[CLAN]") is None
    say(small, 4, 3, "O")
    pupil = Pupil(small.project)
    loop = pupil.loop()
    allowed = loop.evidence.allowed[loop.pool.bounds[pupil.ids[4]] :]
    names = np.array(loop.task.tagset.tags)
    assert (list(names[allowed[3]]), list(names[allowed[5]])) == (["O"], ["O", "B-CLAN", "I-CLAN"])
    assert small.history.types[0].key == "5"


def test_a_new_type_is_scored_once_the_held_out_sentences_are_looked_at_again(session, answer_from_gold):
    first = session.state(held=True)["question"]["sentence"]
    answer_from_gold(session, 2, held=True)
    add(session, "[CLAN]")
    again = session.state(held=True)["question"]
    assert (again["sentence"], None in again["tags"]) == (first, False)
    answer_from_gold(session, 1, held=True)
    assert HeldOut.of(session.project).types == ("DATE", "LOC", "ORG", "PER")
    answer_from_gold(session, 1, held=True)
    assert ("CLAN" in HeldOut.of(session.project).types, len(HeldOut.of(session.project).ids)) == (True, 2)


def test_a_lost_file_is_written_again(small):
    add(small, '["ÌDÍLÉ"]\nkey = "C"\ndefinition = "A \\"clan\\".\\n😀"\nexamples = ["Ngo", 12]')
    before = small.history.types
    (small.project.folder / "types.toml").unlink()
    assert small.state()["problem"] is None
    assert types.read(small.project.folder / "types.toml") == before


def test_a_file_as_notepad_saves_it_reads_the_same(tmp_path):
    (tmp_path / "t.toml").write_bytes('\ufeff\r\n[per]\r\nKey = 1\r\n\r\nExamples = " Amina "\r\n'.encode())
    assert types.read(tmp_path / "t.toml") == [types.EntityType("PER", "1", "", ("Amina",))]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("[PER]\nkey = “1”", "line 2"),
        ('[PER]\nkey = "u"', "not free"),
        ('[PER]\nkey = "12"', "not free"),
        ('[PER]\nkey = "1"\n[LOC]\nkey = "1"', "not free"),
        ('[PER]\ndefinitoin = "x"', "A type takes"),
        ("[PER]\nexamples = [[1]]", "should be written"),
        ('key = "1"', "outside any type"),
        ('["two words"]', "cannot name a type"),
        ("", "give from 1"),
    ],
)
def test_mistakes_name_the_file_and_the_cause(tmp_path, text, problem):
    (tmp_path / "t.toml").write_text(text, "utf-8")
    with pytest.raises(XlalError, match=f"t.toml.*{problem}"):
        types.read(tmp_path / "t.toml")


quick = settings(max_examples=100, derandomize=True, deadline=None, database=None)
texts = st.text(st.characters(codec="utf-8")).map(str.strip)
PIECES = [
    "[PER]",
    "[[LOC]]",
    "[a.b]",
    '["É"]',
    "key",
    "examples",
    "formerly",
    "=",
    '"1"',
    "[]",
    "{}",
    "1",
    "true",
    "\n",
]


@quick
@given(definition=texts, examples=st.lists(texts.filter(bool), max_size=3))
def test_any_type_reads_back(tmp_path_factory, definition, examples):
    written = [types.EntityType("ÌDÍLÉ", "c", definition, tuple(examples))]
    (path := tmp_path_factory.getbasetemp() / "types.toml").write_text(types.as_toml(written), "utf-8")
    assert types.read(path) == written


@quick
@given(lines=st.lists(st.lists(st.sampled_from(PIECES), max_size=3).map(" ".join), max_size=4))
def test_any_file_gives_usable_types_or_a_message(tmp_path_factory, lines):
    (path := tmp_path_factory.getbasetemp() / "types.toml").write_text("\n".join(["[ORG]", *lines]), "utf-8")
    with suppress(XlalError):
        keys = [each.key for each in types.read(path)]
        assert len(keys) == len(set(keys) & set(types.FREE_KEYS)) > 0
