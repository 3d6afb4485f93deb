"""Run the network over a text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from xlal.model import hardware
from xlal.model.network import Network
from xlal.model.subwords import Window, batches
from xlal.progress import progress
from xlal.text.layout import Floats, Ints, Layout

VERSION = 2  # Part of the cache's key: raise it when an encoding would come out differently.
SUBWORDS_AT_ONCE = {"int8": 640, "cpu": 2048, "mps": 4096, "cuda": 16384}


@dataclass(frozen=True)
class Encoding:
    """Per word, the source's logits, and its states at a third, two thirds and all of the network's depth."""

    logits: Floats
    states: Floats


def logits(network: Network, layout: Layout) -> Floats:
    """`[words, labels]`"""
    found = np.empty((layout.size, len(network.labels)), np.float32)

    def keep(words: Ints, read: list[Tensor]) -> None:
        found[words] = read[0].cpu().numpy()

    _read(network, layout, (), keep, "Tagging")
    return found


def encode(network: Network, layout: Layout) -> Encoding:
    encoding = Encoding(
        np.empty((layout.size, len(network.labels)), np.float32),
        np.empty((layout.size, 3 * network.model.config.hidden_size), np.float16),
    )

    def keep(words: Ints, read: list[Tensor]) -> None:
        logits, last, *means = read
        encoding.logits[words] = logits.cpu().numpy()
        encoding.states[words] = torch.cat([*means, last], dim=1).half().cpu().numpy()

    _read(network, layout, [round(network.depth * third / 3) for third in (1, 2)], keep, "Encoding")
    return encoding


def _read(
    network: Network,
    layout: Layout,
    layers: Sequence[int],
    keep: Callable[[Ints, list[Tensor]], None],
    task: str,
) -> None:
    @torch.no_grad()
    def read(batch: list[Window]) -> int:
        keep(np.concatenate([window.words for window in batch]), network.read(batch, layers))
        return sum(len(window.ids) for window in batch)

    # Sentences of one length share a call to attention.
    windows = sorted(network.windows(layout), key=lambda window: len(window.ids))
    size = SUBWORDS_AT_ONCE.get("int8" if network.int8 else network.device.type, 2048)
    work = list(batches(windows, size))
    with progress(task, sum(len(window.ids) for window in windows)) as advance:
        for done in hardware.a_core_each(read, work) if network.int8 else map(read, work):
            advance(done)
