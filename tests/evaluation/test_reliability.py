import json
from dataclasses import asdict

import numpy as np
import pytest

from xlal.evaluation.reliability import Bin, reliability


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_ece_is_the_mean_gap_in_the_bins(dtype):
    random = np.random.default_rng(0)
    probabilities = random.dirichlet([0.3] * 5, 500).astype(dtype)
    result = reliability(probabilities, random.integers(5, size=500), probabilities)
    filled = [bin for bin in result.bins if bin.count]
    words = sum(bin.count for bin in filled)
    assert len(result.bins) == 10
    assert words == (probabilities[:, 0] < 0.9).sum()
    assert result.ece == pytest.approx(sum(b.count * abs(b.accuracy - b.confidence) for b in filled) / words)
    assert json.loads(json.dumps(asdict(result), allow_nan=False))["ece"] == result.ece


def test_uncalibrated_probabilities_pick_the_words():
    before = np.array([[0.95, 0.05, 0], [0.2, 0.8, 0]])
    after = np.array([[0.85, 0.15, 0], [0.25, 0.75, 0]])
    result = reliability(after, np.array([0, 1]), before)
    assert result.ece == pytest.approx(0.25)
    assert [bin for bin in result.bins if bin.count] == [result.bins[7]] == [Bin(0.75, 1, 1)]


@pytest.mark.parametrize(("gold", "ece"), [([2, 2], 0.25), ([2, 0], 0.25), ([0, 1], 0.75), ([-1, -1], 0.75)])
def test_gold_may_hold_few_tags_or_one_that_the_model_lacks(gold, ece):
    probabilities = np.array([[0.15, 0.1, 0.75]] * 2)
    assert reliability(probabilities, np.array(gold), probabilities).ece == pytest.approx(ece)


def test_certainty_falls_in_the_last_bin():
    probabilities = np.array([[0, 1], [0, 1 + 1e-6]])
    assert reliability(probabilities, np.array([1, 1]), probabilities).bins[-1] == Bin(1, 1, 2)


@pytest.mark.parametrize("words", [0, 3])
def test_there_is_no_ece_when_no_word_qualifies(words):
    probabilities = np.tile([0.99, 0.01], (words, 1))
    result = reliability(probabilities, np.zeros(words, int), probabilities)
    assert result.ece is None
    assert result.bins == (Bin(None, None, 0),) * 10
