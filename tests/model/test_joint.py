import json
import shutil
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from safetensors.torch import save_file
from scipy.special import log_softmax
from transformers import AutoModelForTokenClassification

import xlal
from xlal.model import distillation, encoder, joint, narrowing
from xlal.model.features import Projected
from xlal.model.network import Network
from xlal.model.projection import Projection
from xlal.query.beliefs import Question
from xlal.text.layout import Layout
from xlal.text.tags import TagSet


@pytest.fixture(scope="module")
def loop(task, pool):
    loop = xlal.Loop(task)
    for number, tags in enumerate(pool.tags[:200]):
        loop.record(xlal.Answer(Question(number, 0, len(tags)), 0, tags))
    loop.refit()
    return loop


@pytest.fixture(scope="module")
def model(loop):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(narrowing, "FEWEST_WORDS", 100)
        return xlal.consolidate(loop)


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    model.save(folder := tmp_path_factory.mktemp("joint") / "model")
    return folder


@pytest.fixture(scope="module")
def saved_by_0_3(model, loop, tmp_path_factory):
    """A head over the source, whose changed weights lie beside the checkpoint."""
    folder = tmp_path_factory.mktemp("joint") / "model"
    model.alone().save(folder)
    head, source = loop.fit.tagger, loop.task.source.network
    head.save_arrays(folder)
    save_file(
        {key: part for key, part in source.weights.items() if "embed" not in key},
        folder / "source.safetensors",
    )
    settings = json.loads((folder / "xlal.json").read_text())
    assert settings["format"] == 1
    settings["joint"] = {
        "temperature": 1.75,
        "weight": 0.25,
        "head_temperature": head.temperature,
        "fingerprint": model.network.fingerprint(),
        "types": head.tagset.types,
        "source_labels": source.labels,
        "source_scheme": source.scheme,
    }
    (folder / "xlal.json").write_text(json.dumps(settings))
    return folder


@pytest.fixture(scope="module")
def saved_by_0_4(loop, tmp_path_factory):
    """Its layers are whole, as they still are after a short text."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(narrowing, "FEWEST_WORDS", 10**6)
        xlal.consolidate(loop).save(folder := tmp_path_factory.mktemp("joint") / "model")
    return folder


def test_narrowed_layers_need_a_newer_format_and_leave_the_checkpoint_whole(saved, saved_by_0_4, held_out):
    def described(folder):
        tagger = xlal.load(folder)
        widths = [
            [len(part) for key, part in network.weights.items() if key.endswith("intermediate.dense.bias")]
            for network in (tagger.partner.network, tagger.network)
        ]
        return json.loads((folder / "xlal.json").read_text())["format"], *widths

    assert described(saved) == (3, [96, 48], [96, 96, 96])
    assert described(saved_by_0_4) == (2, [96, 96], [96, 96, 96])
    narrowed, whole = (xlal.load(each).predict(held_out.sentences).path for each in (saved, saved_by_0_4))
    assert (narrowed == whole).mean() > 0.97


def test_it_reads_only_the_lower_layers_and_only_once(saved, held_out, monkeypatch):
    tagger, read, depths = xlal.load(saved), Network.read, []
    monkeypatch.setattr(Network, "read", lambda self, *rest: depths.append(self.depth) or read(self, *rest))
    tagger.predict(held_out.sentences[:3])
    assert (depths, tagger.network.depth) == ([2], 3)
    assert AutoModelForTokenClassification.from_pretrained(saved).config.num_hidden_layers == 3


@pytest.mark.parametrize("names", [False, True])
def test_a_head_moved_onto_its_own_source_scores_as_it_did(loop, held_out, monkeypatch, tmp_path, names):
    """Its scores are linear in what is regressed on, and the network's own are added."""
    if names:
        (tmp_path / "names.txt").write_text("\n".join(f"{s.words[0]}\tLOC" for s in held_out.sentences[:30]))
        task = xlal.Task(
            loop.task.source, loop.pool.sentences, loop.task.tagset.types, names=tmp_path / "names.txt"
        )
        loop = xlal.Loop(task, answers=loop.answers)
    monkeypatch.setattr(distillation, "PENALTY", 1e-3)
    teacher, source = loop.fit.tagger, loop.task.source.network
    pool = teacher.featuriser.of_projected(
        loop.pool, Projected.of(encoder.encode(source, loop.pool), teacher.featuriser.projection)
    )
    monkeypatch.setattr(Projection, "fit", lambda *_: teacher.featuriser.projection)
    moved = distillation.distilled(teacher, pool, source, np.random.default_rng(0))
    text = Layout(held_out.sentences)
    before = teacher.chain(text)
    own = source.log_probabilities(encoder.logits(source, text), text.bounds, teacher.tagset)
    expected = replace(before, scores=before.scores + distillation.OWN_WEIGHT * own)
    np.testing.assert_allclose(moved.chain(text).marginals(), expected.marginals(), atol=0.03)


