import sys
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from xlal import Question, XlalError
from xlal.query import selection
from xlal.query.strategies import importable_name, strategy_of


def ask(given, beliefs, *modifiers, seed=0):
    questions = strategy_of(given, *modifiers)(beliefs, np.random.default_rng(seed))
    return [question.words(beliefs.pool).start for question in questions]


def test_ranking_in_stages_is_a_sort(monkeypatch):
    monkeypatch.setattr(selection, "SORTED_AT_FIRST", 3)
    scores = np.random.default_rng(0).integers(60, size=300).astype(float)
    order = list(selection.ranked(scores, np.random.default_rng(0)))
    assert sorted(order) == list(range(300))
    assert scores[order].tolist() == sorted(scores, reverse=True)


def test_weighted_selection_draws_in_proportion(random_beliefs):
    beliefs = random_beliefs(0, (3,))
    orders = Counter(tuple(ask(lambda _: [1, 2, 5], beliefs, "weighted", seed=seed)) for seed in range(2000))
    assert orders[2, 1, 0] / 2000 == pytest.approx(5 / 8 * 2 / 3, abs=0.03)
    assert orders[0, 2, 1] / 2000 == pytest.approx(1 / 8 * 5 / 7, abs=0.02)


def test_weights_keep_their_sense_on_negative_scores(random_beliefs):
    beliefs = random_beliefs(0, (9, 1, 2))
    assert ask(lambda _: [-1, -1, -9], beliefs, "cost") == [9, 0, 10]


def test_a_stream_spends_its_allowance_on_the_best_and_never_looks_ahead(random_beliefs):
    beliefs = replace(random_beliefs(0, [10] * 2000), allowance=0.05, passed=500)
    scores = np.random.default_rng(0).random(2000)
    asked = np.array(ask(lambda _: scores, beliefs, "stream"))
    assert asked.tolist() == sorted(asked[asked >= 500])
    assert 10 * len(asked) == pytest.approx(0.05 * 19_500, rel=0.15)
    assert np.median(scores[asked // 10]) > 0.96
    changed = np.array(ask(lambda _: np.r_[scores[:1000], 9 * scores[1000:]], beliefs, "stream"))
    assert changed[changed < 10_000].tolist() == asked[asked < 10_000].tolist()


def last_first(beliefs, power=1):
    return np.arange(beliefs.pool.size) ** power


def test_a_function_by_itself_or_by_name(random_beliefs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))
    (tmp_path / "Mine.py").write_text("def Last(beliefs):\n    return range(beliefs.pool.size)\n")
    beliefs = random_beliefs(0, (3,))
    for given in (
        last_first,
        partial(last_first, power=2),
        "Mine:Last",
        f"{tmp_path / 'Mine.py'}:Last + TOP",
    ):
        assert ask(given, beliefs) == [2, 1, 0]
    assert ask(importable_name(last_first), beliefs) == [2, 1, 0]
    assert ask(lambda beliefs, rng: [Question(0, 1, 3)], beliefs) == [1]
    with pytest.raises(XlalError, match="top level of a file"):
        importable_name(lambda beliefs: 0)


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ("sentence-sc", "Did you mean sentence-s"),
        ("types+dense", "not a modifier"),
        ("types+top+stream", "only one of"),
        ("badge+density", "has no score"),
        ("nowhere:f", "cannot be imported"),
        ("math:nothing", "has no function"),
        ("math:pi", "must be a function"),
        (lambda beliefs: [1, 2], "each of the 14 words or 5 sentences"),
        (lambda beliefs: np.full(5, np.nan), "finite"),
        (lambda beliefs, rng: [Question(1, 0, 2)], "not a Question about"),
        (lambda beliefs, rng: [3], "not a Question about"),
    ],
)
def test_mistakes_in_a_strategy_are_named(random_beliefs, given, problem):
    with pytest.raises(XlalError, match=problem):
        ask(given, random_beliefs(0))


def test_variants_of_one_function_are_told_apart():
    def made(power):
        return lambda beliefs: last_first(beliefs, power)

    for variant in (made, lambda power: partial(last_first, power=power)):
        one, again, two = (strategy_of(variant(power)).code for power in (1, 1, 2))
        assert one == again != two
