import pytest

from xlal.evaluation.excerpts import CONTEXT_WORDS, excerpt
from xlal.evaluation.results import Question


@pytest.mark.parametrize(("guess", "confirmed"), [("I-LOC", True), ("B-LOC", False)])
def test_an_answer_may_reach_past_the_asked_word(guess, confirmed):
    words = ("Alifika", "Dar", "es", "Salaam", "jana")
    shown = excerpt(Question(words, 2, 3, (guess,), 1, ("B-LOC", "I-LOC", "I-LOC")))
    assert [role for role, _ in shown.pieces] == ["context", "revealed", "asked", "revealed", "context"]
    assert shown.guess == [("LOC", "… es" if confirmed else "es")]
    assert shown.answer == [("LOC", "Dar es Salaam")]
    assert shown.confirmed is confirmed


def test_a_long_sentence_is_cut_around_the_asked_word():
    shown = excerpt(Question(("na",) * 4000, 2000, 2001, ("O",), 2000, ("O",)))
    assert " ".join(text for _, text in shown.pieces) == f"… {'na ' * (2 * CONTEXT_WORDS + 1)}…"


@pytest.mark.parametrize(
    ("text", "direction"), [("BBC وصل الوفد", "rtl"), ("ߒߞߏ 1949", "rtl"), ("سلام means peace", "ltr")]
)
def test_most_letters_decide_the_direction(text, direction):
    assert excerpt(Question(tuple(text.split()), 0, 1, ("O",), 0, ("O",))).direction == direction
