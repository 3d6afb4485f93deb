from itertools import permutations

import numpy as np
import pytest

from xlal.evaluation.sampling import Sample, draw

COUNTS = np.array([[1, 2, 1], [0, 0, 0], [3, 3, 4], [0, 1, 2], [2, 2, 2]])


@pytest.mark.parametrize("expected", [None, np.random.default_rng(0).random((5, 3))])
@pytest.mark.parametrize("drawn", [1, 3, 5])
def test_estimates_are_unbiased_over_every_possible_draw(expected, drawn):
    mean = np.zeros(3)
    for order in map(list, permutations(range(5), drawn)):
        chance, odds = 1.0, []
        for turn, place in enumerate(order):
            # They change with what has been drawn, as they do when the model learns meanwhile.
            chances = np.roll([1.0, 0.2, 3, 2, 5], sum(order[:turn]))
            left = np.delete(chances, order[:turn])
            chance *= chances[place] / left.sum()
            odds.append(chances[place] / left.mean())
        mean += chance * Sample(5, order, odds).levelled(COUNTS[order], expected).mean(axis=0)
    np.testing.assert_allclose(mean, COUNTS.mean(axis=0))


def test_with_everything_labelled_the_counts_stand_as_they_are():
    levelled = Sample(5, range(5), [3, 0.2, 1, 2, 1]).levelled(
        COUNTS, np.random.default_rng(0).random((5, 3))
    )
    np.testing.assert_allclose(levelled, COUNTS, atol=1e-12)


def test_a_draw_follows_the_chances_and_gives_its_odds():
    rng = np.random.default_rng(0)
    draws = [draw(np.array([1.0, 3.0]), rng) for _ in range(1000)]
    assert set(draws) == {(0, 0.5), (1, 1.5)}
    assert draws.count((1, 1.5)) == pytest.approx(750, abs=45)
