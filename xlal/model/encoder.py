"""Run the network over a text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from xlal.model.network import Network
from xlal.model.subwords import batches
from xlal.progress import progress
from xlal.text.layout import Floats, Ints, Layout

VERSION = 1  # Part of the cache's key: raise it when an encoding would come out differently.
SUBWORDS_AT_ONCE = {"cpu": 2048, "mps": 4096, "cuda": 16384}


@dataclass(frozen=True)
class Encoding:
    """Per word, the source's logits, and its states at a third, two thirds and all of the network's depth."""

    logits: Floats
    states: Floats


def logits(network: Network, layout: Layout) -> Floats:
    """`[words, labels]`"""
    found = np.empty((layout.size, len(network.labels)), np.float32)
    for words, (read,) in _readings(network, layout, (), "Tagging"):
        found[words] = read
    return found


def encode(network: Network, layout: Layout) -> Encoding:
    depth, width = network.model.config.num_hidden_layers, network.model.config.hidden_size
    layers = [round(depth * third / 3) for third in (1, 2, 3)]
    encoding = Encoding(
        np.empty((layout.size, len(network.labels)), np.float32),
        np.empty((layout.size, 3 * width), np.float16),
    )
    for words, (read, *states) in _readings(network, layout, layers, "Encoding"):
        encoding.logits[words] = read
        encoding.states[words] = np.hstack(states)
    return encoding


def _readings(
    network: Network, layout: Layout, layers: Sequence[int], task: str
) -> Iterator[tuple[Ints, list[Floats]]]:
    # Sentences of one length share a call to attention.
    windows = sorted(network.windows(layout), key=lambda window: len(window.ids))
    with progress(task, sum(len(window.ids) for window in windows)) as advance:
        for batch in batches(windows, SUBWORDS_AT_ONCE.get(network.device.type, 2048)):
            with torch.no_grad():
                read, *states = network.read(batch, layers)
            arrays = [read.cpu().numpy(), *(state.half().cpu().numpy() for state in states)]
            yield np.concatenate([window.words for window in batch]), arrays
            advance(sum(len(window.ids) for window in batch))
