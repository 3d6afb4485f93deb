"""Run the network over a text, and keep a pool's encoding on disk."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap

from xlal.errors import XlalError
from xlal.model.network import Network
from xlal.model.subwords import batches
from xlal.progress import progress
from xlal.storage import cached, digest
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


def encode(network: Network, layout: Layout, folder: Path | None = None) -> Encoding:
    """Encode in memory, or into `folder`."""
    depth, width = network.model.config.num_hidden_layers, network.model.config.hidden_size
    layers = [round(depth * third / 3) for third in (1, 2, 3)]

    def array(name: str, columns: int, dtype: type) -> Floats:
        shape = (layout.size, columns)
        return np.empty(shape, dtype) if folder is None else open_memmap(folder / name, "w+", dtype, shape)

    encoding = Encoding(
        array("logits.npy", len(network.labels), np.float32), array("states.npy", 3 * width, np.float16)
    )
    for words, (read, *states) in _readings(network, layout, layers, "Encoding"):
        encoding.logits[words] = read
        encoding.states[words] = np.hstack(states)
    return encoding


def encode_cached(network: Network, layout: Layout) -> Encoding:
    """The encoding of this text by this model, made once and memory-mapped."""
    # By subwords, so that a change to the tokenizer counts as much as one to the text.
    text = hashlib.sha256()
    for window in network.windows(layout):
        text.update(window.ids.tobytes() + window.cuts.tobytes())
    key = digest(VERSION, network.fingerprint(), str(network.dtype), text.hexdigest())

    def make(folder: Path) -> None:
        # A memory map that outgrows its disk kills the process without a word.
        needed = layout.size * (6 * network.model.config.hidden_size + 4 * len(network.labels))
        if needed > shutil.disk_usage(folder).free:
            raise XlalError(
                f"Encoding {layout.size:,} words needs {needed / 1e9:.1f} GB in {folder.parent}. "
                "Free some space, or set XLAL_CACHE to a folder on another disk."
            )
        encode(network, layout, folder)

    folder = cached("encodings", key, make)
    return Encoding(*(np.load(folder / name, mmap_mode="c") for name in ("logits.npy", "states.npy")))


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
