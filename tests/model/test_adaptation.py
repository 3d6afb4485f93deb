import shutil

import numpy as np
import pytest
import torch
from transformers import AutoModelForMaskedLM, AutoModelForTokenClassification

import xlal
from xlal.model import adaptation, masked_lm
from xlal.model.adaptation import Adaptation, can_adapt
from xlal.model.dates import with_dates
from xlal.model.origin import Origin
from xlal.text.layout import Layout
from xlal.text.tags import spans_in


@pytest.fixture(scope="module", params=["xlm-roberta", "bert"])
def base(request, make_checkpoint):
    """A tiny masked language model."""
    folder = make_checkpoint(architecture=request.param)
    torch.manual_seed(0)
    AutoModelForMaskedLM.from_pretrained(folder).save_pretrained(folder)
    return folder


def masked_loss(model, tokenizer, sentences):
    batch = tokenizer(
        [list(each.words) for each in sentences],
        is_split_into_words=True,
        truncation=True,
        max_length=100,
        padding=True,
        return_tensors="pt",
    )
    ids = batch["input_ids"]
    hidden = (torch.arange(ids.shape[1]) % 5 == 2) & (ids > 3)
    batch["input_ids"] = ids.masked_fill(hidden, tokenizer.mask_token_id)
    return model(**batch, labels=ids.masked_fill(~hidden, -100)).loss.item()


def test_the_lesson_helps_the_whole_language_model_and_is_what_the_source_gains(
    base, english, pool, held_out, tmp_path, monkeypatch
):
    monkeypatch.setattr(masked_lm, "RATE", 3e-3)
    monkeypatch.setattr(masked_lm, "EMBEDDING_RATE", 1e-2)
    folder = xlal.source([english], base=base, epochs=1)
    stored = [(each / "model.safetensors").read_bytes() for each in (folder, base)]
    source = xlal.load(folder)
    adapted = Adaptation(source, pool.sentences).make(tmp_path / "adapted")
    before, after = (
        AutoModelForTokenClassification.from_pretrained(each).base_model for each in (folder, adapted)
    )
    model = AutoModelForMaskedLM.from_pretrained(base)
    loss = masked_loss(model, source.network.tokenizer, held_out.sentences)
    for key, weight in model.base_model.state_dict().items():
        weight += after.state_dict()[key] - before.state_dict()[key]
    assert masked_loss(model, source.network.tokenizer, held_out.sentences) < loss - 0.3

    seen = np.concatenate([window.ids for window in source.network.windows(Layout(pool.sentences))])
    moved = (after.get_input_embeddings().weight != before.get_input_embeddings().weight).any(dim=1)
    assert set(seen) <= set(np.flatnonzero(moved)) <= {*seen, *source.network.tokenizer.all_special_ids}
    assert stored == [(each / "model.safetensors").read_bytes() for each in (folder, base)]


def test_an_interrupted_adaptation_ends_in_the_same_weights(tiny_source, pool, tmp_path, monkeypatch):
    job = Adaptation(xlal.load(tiny_source), pool.sentences[:100])
    expected = (job.make(tmp_path / "unbroken") / "model.safetensors").read_bytes()
    logits, steps = masked_lm._logits, []

    def interrupted_once(*arguments):
        steps.append(None)
        if len(steps) == 5:
            raise KeyboardInterrupt
        return logits(*arguments)

    monkeypatch.setattr(masked_lm, "_logits", interrupted_once)
    monkeypatch.setattr("xlal.model.descent.SECONDS_BETWEEN_SNAPSHOTS", 0)
    with pytest.raises(KeyboardInterrupt):
        job.make(tmp_path / "broken")
    assert not (tmp_path / "broken").exists()
    assert (job.make(tmp_path / "broken") / "model.safetensors").read_bytes() == expected
    assert len(steps) == len(job.steps) + 1
    assert not list(tmp_path.glob("*.snapshot"))


def test_a_long_text_takes_no_more_steps_and_a_tiny_one_works(tiny_source, pool, tmp_path, monkeypatch):
    monkeypatch.setattr(masked_lm, "SUBWORDS", 5000)
    source = xlal.load(tiny_source)
    for text in (pool.sentences, list(pool.sentences) * 20):
        subwords = sum(len(row) for step in Adaptation(source, text).steps for row in step)
        assert 5000 <= subwords < 5000 + masked_lm.SUBWORDS_A_STEP
    adapted = xlal.load(Adaptation(source, [xlal.Sentence(("a",))]).make(tmp_path / "tiny"))
    assert np.isfinite(adapted.predict(pool.sentences[:3]).probabilities).all()


def test_an_english_source_is_refreshed_and_learns_dates(tiny_source, english, pool, tmp_path, monkeypatch):
    folder = shutil.copytree(tiny_source, tmp_path / "source")
    Origin(Origin.read(folder).base, english=True).write(folder)
    undated = english.with_types(("LOC", "ORG", "PER"), only=True)
    monkeypatch.setattr(adaptation, "corpus_of", lambda _: undated)
    monkeypatch.setattr(adaptation, "REFRESHER", adaptation.Schedule(25, 16, 3e-3))
    refresher = adaptation.refresher()
    assert "DATE" in refresher.types
    adapted = xlal.load(Adaptation(xlal.load(folder), pool.sentences[:20]).make(tmp_path / "adapted"))
    assert xlal.evaluate(refresher, model=adapted).types["DATE"].f1 > 50
    assert not can_adapt(adapted)


def test_a_checkpoint_of_unknown_origin_cannot_be_adapted(make_checkpoint, pool):
    with pytest.raises(xlal.XlalError, match="cannot be adapted"):
        Adaptation(xlal.load(make_checkpoint(["O", "B-PER", "I-PER"])), pool.sentences)


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("It opened on Monday , 3 May 1996 and shut last week .", ["Monday , 3 May 1996", "last week"]),
        (
            "Two years ago , on Friday night , 2,000 came in Sept. 1994",
            ["Two years ago", "Friday night", "Sept. 1994"],
        ),
        ("They may march 12 miles this time", []),
        ("April/PER left yesterday", ["yesterday"]),
    ],
)
def test_dates_by_rule(text, dates):
    words = [word.removesuffix("/PER") for word in text.split()]
    tags = with_dates(words, ["B-PER" if "/" in word else "O" for word in text.split()])
    assert [
        " ".join(words[each.start : each.stop]) for each in spans_in(tags) if each.type == "DATE"
    ] == dates
