import pytest

from xlal.project.advice import advice
from xlal.project.cached import Estimate, HeldOutScores, Point, Scores


def scores(words, stability, names=0, gain=(0, 0, 0)):
    figure = Estimate(value=gain[1], interval=gain[::2])
    figures = dict.fromkeys(("f1", "zero_shot", "gain", "recent_gain"), figure)
    held_out = (
        HeldOutScores(sentences=9, names=names, types=(), gain_per_hour=1, **figures) if names else None
    )
    curve = [Point(words=words, minutes=1, f1=None)]
    return Scores(through=1, curve=curve, held_out=held_out, stability=stability)


@pytest.mark.parametrize(
    ("given", "missing", "expected"),
    [
        (None, [], ("go on", "too early")),
        (scores(50, 100), [], ("go on", "too early")),
        (scores(2000, 99), ["CLAN"], ("go on", "types")),
        (scores(2000, 70), [], ("go on", "stability")),
        (scores(2000, 95), [], ("enough", "stability")),
        (scores(2000, 95, names=20, gain=(2, 6, 9)), [], ("enough", "stability")),
        (scores(2000, 95, names=300, gain=(2, 6, 9)), [], ("go on", "held-out")),
        (scores(2000, 95, names=300, gain=(-1, 0.3, 1.5)), [], ("enough", "held-out")),
        (scores(2000, 70, names=300, gain=(-6, 0.3, 7)), [], ("go on", "stability")),
    ],
)
def test_advice_rests_on_the_best_evidence_that_there_is(given, missing, expected):
    said = advice(given, 2000, missing)
    assert (said["verdict"], said["basis"]) == expected


def test_imported_words_do_not_end_a_session_that_has_just_begun():
    assert advice(scores(5000, 99), 2, [])["basis"] == "too early"
