import random
import sqlite3

import pytest

import xlal
from xlal import XlalError
from xlal.annotation.draft import Draft
from xlal.project import search, views
from xlal.project.cached import Plan, Proposal
from xlal.project.store import Role
from xlal.query.beliefs import Question


def test_an_answer_is_on_disk_with_who_when_and_how_long(small, say):
    say(small, 0, 1, "B-PER I-PER", start=0, seconds=3.5, note=" a note ")
    database = sqlite3.connect(small.project.folder / "project.sqlite")
    who, at, seconds, body = database.execute(
        "SELECT who, at, seconds, body FROM log WHERE kind = 'answer'"
    ).fetchone()
    assert (who, at[:2], at[-1], seconds) == ("ada", "20", "Z", 3.5)
    assert '"tags":["B-PER","I-PER"]' in body
    for change in ("DELETE FROM log", "UPDATE log SET who = 'x'"):
        with pytest.raises(sqlite3.IntegrityError, match="only grows"):
            database.execute(change)
    database.close()


def test_the_five_answers_stay_apart(small, say, standing):
    say(small, 0, 3, "B-LOC")
    say(small, 0, 2, "O")
    say(small, 0, 0, "B-? I-?")
    say(small, 0, 4, "_")
    say(small, 1, 0, "O", bad_text=True)
    assert [standing(small, sentence) for sentence in (0, 1)] == ["B-? I-? O B-LOC _ _", "_ _ _ _ _ _"]
    assert set(xlal.status(small.project.folder)["verdicts"].values()) == {1}


def test_a_repeat_and_a_second_tab_count_once(small, say, standing, open_session):
    other = open_session(small.project.folder, "juma")
    first = say(small, 0, 3, "B-LOC", id="x", seconds=60)
    assert say(other, 0, 3, "B-LOC", id="x", seconds=60) == first
    say(other, 0, 3, "B-ORG")
    say(other, 0, 3, "_")
    status = xlal.status(small.project.folder)
    assert (small.state()["answers"], status["words"], status["minutes"]) == (1, 1, 1)
    assert standing(small, 0) == "_ _ _ B-ORG _ _"


def test_corrections_undo_and_restore_lose_nothing(small, say, standing):
    first = say(small, 0, 0, "B-PER I-PER O")
    second = say(small, 0, 0, "B-ORG", replaces=first)
    third = say(small, 0, 0, "B-LOC", replaces=second)
    assert standing(small, 0) == "B-LOC _ _ _ _ _"
    assert small.view(Question(0, 0, 1))["replaces"] == third
    small.undo(None, third)
    assert standing(small, 0) == "B-ORG _ _ _ _ _"
    small.undo(None, second)
    assert standing(small, 0) == "B-PER I-PER O _ _ _"
    small.undo(None, second, restore=True)
    assert [entry["state"] for entry in small.past()["entries"]] == ["undone", "live", "corrected"]


@pytest.mark.parametrize("seed", range(5))
def test_undoing_is_as_if_it_had_never_been_said(seed, small, say, standing):
    rng, said = random.Random(seed), {}
    for _ in range(25):
        start, label, length = rng.randrange(4), rng.choice(["PER", "LOC", "?"]), rng.randint(1, 2)
        tags = rng.choice([["O"], [f"B-{label}", f"I-{label}"][:length]])
        said[say(small, 0, start, " ".join(tags))] = start, tags
    for number in rng.sample(list(said), 12):
        small.undo(None, number)
        del said[number]
    expected = ["_"] * 6
    for start, tags in reversed(said.values()):
        if set(expected[start : start + len(tags)]) == {"_"}:
            expected[start : start + len(tags)] = tags
    assert standing(small, 0) == " ".join(expected)


def test_other_occurrences_are_previewed_kept_apart_and_undone_at_once(small, say, standing):
    say(small, 1, 3, "B-ORG I-ORG I-ORG I-ORG", start=0)
    number = say(small, 0, 3, "B-LOC")
    assert [each["sentence"] for each in small.occurrences(number)["occurrences"]] == [2, 3]
    small.spread(None, number, [(2, 2), (3, 2), (1, 3), (4, 0)])
    assert [standing(small, n).count("B-LOC") for n in range(5)] == [1, 0, 1, 1, 0]
    status = xlal.status(small.project.folder)
    assert (status["answers"], status["words"], status["propagated_words"]) == (2, 5, 2)
    small.undo(None, small.state()["last"]["number"])
    assert [standing(small, n).count("B-LOC") for n in range(5)] == [1, 0, 0, 0, 0]


def test_an_occurrence_beside_a_capital_is_doubtful(make_project, open_session, say):
    session = open_session(make_project("Yuko Kenya leo.\nAmefika Kenya jana.\nNi ya Kenya Airways.\n"))
    found = session.occurrences(say(session, 0, 1, "B-LOC"))["occurrences"]
    assert [each["doubtful"] for each in found] == [False, True]


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("oyo", ["Ọ̀yọ́", "e-Oyo"]),
        ("ilu  OYO", ["ìlú Ọ̀yọ́"]),
        ("ilu", ["ìlú"]),
        ("niilu", []),
        ("กรุงเทพมหานครเป็น", ["กรุงเทพมหานครเป็น"]),
        ("%", []),
        ("'; DROP TABLE log; --", []),
        (" ", []),
    ],
)
def test_search_ignores_case_marks_and_affixes(typed, found, make_project, open_session):
    session = open_session(
        make_project("Ó wà ní ìlú Ọ̀yọ́.\nUse e-Oyo manje.\nกรุงเทพมหานครเป็นเมืองหลวง\n", joiners="-")
    )
    assert [each["text"] for each in session.search(typed)["results"]] == found


