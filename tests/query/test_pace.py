from dataclasses import astuple

import numpy as np
import pytest

from xlal.query.costs import MODELLED, Cost, Prices
from xlal.query.pace import FEWEST, fitted_prices


def timings(prices, count, seed=0):
    rng = np.random.default_rng(seed)
    costs = [
        Cost(1, words := int(rng.integers(1, 12)), int(rng.integers(min(words, 3) + 1))) for _ in range(count)
    ]
    return [(cost, prices.seconds(cost) * rng.lognormal(0, 0.25)) for cost in costs]


@pytest.mark.parametrize("prices", [MODELLED, Prices(6, 0.3, 1.5), Prices(1.5, 1.2, 5)])
def test_prices_are_found_through_noise_and_interruptions(prices):
    found = timings(prices, 300)
    found[::15] = [(cost, seconds + 60) for cost, seconds in found[::15]]
    np.testing.assert_allclose(astuple(fitted_prices(found)), astuple(prices), rtol=0.3)


def test_too_few_timings_or_a_scripts_leave_the_modelled_prices():
    assert fitted_prices(timings(Prices(9, 9, 9), FEWEST - 1)) == MODELLED
    assert fitted_prices([(Cost(1, 3, 1), 0.0)] * 100) == MODELLED


def test_answers_that_are_all_alike_change_only_the_scale():
    found = fitted_prices([(cost := Cost(1, 1, 0), 2 * MODELLED.seconds(cost))] * 100)
    np.testing.assert_allclose(astuple(found), 2 * np.array(astuple(MODELLED)), rtol=0.01)
