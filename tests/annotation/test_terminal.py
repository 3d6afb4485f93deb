import itertools
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.formatted_text import fragment_list_to_text
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from xlal.annotation import drawing, terminal
from xlal.annotation.draft import Draft
from xlal.annotation.terminal import Terminal
from xlal.project.store import StoreError
from xlal.query.beliefs import Question


def idle():
    return {"doing": None, "error": None}


def start(session):
    """A terminal, and a function that presses keys a second apart and gives the screen."""
    opened = Terminal(session, idle, itertools.count().__next__)

    def press(*keys):
        for key in keys:
            opened.press(key, key)
        return "\n".join(map(fragment_list_to_text, opened.screen()))

    return press


def test_a_session(planned, said):
    press = start(session := planned())
    assert "[Rais »Amina«] Juma" in press()
    assert "accept the guess: PER" in press()
    assert "Benki Kuu" in press("w")
    press("k", *"a b", "c-m", "s-right", "right", "c-m")
    assert "»Tanzania«" in press("3", "z")
    assert "[x] Mvua ilinyesha »Dodoma«" in press("left", "left", "left", "2", " ", "a")
    assert "{Moshi/LOC}" in press(" ", "c-m", "down", "٣")
    assert "Getting ready" in press("3", "c-n", "b", "U")
    assert list(said(session).values()) == [
        *(
            "_ B-PER I-PER",
            "B-ORG I-ORG I-ORG I-ORG",
            "_ _ B-LOC",
            "_ _ B-LOC _ B-LOC B-LOC",
            "_ _ _ _ _ B-?",
            "",
            "",
        ),
    ]
    press("f", *"KESHOx", "c-h", "c-m", "4")
    assert "Answered before. Is »Ngo«" in press("r", "down", "down", "down", "c-m")
    history = press("1", "r", " ")
    assert "Ngo → PER · undone" in history
    assert "ada · a b" in history
    assert (said(session)[4], said(session)[6]) == ("_ _ _ _ _ B-?", "B-DATE")
    assert "A date or a period" in press("escape", "g")
    assert "answers a minute" in press("c-m", "v")


def test_stretches_are_checked_and_corrected(stretches, said):
    press = start(stretches)
    assert "[{Rais »Amina Juma/PER?}] alifika {Dodoma«/LOC?} jana" in press()
    assert "Rais »{Amina" in press("s-right", "1").replace("{»", "»{")
    assert "saved: Amina Juma → PER; Dodoma → LOC" in press("c-m")
    press("c-m", "0", "down", "u")
    assert said(stretches) == {0: "_ B-PER I-PER O B-LOC", 1: "O O O B-LOC", 3: ""}


def test_held_out_sentences(session, said):
    press = start(session)
    assert "guess" not in press("t")
    press("down", "right", "1", "2", "z", "c-m")
    assert "/PER}" in press("z")
    press("c-m")
    assert said(session)[session.project.held_out[0]].startswith("O B-PER I-PER O")


@pytest.mark.parametrize(
    ("times", "answered"),
    [([1, 1.1], [0]), ([1, 1.5, 1.53, 1.56, 1.59], [0]), ([1, 1.6, 2.2], [0, 1, 2])],
    ids=["double", "held", "quick"],
)
def test_a_double_or_held_key_answers_once(times, answered, planned, said):
    opened = Terminal(session := planned(), idle, iter([0, *times]).__next__)
    for _ in times:
        opened.press("1")
    assert list(said(session)) == answered


def test_an_answer_that_is_not_saved_stays_on_the_screen(planned, said, monkeypatch):
    press = start(session := planned())

    def refuse(*_):
        raise StoreError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(session.project.store, "append", refuse)
        assert "Not saved. The disk is full." in press("right", "1")
    press("1")
    assert said(session) == {0: "B-PER I-PER I-PER"}


def test_a_terminals_own_key_codes(planned, said):
    session = planned()
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text("\x1b[1;2C\x1b[C\rf\x1b[200~Kesho\x1b[201~\r4q")
        keyboard.close()
        # Playwright keeps an event loop running in this thread.
        with ThreadPoolExecutor() as threads:
            threads.submit(copy_context().run, terminal.run, session, idle).result()
    assert said(session) == {0: "_ B-PER I-PER", 6: "B-DATE"}


def test_lines_break_between_words(planned):
    screen = Terminal(planned(questions=[(5, 16, 16, "O")]), idle).screen()[1]
    lines = fragment_list_to_text(drawing.wrapped(screen, 20)).splitlines()
    assert max(map(len, lines)) < 20
    assert " ".join(lines).split() == fragment_list_to_text(screen).split()


def test_a_long_sentence_is_cut_short_only_round_a_word(planned):
    session = planned(" ".join(["neno"] * 100), [(0, 0, 0, "O")])
    drafts = (Draft(session.view(Question(0, 0, stop))) for stop in (1, 100))
    screens = (fragment_list_to_text(drawing.question(draft, None, "")) for draft in drafts)
    assert [screen.partition("\n")[2].count("neno") for screen in screens] == [41, 100]


def test_piped_input_is_refused(run, folder):
    assert "needs a keyboard" in run("annotate", folder, "--terminal", status=1)