def test_occurrences_agree_with_a_plain_scan(session):
    store = session.project.store
    pool = store.entries(sorted(store.ranked(Role.POOL)))
    for words in (entry.sentence.words[1:length] for entry in pool[:15] for length in (2, 3)):
        expected = [
            Question(entry.id, start, start + len(words))
            for entry in pool
            for start in range(len(entry.sentence))
            if entry.sentence.words[start : start + len(words)] == words
        ]
        assert list(search.occurrences(search.containing(store, words), words)) == expected


def test_context_stays_within_the_document(make_project, open_session, tmp_path):
    (tmp_path / "a.txt").write_text("Moja hii. Mbili hii.\nTatu hii.\n")
    (tmp_path / "b.txt").write_text("Nne hii.\n")
    project = open_session(make_project(tmp_path)).project
    assert views.context_view(project, 2, 1) == {"before": ["Mbili hii."], "after": []}


@pytest.mark.parametrize(
    ("question", "tags", "problem"),
    [
        ((9, 0, 1), ["O"], "no sentence 9"),
        ((0, 6, 7), [None] * 6, "has words 0 to 5"),
        ((0, 0, 1), ["O"], "Give 6 tags"),
        ((0, 0, 1), ["B-CLAN", *[None] * 5], "not a tag here"),
        ((0, 0, 1), [None, "I-PER", *[None] * 4], "continues nothing"),
        ((0, 0, 1), ["", *[None] * 5], "not a tag here"),
    ],
)
def test_an_impossible_answer_is_refused_and_not_stored(small, question, tags, problem):
    with pytest.raises(XlalError, match=problem):
        small.answer(None, Question(*question), tags)
    small.project.sync()
    assert not small.history.actions


def test_a_correction_replaces_what_both_tabs_said(small, say, standing):
    say(small, 0, 3, "O B-LOC", start=2)
    say(small, 0, 3, "_")
    view = small.view(Question(0, 3, 4))
    assert (view["tags"][2:4], xlal.status(small.project.folder)["verdicts"]["name"]) == (["O", "B-LOC"], 1)
    say(small, 0, 3, "_", replaces=view["replaces"])
    assert standing(small, 0) == "_ _ _ _ _ _"


def test_propagated_labels_fall_with_a_wrong_source_but_not_with_a_new_note(small, say, standing):
    small.spread(None, first := say(small, 0, 3, "B-PER"), [(2, 2)])
    second = say(small, 0, 3, "B-PER", replaces=first, note="Sure?")
    assert standing(small, 2) == "_ _ B-PER _ _ _"
    third = say(small, 0, 3, "B-LOC", replaces=second)
    assert standing(small, 2) == "_ _ _ _ _ _"
    assert len(small.occurrences(third)["occurrences"]) == 3


def test_undo_is_of_the_last_answer_in_either_mode(session, answer_from_gold):
    answer_from_gold(session, 1, held=True)
    answer_from_gold(session, 1)
    assert session.state(held=True)["last"]["number"] == session.history.through


def stretch(session, sentence, start, tags, **options):
    tags = tags.split()
    whole = [
        *[None] * start,
        *tags,
        *[None] * (len(session.project.store.entry(sentence).sentence) - start - len(tags)),
    ]
    session.answer(None, Question(sentence, start, start + len(tags)), whole, **options)
    return session.history.through


def test_a_reopened_stretch_shows_what_has_overruled_it(small, say):
    stretch(small, 4, 3, "O O O")
    say(small, 4, 5, "B-PER")
    draft = Draft(small.view(Question(4, 3, 6)))
    assert draft.accept()
    assert (draft.tags[3:6], draft.question["known"][5]) == (["O", "O", None], "B-PER")


def test_undoing_a_stretch_keeps_its_corrections_apart_from_the_guesses(small):
    proposal = Proposal(question=Question(3, 0, 5), guess_start=0, guess=("B-PER", "O", "B-LOC", "O", "O"))
    Plan(through=1, proposals=[proposal], final=True).write(small.project)
    small.state()
    small.undo(None, stretch(small, 3, 0, "O O B-LOC O B-LOC"))
    assert small.state()["question"]["tags"] == ["O", None, None, None, "B-LOC", None]


def test_copies_of_a_name_outlive_a_correction_elsewhere_in_its_stretch(small, standing):
    number = stretch(small, 0, 0, "O O O B-LOC")
    small.spread(None, number, [(2, 2)])
    stretch(small, 0, 0, "B-PER I-PER O B-LOC", replaces=number)
    assert standing(small, 2) == "_ _ B-LOC _ _ _"


def test_a_broken_name_list_is_shown_until_it_is_mended(session, folder):
    (folder / "names").mkdir()
    (folder / "names/places.txt").write_bytes("Dodoma\tLOC\nYaoundé\tLOC\n".encode("cp1252"))
    assert "places.txt" in session.state()["problem"]
    (folder / "names/places.txt").write_bytes("Dodoma\tLOC\nYaoundé\tLOC\n".encode())
    assert session.state()["problem"] is None
