import numpy as np
import pytest
import torch

from xlal.model import encoder, narrowing
from xlal.model.narrowing import Narrowing
from xlal.model.network import Network
from xlal.text.layout import Layout

TAGS = ["O", "B-PER", "I-PER"]


@pytest.fixture
def network(make_checkpoint, monkeypatch):
    monkeypatch.setenv("XLAL_PRECISION", "fp32")
    monkeypatch.setattr(narrowing, "FEWEST_WORDS", 100)
    monkeypatch.setattr(narrowing, "PENALTY", 1e-5)
    return Network.load(make_checkpoint(TAGS))


def fit(network, corpus):
    return Narrowing.fit(network, Layout(corpus.sentences), np.random.default_rng(0))


def test_neurons_that_are_constant_or_repeat_others_go_at_no_cost(network, pool, held_out):
    for layer in (1, 2):
        weight, bias, out = (
            network.weights[f"roberta.encoder.layer.{layer}.{part}"]
            for part in ("intermediate.dense.weight", "intermediate.dense.bias", "output.dense.weight")
        )
        weight[:24], bias[:24] = 0, 1
        weight[24:48], bias[24:48] = weight[48:72], bias[48:72]
        out[:, 24:48] /= 20
    found, text = fit(network, pool), Layout(held_out.sentences)
    assert found.kept.tolist() == [list(range(48, 96))] * 2
    np.testing.assert_allclose(
        encoder.logits(found.of(network), text), encoder.logits(network, text), atol=0.01
    )


def test_the_rest_is_made_up_by_least_squares(network, pool):
    found, block, seen = fit(network, pool), network.model.roberta.encoder.layer[1], []
    block.intermediate.register_forward_hook(lambda module, given, rows: seen.append(rows[0]))
    with torch.no_grad():
        for window in network.windows(Layout(pool.sentences)):
            network.model(torch.from_numpy(window.ids)[None])
        wanted = block.output.dense(neurons := torch.cat(seen))
    rows = np.column_stack([neurons[:, found.kept[0]], np.ones(len(neurons))])
    best = np.linalg.lstsq(rows, wanted, rcond=None)[0]
    np.testing.assert_allclose(np.column_stack([found.weights[0], found.biases[0]]), best.T, atol=2e-3)


def test_a_short_text_or_another_architecture_is_left_alone(network, make_checkpoint, pool):
    assert Narrowing.fit(network, Layout(pool.sentences[:3]), np.random.default_rng(0)) is None
    assert fit(Network.load(make_checkpoint(TAGS, "electra")), pool) is None
