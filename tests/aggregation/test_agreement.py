from itertools import permutations

import numpy as np
import pytest

from xlal.aggregation.agreement import Overlap, agreement, krippendorff_alpha
from xlal.evaluation.scores import score


def tags(text):
    return tuple(None if tag == "_" else tag for tag in text.split())


def test_alpha_on_krippendorffs_example_with_missing_values():
    coders = ["1 2 3 3 2 1 4 1 2 _ _ _", "1 2 3 3 2 2 4 1 2 5 _ 3", "_ 3 3 3 2 3 4 2 2 5 1 _"]
    coders.append("1 2 3 3 2 4 4 1 2 5 1 _")
    assert krippendorff_alpha(zip(*map(tags, coders), strict=True)) == pytest.approx(0.743, abs=5e-4)


def test_alpha_is_one_less_observed_over_expected_disagreement():
    units = np.random.default_rng(0).choice([None, "x", "x", "y", "z"], (40, 3)).tolist()
    pairable = [values for unit in units if len(values := list(filter(None, unit))) > 1]
    values = [value for unit in pairable for value in unit]
    observed = sum(len(unit) * np.mean([a != b for a, b in permutations(unit, 2)]) for unit in pairable)
    expected = np.mean([a != b for a, b in permutations(values, 2)])
    assert krippendorff_alpha(units) == pytest.approx(1 - observed / len(values) / expected)


@pytest.mark.parametrize("units", [[], [("O", None), (None, "B-PER")], [("O", "O")]])
def test_alpha_is_undefined_without_pairs_that_could_differ(units):
    assert krippendorff_alpha(units) is None


def test_on_full_labels_span_f1_is_the_usual_score():
    one, other = tags("B-PER I-PER O B-LOC B-ORG O"), tags("B-PER O O B-LOC B-LOC B-PER")
    assert Overlap.of(one, other).f1 == pytest.approx(score([one], [other]).f1)


@pytest.mark.parametrize(
    ("other", "expected"),
    [("_ _ O B-LOC", Overlap(2, 2, 1)), ("_ O _ _", Overlap(1, 1, 0)), ("B-PER _ _ _", Overlap(1, 2, 1))],
)
def test_only_words_that_both_labelled_count(other, expected):
    assert Overlap.of(tags("B-PER I-PER O B-LOC"), tags(other)) == expected


def test_pairs_are_pooled_over_sentences():
    found = agreement(
        [
            {"b": tags("B-PER O"), "a": tags("B-PER _"), "c": tags("_ O")},
            {"a": tags("B-LOC"), "b": tags("O")},
            {"c": tags("B-LOC")},
        ]
    )
    assert found.pairs == {("a", "b"): Overlap(2, 3, 1), ("b", "c"): Overlap(1, 0, 0)}
    assert (found.f1, found.words, found.pairs["b", "c"].f1) == (pytest.approx(200 / 3), 3, None)
    assert found.alpha == pytest.approx(1 - 2 / (22 / 5))
