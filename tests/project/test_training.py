import shutil

import pytest
from filelock import FileLock
from transformers import AutoModelForTokenClassification

import xlal
from xlal.model import training
from xlal.model.tagger import HeadTagger


def test_from_answers_to_a_scored_checkpoint(run, session, folder, answer_from_gold, sample, tmp_path):
    assert "no labels to learn from" in run("train", folder, status=1)
    assert "is labelled yet" in run("evaluate", folder, status=1)
    answer_from_gold(session, 40)
    answer_from_gold(session, 15, held=True)
    assert isinstance(xlal.load(folder), HeadTagger)
    assert "Trained" in run("train", folder)
    assert not isinstance(xlal.load(folder), HeadTagger)
    assert "B-DATE" in AutoModelForTokenClassification.from_pretrained(folder / "model").config.label2id
    model = xlal.status(folder)["model"]
    assert (model["f1"]["value"], model["behind"]) == (xlal.evaluate(folder).f1, 0)
    assert "all types" in run("evaluate", sample / "swa-test.conll", "--model", folder)
    answer_from_gold(session, 1, held=True)
    model = xlal.status(folder, refresh=True)["model"]
    assert (model["behind"], model["sentences"]) == (0, 16)
    answer_from_gold(session, 2)
    assert xlal.status(folder)["model"]["behind"] == 2
    xlal.train(folder)
    assert xlal.status(folder)["model"]["behind"] == 0


def test_an_interrupted_training_resumes_though_labelling_went_on(
    session, folder, answer_from_gold, tmp_path, monkeypatch, caplog, open_session
):
    answer_from_gold(session, 30)
    unbroken = xlal.train(shutil.copytree(folder, tmp_path / "unbroken"))
    steps, backward = iter(range(7, -1, -1)), training._backward

    def interrupted(*arguments):
        if not next(steps):
            answer_from_gold(session, 2)
            raise KeyboardInterrupt
        backward(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr("xlal.model.descent.SECONDS_BETWEEN_SNAPSHOTS", 0)
        patch.setattr(training, "_backward", interrupted)
        with pytest.raises(KeyboardInterrupt):
            xlal.train(folder)
    assert not (folder / "model").exists()
    corrected = open_session(shutil.copytree(folder, tmp_path / "corrected"))
    corrected.undo(None, min(corrected.history.actions))
    with caplog.at_level("INFO", "xlal"):
        xlal.train(corrected.project.folder)
        assert "going on" not in caplog.text
        resumed = xlal.train(folder)
    assert "going on from step 7" in caplog.text
    assert (resumed / "model.safetensors").read_bytes() == (unbroken / "model.safetensors").read_bytes()
    assert xlal.status(folder)["model"]["behind"] == 2


def test_the_trained_model_follows_a_renaming_and_gives_way_to_a_new_type(
    session, folder, answer_from_gold, held_out
):
    answer_from_gold(session, 40)
    xlal.train(folder)

    def chance_of(tag):
        model = xlal.load(folder)
        return model.predict(held_out.sentences).probabilities[:, model.tagset.index[tag]]

    before, types = chance_of("B-LOC"), folder / "types.toml"
    types.write_text(types.read_text("utf-8").replace("[LOC]", "[WAPI]"), "utf-8")
    assert chance_of("B-WAPI") == pytest.approx(before, rel=1e-4)
    types.write_text(types.read_text("utf-8") + "[CLAN]\n", "utf-8")
    assert "CLAN" in xlal.load(folder).tagset.types


def test_one_training_at_a_time(session, folder, answer_from_gold):
    answer_from_gold(session, 3)
    with FileLock(folder / ".training.lock"), pytest.raises(xlal.XlalError, match="being trained already"):
        xlal.train(folder)