@pytest.mark.parametrize("kind", ["saved", "saved_by_0_4", "saved_by_0_3"])
def test_it_is_the_same_after_saving_again(request, kind, model, held_out, tmp_path):
    opened = xlal.load(request.getfixturevalue(kind))
    opened.save(tmp_path / "again")
    np.testing.assert_array_equal(
        xlal.load(tmp_path / "again").predict(held_out.sentences).probabilities,
        (model if kind == "saved" else opened).predict(held_out.sentences).probabilities,
    )
    assert (tmp_path / "again" / joint.SOURCE_WEIGHTS).exists() == (kind == "saved_by_0_3")
    assert len({file.stat().st_mode for file in (tmp_path / "again").iterdir()}) == 1


def test_an_earlier_model_takes_the_best_path_of_both(saved_by_0_3, model, loop, held_out):
    opened = xlal.load(saved_by_0_3)
    for sentence in held_out.sentences[:8]:
        layout = Layout([xlal.Sentence(sentence.words[:3])])
        head, own = loop.fit.tagger.chain(layout), log_softmax(encoder.logits(model.network, layout), axis=1)
        scores = head.scores + 0.25 * own
        best = max(
            product(range(len(model.tagset)), repeat=3),
            key=lambda path, s=scores, t=head.transitions: (
                s[range(3), path].sum() + t[path[:-1], path[1:]].sum()
            ),
        )
        assert tuple(opened.predict(layout.sentences).path) == best


def test_fast_is_the_head_and_a_source_is_the_checkpoint(loop, saved_by_0_3, saved, held_out, pool):
    fast, head = (
        each.predict(held_out.sentences) for each in (xlal.load(saved_by_0_3, fast=True), loop.fit.tagger)
    )
    np.testing.assert_allclose(fast.probabilities, head.probabilities, atol=1e-9)
    assert (
        xlal.tag(held_out, saved_by_0_3, fast=True).tags == head.tags != xlal.tag(held_out, saved_by_0_3).tags
    )
    assert not isinstance(xlal.Task(xlal.load(saved), pool.sentences[:5], ["PER"]).source, joint.JointTagger)


def test_types_can_be_renamed_or_left_out(saved, held_out):
    whole = xlal.load(saved).predict(held_out.sentences)
    fewer = xlal.load(saved, types=["LOC", "ORG", "PER"]).predict(held_out.sentences)
    assert (fewer.path == np.maximum(whole.path - 2, 0)).mean() > 0.98 > (fewer.path == 0).mean()
    other = xlal.load(saved, types=["DATE", "PLACE", "ORG", "PER"])
    assert other.tagset.types[-1] == "PLACE"
    assert [
        tuple(tag.replace("PLACE", "LOC") for tag in tags) for tags in other.predict(held_out.sentences).tags
    ] == whole.tags


def test_a_model_with_a_type_renamed_saves_as_it_tags(saved, held_out, tmp_path):
    model = xlal.load(saved)
    names = [label.replace("LOC", "SITE") for label in model.network.labels]
    model.network.model.config.id2label = dict(enumerate(names))
    model = replace(model, tagset=TagSet.of(["DATE", "SITE", "ORG", "PER"]))
    model.save(tmp_path / "renamed")
    before, after = (each.predict(held_out.sentences) for each in (model, xlal.load(tmp_path / "renamed")))
    np.testing.assert_array_equal(after.probabilities, before.probabilities)


def test_a_checkpoint_trained_further_drops_its_head_and_a_lost_part_is_named(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "model")
    (folder / "head.safetensors").unlink()
    with pytest.raises(xlal.XlalError, match=r"head\.safetensors is missing"):
        xlal.load(folder)
    settings = (folder / "xlal.json").read_text()
    (folder / "xlal.json").write_text(settings.replace('"depth"', '"deep"'))
    with pytest.raises(xlal.XlalError, match=r"xlal\.json is damaged"):
        xlal.load(folder)
    (folder / "xlal.json").write_text(settings)
    network = xlal.load(saved).network
    network.weights["classifier.bias"] = network.weights["classifier.bias"] + 1
    network.save(folder)
    assert not isinstance(xlal.load(folder), joint.JointTagger)
