import json
import os
import subprocess
import sys
import textwrap
from importlib.util import find_spec

import pytest

import xlal
from xlal import Corpus, XlalError
from xlal.evaluation.scores import score
from xlal.simulation import journal


def shortest(beliefs):
    return [-len(sentence) for sentence in beliefs.pool.sentences]


def test_a_sweep_over_strategies_and_annotators_is_ranked(simulate, tmp_path):
    options = {"strategies": ["types+weighted", shortest], "annotators": ["perfect", "question=10,skips=0.2"]}
    runs = simulate(tmp_path, budget="2m", seeds=2, adapt=False, target=5, **options)
    assert [run["folder"].split("/")[1] for run in runs[:4]] == [
        *("types+weighted", "shortest"),
        *("types+weighted-skips=0.2,question=10", "shortest-skips=0.2,question=10"),
    ]
    quick, slow = runs[0]["final"], runs[2]["final"]
    assert slow["questions"] < quick["questions"] / 2
    assert 2 <= slow["minutes"] < 2.4
    ranking = json.loads((tmp_path / "results.json").read_bytes())["ranking"]["minutes"]
    assert (len(ranking["places"]), ranking["target"]) == (4, 5)
    assert all(each["interval"][0] <= each["area"] <= each["interval"][1] for each in ranking["places"])


def test_runs_of_a_function_that_was_since_edited_are_not_passed_off_as_its(simulate, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text("def score(beliefs):\n    return beliefs.begins\n")
    options = {"strategies": f"{file}:score", "budget": "9w", "adapt": False}
    assert simulate(tmp_path / "out", **options) == simulate(tmp_path / "out", **options)
    file.write_text("def score(beliefs):\n    return 1 - beliefs.begins\n")
    with pytest.raises(XlalError, match="differs from this one in: strategy's code"):
        simulate(tmp_path / "out", **options)


def test_a_strategy_that_runs_dry_ends_its_run(simulate, tmp_path):
    (run,) = simulate(tmp_path, strategies=lambda beliefs, rng: [xlal.Question(0, 0, 1)], adapt=False)
    assert run["final"]["questions"] == 1


def test_without_transfer_a_run_starts_from_nothing_beside_one_with(simulate, tiny_base, tmp_path):
    simulate(tmp_path, budget="20w", adapt=False)
    *alone, both = simulate(
        tmp_path, source=tiny_base, transfer=False, strategies=["clusters", "sentence-kl"]
    )
    assert all(run["curve"][0]["f1"] == 0 < run["final"]["f1"] for run in alone)
    assert "no labels, and on raw text" in alone[0]["source"]
    assert "no labels" not in both["source"]
    assert xlal.load(tmp_path / alone[0]["folder"]).tagset.types == ("DATE", "LOC", "ORG", "PER")


def test_a_successor_learns_just_the_runs_answers(
    make_checkpoint, tiny_base, tmp_path, monkeypatch, pool, held_out
):
    monkeypatch.setattr("xlal.model.source.BASE", str(tiny_base))
    other = make_checkpoint(architecture="bert", hidden_size=32)
    options = {"budget": "150w", "adapt": False, "consolidate": False}
    (run,) = xlal.simulate("sample/swa", out=tmp_path, successor=other, **options)["runs"]
    source = xlal.load(xlal.source(xlal.load_recipe("sample/swa").train, base=other))
    task = xlal.Task(source, pool.sentences, pool.types)
    loop = xlal.Loop(task, answers=journal.restore(tmp_path / run["folder"]).answers)
    expected = score(held_out.tags, loop.predict(task.features(held_out.sentences)).tags).f1
    assert run["successors"] == {str(other): pytest.approx(expected)}
    assert "Successor: " in (tmp_path / "report.html").read_text("utf-8")


def test_ray_gives_the_same_runs_though_a_worker_is_killed(tiny_source, pool, held_out, tmp_path):
    if not find_spec("ray"):
        pytest.skip("needs the ray extra")
    xlal.write(Corpus(pool.sentences[:80], pool.tags[:80]), tmp_path / "pool.conll")
    xlal.write(Corpus(held_out.sentences[:30], held_out.tags[:30]), tmp_path / "test.conll")
    strategy = """
        import os, pathlib, signal

        def fatal(beliefs):
            mark = pathlib.Path(os.environ["MARK"])
            if not beliefs.open.all() and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL if os.name == "posix" else signal.SIGTERM)
            return beliefs.begins
    """
    (tmp_path / "mine.py").write_text(textwrap.dedent(strategy))
    command = [sys.executable, "-m", "xlal", "simulate", "--pool", "pool.conll", "--test", "test.conll"]
    command += ["--source", tiny_source, "--no-adapt", "--no-consolidate", "--budget", "120w"]
    command += ["--strategy", "mine:fatal", "--strategy", "types"]
    environment = os.environ | {"MARK": str(tmp_path / "killed"), "OMP_NUM_THREADS": "1"}

    def runs(out, *more):
        subprocess.run(
            [*command, *more, "--out", out], cwd=tmp_path, env=environment, check=True, timeout=240
        )
        found = json.loads((tmp_path / out / "results.json").read_bytes())["runs"]
        names = ("answers.jsonl", "predictions.conll", "head/head.safetensors")
        return [[(tmp_path / out / run["folder"] / name).read_bytes() for name in names] for run in found]

    far = runs("far", "--ray")
    assert (tmp_path / "killed").exists()
    assert len(far) == 2
    assert far == runs("near")
    assert xlal.load(tmp_path / "far/pool/types/seed-0").predict(held_out.sentences[:1]).tags
