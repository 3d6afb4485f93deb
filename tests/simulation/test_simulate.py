import json
import shutil

import pytest
from filelock import FileLock
from transformers import pipeline

import xlal
from xlal import Corpus, Loop, XlalError
from xlal.simulation import journal, study


@pytest.fixture(scope="module")
def finished(simulate, tmp_path_factory):
    out = tmp_path_factory.mktemp("run")
    (run,) = simulate(out, consolidate=True)
    return out, run


def outputs(out, run):
    """Everything that a run decides."""
    return [
        (out / run["folder"] / name).read_text("utf-8") for name in ("answers.jsonl", "predictions.conll")
    ]


def untimed(run):
    return [point | {"seconds": 0} for point in (*run["curve"], run["final"])]


def test_a_run_writes_what_it_promises(finished, held_out):
    out, run = finished
    assert json.loads((out / "results.json").read_bytes())["runs"] == [run]
    fields = {"words", "questions", "minutes", "f1", "precision", "recall", "ece", "seconds"}
    assert all(set(point) == fields for point in (*run["curve"], run["final"]))
    assert [point["words"] // 50 * 50 for point in run["curve"]] == [0, 100, 200, 250]
    assert "<svg" in (out / "report.html").read_text("utf-8")
    folder = out / run["folder"]
    revealed = [sum(tag is not None for tag in tags) for tags in xlal.read(folder / "answers.jsonl").tags]
    assert sum(revealed[:-1]) < 250 <= sum(revealed) == run["final"]["words"]
    assert xlal.evaluate(held_out, predictions=folder / "predictions.conll").f1 == run["final"]["f1"]
    again = xlal.evaluate(held_out, model=out)
    assert (again.f1, again.ece) == (run["final"]["f1"], run["final"]["ece"])


def test_the_model_loads_in_plain_transformers(finished):
    folder = finished[0] / finished[1]["folder"] / "model"
    plain = pipeline("token-classification", str(folder), ignore_labels=[], device="cpu")
    assert set(plain.model.config.id2label.values()) == set(xlal.load(folder).tagset.tags)
    assert len(plain("Amina alifika Kenya")) >= 3
    assert f"F1 is {finished[1]['final']['f1']:.1f}" in (folder / "README.md").read_text("utf-8")


def test_a_delivered_head_scores_the_same_wherever_its_folder_goes(simulate, tmp_path, held_out):
    (run,) = simulate(tmp_path / "here")
    assert not (tmp_path / "here" / run["folder"] / "model").exists()
    moved = (tmp_path / "here").rename(tmp_path / "there")
    assert xlal.evaluate(held_out, model=moved / run["folder"] / "head").f1 == run["final"]["f1"] > 0
    shutil.rmtree(moved / "sources")
    with pytest.raises(XlalError, match="needs the source"):
        xlal.load(moved / run["folder"] / "head")


def test_gold_that_was_not_paid_for_changes_no_question_and_no_prediction(
    finished, simulate, pool, held_out, tmp_path
):
    out, run = finished
    asked = {sentence.words for sentence in xlal.read(out / run["folder"] / "answers.jsonl").sentences}

    def scrambled(corpus):
        rows = zip(corpus.sentences, corpus.tags, strict=True)
        tags = [tags if each.words in asked else ("B-ORG",) * len(tags) for each, tags in rows]
        assert sum(new != old for new, old in zip(tags, corpus.tags, strict=True)) > 100
        return Corpus(corpus.sentences, tags, corpus.name)

    (other,) = simulate(tmp_path, pool=scrambled(pool), test=scrambled(held_out), consolidate=True)
    assert outputs(tmp_path, other) == outputs(out, run)
    assert other["final"]["precision"] != run["final"]["precision"] or other["types"] != run["types"]
    for name in ("model.safetensors", "xlal.json"):
        assert len({(root / run["folder"] / "model" / name).read_bytes() for root in (out, tmp_path)}) == 1


@pytest.mark.parametrize("learner", ["head", "finetune-soft"])
@pytest.mark.parametrize("fatal", [2, 3])
def test_an_interrupted_run_ends_as_if_it_never_was(simulate, tmp_path, monkeypatch, learner, fatal):
    (expected,) = simulate(tmp_path / "whole", learner=learner)
    refit, refits = Loop.refit, []

    def interrupted_once(loop):
        refits.append(loop.spent.words)
        if len(refits) == fatal:
            raise KeyboardInterrupt
        refit(loop)

    monkeypatch.setattr(Loop, "refit", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        simulate(tmp_path / "cut", learner=learner)
    (found,) = simulate(tmp_path / "cut", learner=learner)
    assert len(refits) == len(expected["curve"]) + 1
    assert untimed(found) == untimed(expected)
    assert found["first_questions"] == expected["first_questions"]
    assert outputs(tmp_path / "cut", found) == outputs(tmp_path / "whole", expected)


def test_a_finished_run_is_kept_and_can_be_consolidated_later(finished, simulate, tmp_path, monkeypatch):
    simulate(tmp_path)
    (run,) = simulate(tmp_path, consolidate=True)
    assert untimed(run) == untimed(finished[1])
    monkeypatch.setattr(Loop, "refit", None)
    assert simulate(tmp_path, consolidate=True) == [run]
    with pytest.raises(XlalError, match="differs from this one in: budget"):
        simulate(tmp_path, budget="300w")
    with FileLock(tmp_path / ".lock"), pytest.raises(XlalError, match="Another simulation"):
        simulate(tmp_path)


def test_strategies_and_seeds_share_a_folder(simulate, tmp_path):
    simulate(tmp_path, strategies=["random-words"], budget="2m")
    runs = simulate(tmp_path, strategies=["types", "random-sentences"], seeds=2, budget="2m")
    assert len({outputs(tmp_path, run)[0] for run in runs if run["strategy"] != "types"}) == 3
    assert [run["strategy"] for run in runs] == ["types", "random-sentences"] * 2 + ["random-words"]
    assert all(2 <= run["final"]["minutes"] < 2.5 for run in runs)
    assert xlal.load(tmp_path / runs[0]["folder"]).temperature == runs[0]["calibration"]["temperature"]
    with pytest.raises(XlalError, match="holds 5 runs"):
        xlal.load(tmp_path)


@pytest.mark.parametrize("strategy", ["types", "sentence-se"])
def test_a_pool_smaller_than_the_budget_is_used_up(simulate, pool, tmp_path, strategy):
    small = Corpus(pool.sentences[:3], pool.tags[:3])
    (run,) = simulate(tmp_path, pool=small, strategies=[strategy])
    assert run["final"]["words"] == sum(map(len, small.sentences))


def test_fine_tuning_delivers_its_last_network(simulate, tmp_path, held_out):
    (run,) = simulate(tmp_path, learner="finetune", budget="100w", consolidate=True)
    assert untimed(run)[-1] == untimed(run)[-2]
    assert xlal.evaluate(held_out, model=tmp_path / run["folder"] / "model").ece == run["final"]["ece"]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"strategies": ["best"]}, "is not a strategy"),
        ({"learner": "svm"}, "Choose from head"),
        ({"budget": "lots"}, "not a budget"),
        ({"test": None}, "both --pool and --test"),
        ({"dev": True}, "no dev set"),
        ({"train": ["sample/swa"]}, "one or the other"),
        ({"pool": Corpus([xlal.Sentence(("leo",))])}, "has no tags"),
        ({"pool": Corpus([xlal.Sentence(("leo",))], [("O",)])}, "no tagged entities"),
    ],
)
def test_mistakes_are_found_before_any_work(simulate, tmp_path, options, problem):
    with pytest.raises(XlalError, match=problem):
        simulate(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_runs_on_other_data_are_never_mixed_in(simulate, held_out, tmp_path):
    simulate(tmp_path, budget="0w")
    shorter = Corpus(held_out.sentences[1:], held_out.tags[1:])
    with pytest.raises(XlalError, match="differs from this one in: test set"):
        simulate(tmp_path, budget="0w", strategies=["random-words"], test=shorter)


@pytest.mark.parametrize(
    ("name", "old", "new", "advice"),
    [
        ("progress.safetensors", b'\\"start\\": 1', b'\\"start\\": 2', "starts again"),
        ("run.json", b'"curve"', b'"carve"', "keeps its answers"),
        ("run.json", b'"format": 1', b'"format": 9', "Upgrade xlal"),
    ],
)
def test_a_damaged_or_newer_run_is_never_trusted(finished, tmp_path, name, old, new, advice):
    run = finished[0] / finished[1]["folder"]
    (tmp_path / name).write_bytes((run / name).read_bytes().replace(old, new))
    with pytest.raises(XlalError, match=advice):
        journal.result(tmp_path) or journal.restore(tmp_path)


def test_a_deleted_head_is_delivered_again(simulate, tmp_path):
    (run,) = simulate(tmp_path, budget="20w")
    shutil.rmtree(tmp_path / run["folder"] / "head")
    simulate(tmp_path, budget="20w")
    assert xlal.load(tmp_path / run["folder"] / "head").temperature == run["calibration"]["temperature"]


def test_someone_elses_results_are_not_overwritten(simulate, tmp_path):
    (tmp_path / "results.json").write_text("mine")
    with pytest.raises(XlalError, match="would overwrite"):
        simulate(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_questions_grow_only_when_time_is_the_budget(simulate, tmp_path):
    for budget, grow in (("100w", False), ("3m", True)):
        (run,) = simulate(tmp_path / budget, budget=budget)
        assert any(each["stop"] - each["start"] > 1 for each in run["first_questions"]) == grow


def test_the_source_adapts_unless_told_not_to_and_the_two_are_never_mixed(simulate, tmp_path):
    (own,), (shared,) = (
        simulate(tmp_path / str(adapt), adapt=adapt, budget="50w") for adapt in (True, False)
    )
    assert own["source"] == f"{shared['source']}, and on raw text"
    assert own["curve"][0]["ece"] != shared["curve"][0]["ece"]
    with pytest.raises(XlalError, match="differs from this one in: adaptation"):
        simulate(tmp_path / "False", budget="50w")


def test_extra_text_is_its_own_row_and_loses_its_held_out_sentences(
    simulate, pool, held_out, english, tmp_path, monkeypatch
):
    texts, real = [], study.Adaptation
    monkeypatch.setattr(
        study, "Adaptation", lambda source, text: (texts.append(text), real(source, text[-9:]))[1]
    )
    lines = [
        " ".join(each.words) for each in (*held_out.sentences, *pool.sentences[:9], *english.sentences[:5])
    ]
    (tmp_path / "raw.txt").write_text("\n".join(line.replace(" .", ".") for line in lines), "utf-8")
    simulate(tmp_path / "out", budget="50w")
    extra, plain = simulate(tmp_path / "out", budget="50w", text=tmp_path / "raw.txt")
    assert extra["recipe"] == f"{plain['recipe']} + text"
    assert ["".join(each.words) for each in texts[1][len(pool) :]] == [
        "".join(line.split()) for line in lines[-5:]
    ]
