import json
import subprocess
import sys
from pathlib import Path

import pytest

import xlal
from xlal.query.catalogue import STRATEGIES

INPUTS = Path(__file__).parent / "inputs"


def test_from_a_source_to_a_scored_model(run, tiny_base, sample, tmp_path):
    source = run("source", "--train", sample / "eng.conll", "--base", tiny_base).strip()
    assert "zero-shot" in run(
        "simulate", "sample/swa", "--source", source, "--budget", "100w", "--out", tmp_path
    )
    (result,) = json.loads((tmp_path / "results.json").read_bytes())["runs"]
    assert "model-written" in result["note"]
    folder = tmp_path / result["folder"]
    scores = json.loads(
        run("evaluate", "sample/swa", "--model", folder / "model", "--against", source, "--json")
    )
    assert [scores[key] for key in ("f1", "ece")] == [result["final"][key] for key in ("f1", "ece")]
    assert scores["comparison"]["difference"] == pytest.approx(
        scores["f1"] - result["curve"][0]["f1"], abs=0.5
    )
    assert "all types" in run(
        "evaluate", sample / "swa-test.conll", "--predictions", folder / "predictions.conll"
    )


@pytest.mark.parametrize(
    "name", ["odd-words.conll", "decomposed.conll", "space-in-word.conll", "amharic.txt"]
)
def test_tagging_gives_each_word_a_tag_and_keeps_it_as_typed(run, tiny_source, tmp_path, name):
    run("tag", INPUTS / name, "--model", tiny_source, "--out", tmp_path / "out.jsonl")
    tagged = xlal.read(tmp_path / "out.jsonl")
    assert tagged.sentences == xlal.read(INPUTS / name).sentences
    assert len(tagged.full_tags()) == len(tagged)


def test_a_very_long_sentence_is_tagged(tiny_source):
    tagged = xlal.tag(xlal.Corpus([xlal.Sentence(("Amina", "alifika", "Kenya") * 1500)]), tiny_source)
    assert len(tagged.full_tags()[0]) == 4500


def test_errors_are_messages(run, tiny_source, tmp_path):
    text = tmp_path / "text.txt"
    text.write_text("Amina alifika Kenya.")
    assert "missing-tag.conll:2" in run(
        "convert", INPUTS / "missing-tag.conll", tmp_path / "a.jsonl", status=1
    )
    assert "overwrite" in run("tag", text, "--model", tiny_source, "--out", text, status=1)
    assert "overwrite" in run("convert", text, text, status=1)
    assert "masakhaner1/yor" in run("simulate", "yor", "--out", tmp_path, status=1)
    assert "--model or --predictions" in run("evaluate", INPUTS / "bioes.conll", status=1)
    misaligned = run("evaluate", INPUTS / "bioes.conll", "--predictions", INPUTS / "comments.iob2", status=1)
    assert "comments.iob2:4" in misaligned


def test_every_strategy_is_listed_with_a_line_and_a_citation(run):
    lines = {line.split()[0]: line for line in run("strategies").splitlines() if line}
    assert all(lines[name].endswith(f"{each.summary} ({each.citation})") for name, each in STRATEGIES.items())
    assert json.loads(run("strategies", "--json"))[-1]["name"] == "+stream"


def test_work_without_a_model_never_imports_torch(tmp_path):
    gold = str(INPUTS / "bioes.conll")
    program = (
        f"import sys, xlal, xlal.cli; xlal.convert({gold!r}, 'a.jsonl');"
        f"print(xlal.evaluate({gold!r}, predictions='a.jsonl').f1, 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split() == ["100.0", "False"], done.stderr


def test_every_public_name_imports():
    assert all(callable(getattr(xlal, name)) for name in xlal.__all__)


def test_the_demo_leaves_a_project_to_try(run, tiny_base, tmp_path, monkeypatch):
    monkeypatch.setattr("xlal.model.source.BASE", str(tiny_base))
    for _ in range(2):
        assert run("demo", "--out", tmp_path).endswith(f"xlal annotate {tmp_path / 'project'}\n")
    status = json.loads(run("status", tmp_path / "project", "--json"))
    assert (status["imported_words"], status["text"]["words"] > 3000) == (0, True)
