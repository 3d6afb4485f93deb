import os
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from torch import nn

import xlal
from xlal.model import attention, encoder, hardware, int8
from xlal.text.layout import Layout, bounds_of

pytestmark = pytest.mark.skipif(not int8.available(), reason="int8 needs an x86 CPU with AVX2")


@pytest.mark.parametrize("width", [8, 24, 64])
def test_attention_against_its_formula(width):
    lengths = [1, 7, 16, 17, 3, 130]
    states = 3 * torch.randn(sum(lengths), 3, 2, width, generator=torch.Generator().manual_seed(0))
    expected = []
    for sentence in states.split(lengths):
        query, key, value = sentence.permute(1, 2, 0, 3)
        expected.append(((query @ key.mT / width**0.5).softmax(-1) @ value).transpose(0, 1))
    found = attention.attend(states.numpy(), bounds_of(lengths))
    np.testing.assert_allclose(found, torch.cat(expected), atol=2e-3)


@torch.no_grad()
def relative_error(gelu):
    """Of two layers side by side, on rows in which two channels dwarf the rest, as XLM-R's do."""
    torch.manual_seed(0)
    parts, rows = [nn.Linear(256, 64), nn.Linear(256, 32)], torch.randn(400, 256)
    rows[:, :2] = 20 * rows[:, :2] + 200
    for part in parts:
        part.weight[:, :2] /= 100
    layer = int8.Int8Linear(parts, gelu=gelu)
    layer(rows[:200])
    exact = torch.cat([part(rows[200:]) for part in parts], dim=1)
    exact = nn.functional.gelu(exact) if gelu else exact
    return float((layer(rows[200:]) - exact).std() / exact.std())


@pytest.mark.parametrize("gelu", [False, True])
def test_outlying_channels_cost_little_precision(gelu):
    assert relative_error(gelu) < 0.015


def test_a_cpu_with_only_avx2_does_not_overflow_and_trains_in_fp32():
    check = (
        f"import runpy, torch; from xlal.model import hardware; tests = runpy.run_path({__file__!r});"
        "print(hardware.precision(torch.device('cpu')), tests['relative_error'](False))"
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
