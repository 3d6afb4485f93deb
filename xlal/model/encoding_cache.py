"""A text's encoding, kept on disk."""

import hashlib
import shutil
from pathlib import Path

import numpy as np

from xlal.errors import XlalError
from xlal.model import encoder
from xlal.model.encoder import Encoding
from xlal.model.network import Network
from xlal.storage import cached, digest
from xlal.text.layout import Layout


def encode_cached(network: Network, layout: Layout) -> Encoding:
    """The encoding of this text by this model, made once and memory-mapped."""
    # By subwords, so that a change to the tokenizer counts as much as one to the text.
    text = hashlib.sha256()
    for window in network.windows(layout):
        text.update(window.ids.tobytes() + window.cuts.tobytes())
    key = digest(encoder.VERSION, network.fingerprint(), str(network.dtype), text.hexdigest())

    def make(folder: Path) -> None:
        needed = layout.size * (6 * network.model.config.hidden_size + 4 * len(network.labels))
        if needed > shutil.disk_usage(folder).free:
            raise XlalError(
                f"Encoding {layout.size:,} words needs {needed / 1e9:.1f} GB in {folder.parent}. "
                "Free some space, or set XLAL_CACHE to a folder on another disk."
            )
        for name, array in vars(encoder.encode(network, layout)).items():
            np.save(folder / name, array)

    folder = cached("encodings", key, make)
    return Encoding(*(np.load(folder / name, mmap_mode="c") for name in ("logits.npy", "states.npy")))
