import json
from dataclasses import asdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2

from xlal.errors import XlalError
from xlal.evaluation.scores import Scores, TypeScores, score

TAG = st.sampled_from(["O", "B-PER", "I-PER", "B-work-of-art", "I-work-of-art"])


@settings(deadline=None, max_examples=60)
@given(st.lists(st.lists(st.tuples(TAG, TAG), min_size=1, max_size=6), max_size=5))
def test_scores_are_those_of_seqevals_strict_report(pairs):
    gold = [["B-PER"]] + [[tag for tag, _ in sentence] for sentence in pairs]
    predicted = [["O"]] + [[tag for _, tag in sentence] for sentence in pairs]
    report = classification_report(
        gold, predicted, mode="strict", scheme=IOB2, output_dict=True, zero_division=0
    )
    scores = score(gold, predicted)
    rows = {**scores.types, "micro avg": scores}
    assert rows.keys() == report.keys() - {"macro avg", "weighted avg"}
    for name, row in rows.items():
        expected = [100 * report[name][key] for key in ("precision", "recall", "f1-score")]
        assert [row.precision, row.recall, row.f1] == pytest.approx(expected)
        assert row.support == report[name]["support"]


def test_an_inside_tag_that_continues_nothing_is_no_entity():
    assert score([["B-PER", "I-PER"]], [["I-PER", "I-PER"]]).f1 == 0


def test_odd_type_names_survive():
    names = ["-X", "X", "X-", "-", "_", "O", "micro avg", "B-PER", "[a]", "ìlú", "شخص"]
    tags = [(f"B-{name}", f"I-{name}") for name in names]
    assert score(tags, tags).types == dict.fromkeys(names, TypeScores(100, 100, 100, 1))
    assert score([["B-X"]], [["B-X-"]]).f1 == 0


@pytest.mark.parametrize("tag", ["PER", "ORG", "S-PER", ""])
def test_a_tag_outside_iob2_is_refused(tag):
    with pytest.raises(XlalError, match="not an IOB2 tag"):
        score([[tag]], [["O"]])


@pytest.mark.parametrize("tags", [[], [[]], [["O", "O"]]])
def test_no_entities_score_zero(tags):
    assert score(tags, tags) == Scores(0, 0, 0, 0, {})


def test_scores_are_plain_numbers():
    scores = asdict(score([["B-PER", "O"]], [["B-PER", "B-LOC"]]))
    assert json.loads(json.dumps(scores, allow_nan=False)) == scores
    assert [type(value) for value in scores.values()] == [float, float, float, int, dict]


def test_tags_of_different_lengths_are_refused():
    with pytest.raises(XlalError, match="differ in length"):
        score([["O", "O"]], [["O"]])
