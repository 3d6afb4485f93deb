import numpy as np
import pytest
from scipy.special import softmax

from xlal.model.calibration import HIGHEST, fit_temperature, scaled


def drawn(temperature, count=4000):
    """Marginals that are too sure by this temperature, and true tags."""
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (count, 7))
    return softmax(logits * temperature, axis=1), rng.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("temperature", [0.7, 1.6])
def test_finds_the_temperature(temperature, dtype):
    marginals, gold = drawn(temperature)
    assert fit_temperature(marginals.astype(dtype), gold) == pytest.approx(temperature, rel=0.06)


def test_scaling_undoes_it():
    np.testing.assert_allclose(scaled(drawn(1.6)[0], 1.6), drawn(1)[0])


def test_wrong_examples_never_reverse_the_predictions():
    marginals, _ = drawn(1, 100)
    assert fit_temperature(marginals, marginals.argmin(axis=1)) == pytest.approx(HIGHEST)


def test_too_little_to_tell():
    marginals, gold = drawn(1, 100)
    assert fit_temperature(marginals[:30], gold[:30]) is None
    assert fit_temperature(marginals, gold % 2) is None


def test_absent_tags_and_zeros_print_nothing(capsys):
    marginals, gold = drawn(1.6)
    padded = np.pad(marginals, ((0, 0), (1, 1)))
    assert fit_temperature(padded, gold + 1) == pytest.approx(1.6, rel=0.06)
    assert capsys.readouterr().out == ""
