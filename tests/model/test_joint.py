import shutil
from itertools import product

import numpy as np
import pytest
from scipy.special import log_softmax

import xlal
from xlal.model import encoder, joint
from xlal.query.beliefs import Question
from xlal.text.layout import Layout


@pytest.fixture(scope="module")
def model(task, pool):
    loop = xlal.Loop(task)
    for number, tags in enumerate(pool.tags[:200]):
        loop.record(xlal.Answer(Question(number, 0, len(tags)), 0, tags))
    loop.refit()
    return xlal.consolidate(loop)


@pytest.fixture(scope="module")
def saved(model, tmp_path_factory):
    model.save(folder := tmp_path_factory.mktemp("joint") / "model")
    return folder


def test_the_best_path_of_both_against_brute_force(model, held_out):
    for sentence in held_out.sentences[:8]:
        layout = Layout([xlal.Sentence(sentence.words[:3])])
        head, own = model.partner.chain(layout), log_softmax(encoder.logits(model.network, layout), axis=1)
        scores = head.scores + joint.NETWORK_WEIGHT * own
        best = max(
            product(range(len(model.tagset)), repeat=3),
            key=lambda path, s=scores, t=head.transitions: (
                s[range(3), path].sum() + t[path[:-1], path[1:]].sum()
            ),
        )
        assert tuple(model.predict(layout.sentences).path) == best


def test_it_is_the_same_after_saving_twice(model, saved, held_out, tmp_path):
    xlal.load(saved).save(tmp_path / "again")
    expected = model.predict(held_out.sentences).probabilities
    np.testing.assert_array_equal(
        xlal.load(tmp_path / "again").predict(held_out.sentences).probabilities, expected
    )
    assert (saved / joint.SOURCE_WEIGHTS).stat().st_size < (saved / "model.safetensors").stat().st_size
    assert len({file.stat().st_mode for file in saved.iterdir()}) == 1


def test_fast_is_the_head_and_a_source_is_the_checkpoint(model, saved, held_out, pool):
    fast, head = (each.predict(held_out.sentences) for each in (xlal.load(saved, fast=True), model.partner))
    np.testing.assert_allclose(fast.probabilities, head.probabilities, atol=1e-9)
    assert xlal.tag(held_out, saved, fast=True).tags == head.tags != xlal.tag(held_out, saved).tags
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


def test_a_checkpoint_trained_further_drops_its_head_and_a_lost_part_is_named(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "model")
    (folder / joint.SOURCE_WEIGHTS).unlink()
    with pytest.raises(xlal.XlalError, match=r"source\.safetensors is missing"):
        xlal.load(folder)
    network = xlal.load(saved).network
    network.weights["classifier.bias"] = network.weights["classifier.bias"] + 1
    network.save(folder)
    assert not isinstance(xlal.load(folder), joint.JointTagger)
