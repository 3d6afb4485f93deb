import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from torch import nn

import xlal
from xlal.model import attention, encoder, hardware, int8, kernels
from xlal.text.layout import Layout, bounds_of

pytestmark = pytest.mark.skipif(not hardware.has_int8(), reason="int8 needs an x86 CPU with AVX2")


def as_products(rows):
    """Whose output is these rows."""
    down, across = (np.ones(size, "f") for size in rows.shape)
    return kernels.Products((rows.numpy() - 1) / 2, 3 * down, 2 * down, across, -2 * across)


@pytest.mark.parametrize("width", [8, 24, 64])
def test_attention_against_its_formula(width):
    lengths = [1, 7, 16, 17, 3, 130]
    states = 3 * torch.randn(sum(lengths), 3, 2, width, generator=torch.Generator().manual_seed(0))
    expected = []
    for sentence in states.split(lengths):
        query, key, value = sentence.permute(1, 2, 0, 3)
        expected.append(((query @ key.mT / width**0.5).softmax(-1) @ value).transpose(0, 1))
    found = attention.attend(as_products(states.flatten(1)), 2, bounds_of(lengths))
    np.testing.assert_allclose(found, torch.cat(expected).flatten(1), atol=2e-3)


def test_gelu_and_layer_norm_against_torch():
    rows, ones = torch.linspace(-12, 12, 4000).view(400, 10), np.ones(10, "f")
    codes, lows, steps = kernels.activated(as_products(rows), 0 * ones, ones)
    errors = lows[:, None] + steps[:, None] * codes - nn.functional.gelu(rows).numpy()
    assert (abs(errors) < 1e-3 + steps[:, None] / 2).all()
    other, (weight, bias) = rows.sin(), torch.randn(2, 10)
    found = kernels.normalised(as_products(rows), other.numpy(), weight.numpy(), bias.numpy(), 1e-5)
    np.testing.assert_allclose(found, nn.functional.layer_norm(rows + other, [10], weight, bias), atol=5e-3)


@torch.no_grad()
def relative_error():
    """Of two layers side by side, on rows in which two channels dwarf the rest, as XLM-R's do."""
    torch.manual_seed(0)
    parts, rows = [nn.Linear(256, 64), nn.Linear(256, 32)], torch.randn(400, 256)
    rows[:, :2] = 20 * rows[:, :2] + 200
    for part in parts:
        part.weight[:, :2] /= 100
    layer = int8.Int8Linear(parts, rows[:200])
    exact = torch.cat([part(rows[200:]) for part in parts], dim=1)
    return float((int8.finished(layer(rows[200:])) - exact).std() / exact.std())


def test_outlying_channels_cost_little_precision():
    assert relative_error() < 0.015


def test_a_cpu_with_only_avx2_does_not_overflow_and_trains_in_fp32():
    check = (
        f"import runpy, torch; from xlal.model import hardware; tests = runpy.run_path({__file__!r});"
        "print(hardware.precision(torch.device('cpu')), tests['relative_error']())"
    )
    limited = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    dtype, error = subprocess.check_output([sys.executable, "-c", check], env=limited, text=True).split()
    assert dtype == "torch.float32"
    assert float(error) < 0.02


def test_a_sentence_reads_the_same_whatever_is_beside_it_and_on_any_cores(tiny_source, pool):
    network, cores = xlal.load(tiny_source).network, torch.get_num_threads()
    assert network.precision == "int8"
    alone = encoder.encode(network, Layout(pool.sentences[:1])).states
    try:
        torch.set_num_threads(3)
        together = encoder.encode(xlal.load(tiny_source).network, Layout(pool.sentences[:200])).states
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(cores)
    np.testing.assert_array_equal(together[: len(alone)], alone)


def test_each_worker_has_one_core_and_other_threads_keep_theirs():
    def counts(_):
        time.sleep(0.1)
        with ThreadPoolExecutor(1) as other:
            return torch.get_num_threads(), other.submit(torch.get_num_threads).result()

    cores = torch.get_num_threads()
    try:
        torch.set_num_threads(2)
        assert list(hardware.a_core_each(counts, range(4)))[-1] == (1, 2)
    finally:
        torch.set_num_threads(cores)


def test_an_interrupt_does_not_wait_for_the_work_that_is_left(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    monkeypatch.setattr(torch, "set_num_threads", lambda count: None)
    begun = []

    def work(item):
        begun.append(item)
        if item == 0:
            raise KeyboardInterrupt
        time.sleep(0.01)

    with pytest.raises(KeyboardInterrupt):
        list(hardware.a_core_each(work, range(1000)))
    assert len(begun) < 500
