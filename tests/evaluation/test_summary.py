import json
import subprocess
import sys

import pytest
from rich.cells import cell_len

from xlal.errors import XlalError
from xlal.evaluation.reliability import Bin, Reliability
from xlal.evaluation.summary import evaluate
from xlal.text.sentence import Corpus


@pytest.fixture
def gold(corpus):
    return corpus(
        "gold",
        "Amina/B-PER alifika Dar/B-LOC es/I-LOC Salaam/I-LOC",
        "Simba/B-ORG ilishinda Mwanza/B-LOC na Arusha/B-LOC",
        "Anasoma Kiswahili",
    )


@pytest.fixture
def ours(corpus):
    return corpus(
        "ours",
        "Amina/B-PER alifika Dar/B-LOC es Salaam",
        "Simba/B-PER ilishinda Mwanza na Arusha",
        "Anasoma Kiswahili/B-MISC",
    )


def test_json_holds_scores_intervals_and_every_error(gold, ours):
    data = json.loads(json.dumps(evaluate(gold, ours).as_json(), allow_nan=False))
    assert [data["precision"], data["recall"], data["f1"]] == pytest.approx([25, 20, 200 / 9])
    assert data["intervals"]["f1"][0] <= data["f1"] <= data["intervals"]["f1"][1]
    assert data["types"]["PER"].keys() == {"precision", "recall", "f1", "support", "intervals"}
    assert data["ece"] is data["comparison"] is None
    assert data["error_counts"] == {"boundary": 1, "type": 1, "missed": 2, "spurious": 1}
    assert len(data["errors"]) == 5
    assert data["errors"][-1] == {
        "kind": "spurious",
        "place": "gold:14",
        "sentence": 2,
        "gold": {"entities": [], "context": "Anasoma Kiswahili"},
        "predicted": {
            "entities": [{"start": 1, "stop": 2, "type": "MISC"}],
            "context": "Anasoma [MISC Kiswahili]",
        },
    }


def test_text_shows_a_few_errors_of_each_kind(gold, ours):
    text = evaluate(gold, ours).as_text(errors=1)
    assert "Missed errors: 2" in text
    assert "  gold:9\n    gold       Simba ilishinda [LOC Mwanza] na Arusha\n" in text
    assert "[LOC Arusha]" not in text
    assert "[" not in evaluate(gold, ours).as_text(errors=0)


def test_text_says_which_system_predicts_a_type_that_the_gold_lacks(gold, ours):
    assert "ours predicts MISC, which the gold never uses" in evaluate(gold, ours).as_text()
    assert "ours predicts MISC, which the gold never uses" in evaluate(gold, gold, other=ours).as_text()
    assert "never uses" not in evaluate(gold, gold).as_text()


def test_columns_line_up_whatever_the_script(corpus):
    gold = corpus("gold", "a/B-ọ̀rọ̀ b/B-地名地名地名 c/B-PER")
    table = evaluate(gold, gold).as_text().split("\n\n")[0].splitlines()
    assert len(table) == 5
    assert len(set(map(cell_len, table))) == 1


def test_a_comparison_is_the_first_system_less_the_other(gold, ours):
    result = evaluate(gold, ours, other=gold)
    comparison = result.as_json()["comparison"]
    assert (comparison["against"], comparison["scores"]["f1"]) == ("gold", 100)
    assert comparison["difference"] == pytest.approx(result.f1 - 100)
    assert "F1 is 22.2 for ours and 100.0 for gold.\nThe difference is -77.8 (" in result.as_text()


def test_ece_is_reported_when_known(gold, ours):
    result = evaluate(gold, ours, reliability=Reliability(0.25, (Bin(0.75, 0.5, 8),)))
    assert result.as_json()["ece"] == 0.25
    assert "ECE is 0.250" in result.as_text()
    assert "ECE" not in evaluate(gold, ours, reliability=Reliability(None, ())).as_text()


def test_gold_without_entities_scores_zero(corpus):
    gold = corpus("gold", "a b")
    result = evaluate(gold, gold, other=gold)
    assert (result.f1, result.intervals.f1, result.comparison.p_value) == (0, (0, 0), 1)


def test_unusable_input_is_refused(corpus, gold, ours):
    with pytest.raises(XlalError, match="none has no sentences"):
        evaluate(corpus("none"), corpus("none"))
    with pytest.raises(XlalError, match="raw has no tags"):
        evaluate(gold, Corpus(gold.sentences, name="raw"))
    with pytest.raises(XlalError, match="other:1"):
        evaluate(gold, ours, other=corpus("other", "a"))


def test_importing_loads_no_heavy_library():
    code = "import sys, xlal.evaluation.summary, xlal.evaluation.report; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "netcal", "sklearn", "matplotlib"} & set(loaded)
