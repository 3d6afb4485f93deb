import copy

import numpy as np
import pytest
import torch

import xlal
from xlal.model import encoder, source, training
from xlal.model.network import Network
from xlal.model.training import Schedule, Targets, train, word_losses
from xlal.text.layout import Layout
from xlal.text.tags import TagSet


def test_masks_and_soft_targets():
    logits = torch.tensor([[0.5, 0.3, 0.2]] * 4).log().requires_grad_()
    tags = torch.tensor([[0, 1, 0], [0, 1, 1], [1, 1, 1], [0.5, 0, 0.5]])
    losses = word_losses(logits, tags, torch.tensor([False, False, False, True]))
    assert losses.tolist() == pytest.approx(-np.log([0.3, 0.5, 1, 0.1**0.5]), abs=1e-6)
    losses.sum().backward()
    np.testing.assert_allclose(logits.grad[1:3], [[0.5, -0.3, -0.2], [0, 0, 0]], atol=1e-6)


@pytest.fixture
def trained(tiny_base, english):
    tagset = TagSet(english.types)
    part = xlal.Corpus(english.sentences[:48], english.tags[:48])
    layout, targets = Layout(part.sentences), Targets.masks(source.allowed_tags(part, tagset))

    def trained(snapshot=None, epochs=3):
        network = Network.load(tiny_base, fresh_tags=tagset)
        train(network, layout, targets, Schedule(epochs, 16, 3e-3), seed=0, task="", snapshot=snapshot)
        return network

    trained.layout, trained.targets = layout, targets
    return trained


@pytest.mark.parametrize("precision", ["fp32", "bf16", ""])
def test_training_fits_its_targets_and_leaves_the_lower_half_alone(trained, monkeypatch, precision, tmp_path):
    monkeypatch.setenv("XLAL_PRECISION", precision)
    network = trained(epochs=45)
    logits = encoder.logits(network, trained.layout)
    assert (logits.argmax(axis=1) == trained.targets.tags.argmax(axis=1)).mean() > 0.98
    changed = [key for key, part in trained(epochs=0).weights.items() if not part.equal(network.weights[key])]
    assert changed
    assert not [key for key in changed if "embeddings" in key or ".layer.0." in key]
    network.save(tmp_path)
    np.testing.assert_array_equal(encoder.logits(Network.load(tmp_path), trained.layout), logits)


def test_an_exit_gives_the_logits_of_the_shortened_network(trained, monkeypatch):
    monkeypatch.setenv("XLAL_PRECISION", "fp32")
    network = trained(epochs=0)
    with torch.no_grad():
        found = network.exits(network.windows(trained.layout), [1, 2])
    for logits, depth in zip(found, [3, 1, 2], strict=True):
        np.testing.assert_allclose(
            logits, encoder.logits(network.shortened(depth), trained.layout), atol=1e-4
        )


def test_a_batch_in_parts_gives_the_same_model(trained, monkeypatch):
    monkeypatch.setenv("XLAL_PRECISION", "fp32")
    whole = encoder.logits(trained(), trained.layout)
    monkeypatch.setattr(training, "SUBWORDS_AT_ONCE", 100)
    np.testing.assert_allclose(encoder.logits(trained(), trained.layout), whole, atol=1e-3)


def test_interrupted_training_goes_on_to_the_same_weights(trained, tmp_path, monkeypatch):
    expected = copy.deepcopy(trained().weights)
    backward, steps = training._backward, []

    def interrupted_once(*arguments):
        steps.append(None)
        if len(steps) == 5:
            raise KeyboardInterrupt
        backward(*arguments)

    monkeypatch.setattr(training, "_backward", interrupted_once)
    monkeypatch.setattr("xlal.model.descent.SECONDS_BETWEEN_SNAPSHOTS", 0)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "snapshot")
    found = trained(tmp_path / "snapshot").weights
    assert len(steps) == 9 + 1
    assert all(found[key].equal(weight) for key, weight in expected.items())


def test_a_source_is_made_once_and_can_be_copied_out(tiny_source, tiny_base, english, tmp_path, monkeypatch):
    monkeypatch.setattr(source, "train", None)
    assert xlal.source([english], base=tiny_base) == tiny_source
    copied = xlal.source([english], base=tiny_base, out=tmp_path)
    assert xlal.load(copied).network.fingerprint() == xlal.load(tiny_source).network.fingerprint()
    assert xlal.load(copied).temperature != 1
    with pytest.raises(xlal.XlalError, match="not empty"):
        xlal.source([english], base=tiny_base, out=tmp_path)


def test_a_source_from_several_languages(tiny_source, tiny_base, english):
    folder = xlal.source([english, "sample/swa"], base=tiny_base, epochs=1)
    assert folder != tiny_source
    assert xlal.load(folder).tagset.types == ("DATE", "LOC", "ORG", "PER")


def test_a_corpus_says_nothing_of_types_that_it_never_marks():
    corpus = xlal.Corpus([xlal.Sentence(("Juma", "left", "Monday"))], [("B-person", "O", None)])
    allowed = source.allowed_tags(corpus, TagSet(("DATE", "PER")))
    assert allowed.astype(int).tolist() == [[0, 0, 0, 1, 0], [1, 1, 1, 0, 0], [1, 1, 1, 1, 1]]


def test_tagging_after_training_uses_the_new_weights(tiny_base, trained):
    network = Network.load(tiny_base, fresh_tags=TagSet(("LOC", "ORG", "PER")))
    encoder.logits(network, trained.layout)
    train(network, trained.layout, trained.targets, Schedule(3, 16, 3e-3), seed=0, task="")
    np.testing.assert_array_equal(*(encoder.logits(each, trained.layout) for each in (network, trained())))


@pytest.mark.parametrize("damaged", [False, True])
def test_a_snapshot_that_is_damaged_or_of_another_job_is_passed_over(trained, tmp_path, monkeypatch, damaged):
    monkeypatch.setattr("xlal.model.descent.SECONDS_BETWEEN_SNAPSHOTS", 0)
    trained(tmp_path / "snapshot", epochs=1)
    if damaged:
        (tmp_path / "snapshot").write_bytes(b"cut short")
    assert trained(tmp_path / "snapshot").fingerprint() == trained().fingerprint()


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_training_a_relabelled_network_leaves_its_source_alone(tiny_source, trained, monkeypatch, precision):
    monkeypatch.setenv("XLAL_PRECISION", precision)
    tagger = xlal.load(tiny_source)
    before = encoder.logits(tagger.network, trained.layout)
    other = tagger.network.relabelled(tagger.tagset)
    np.testing.assert_array_equal(encoder.logits(other, trained.layout), before)
    train(other, trained.layout, trained.targets, Schedule(1, 16, 3e-3), seed=0, task="")
    assert not np.allclose(encoder.logits(other, trained.layout), before)
    tagger.network.use_weights()
    np.testing.assert_array_equal(encoder.logits(tagger.network, trained.layout), before)
