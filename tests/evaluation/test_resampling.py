import tracemalloc
from itertools import product

import numpy as np
import pytest

from xlal.evaluation.resampling import DRAWS, Difference, compare, intervals


def system(gold, skill, seed):
    random = np.random.default_rng(seed)
    correct = random.binomial(gold, skill)
    return np.column_stack([correct, correct + random.binomial(2, 0.2, len(gold)), gold])


def f1(counts):
    correct, predicted, gold = np.moveaxis(counts.sum(axis=-2), -1, 0)
    return 200 * correct / (predicted + gold)


GOLD = np.random.default_rng(0).integers(4, size=120)
GOOD, POOR = system(GOLD, 0.9, 1), system(GOLD, 0.5, 2)
DRAWN = np.random.default_rng(3).integers(len(GOLD), size=(5000, len(GOLD)))


def test_intervals_match_drawing_sentences_one_by_one():
    expected = np.percentile(f1(POOR[DRAWN]), [2.5, 97.5])
    assert intervals(POOR).f1 == pytest.approx(expected, abs=0.5)


def test_the_interval_of_a_difference_draws_the_same_sentences_for_both():
    result = compare(GOOD, POOR)
    expected = np.percentile(f1(GOOD[DRAWN]) - f1(POOR[DRAWN]), [2.5, 97.5])
    assert result.difference == pytest.approx(f1(GOOD) - f1(POOR))
    assert result.interval == pytest.approx(expected, abs=0.5)
    assert result.p_value == 1 / (DRAWS + 1)


@pytest.mark.parametrize("start", [0, 10, 20])
def test_the_p_value_matches_trying_every_trade(start):
    first, second = GOOD[start : start + 10], POOR[start : start + 10]
    trades = np.array(list(product([False, True], repeat=10)))[..., None]
    leads = abs(f1(np.where(trades, second, first)) - f1(np.where(trades, first, second)))
    exact = np.mean(leads >= leads[0] - 1e-9)
    assert compare(first, second).p_value == pytest.approx(exact, abs=0.015)
    assert compare(second, first).p_value == pytest.approx(exact, abs=0.015)


def test_a_system_does_not_differ_from_itself():
    assert compare(POOR, POOR) == Difference(0, (0, 0), 1)


def test_one_sentence_proves_nothing():
    assert compare(np.array([[1, 1, 1]]), np.array([[0, 0, 1]])).p_value == 1


def test_the_seed_fixes_the_draws():
    assert intervals(POOR, seed=1) == intervals(POOR, seed=1) != intervals(POOR, seed=2)


def test_memory_does_not_grow_with_draws_times_sentences():
    counts = np.tile(POOR, (200, 1))
    tracemalloc.start()
    intervals(counts)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6
