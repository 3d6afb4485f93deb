"""A text's encoding, kept on disk a part at a time, so that an interruption loses only the last part."""

import hashlib
import os
import shutil
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from xlal.errors import XlalError
from xlal.model import encoder
from xlal.model.encoder import Encoding
from xlal.model.features import Projected
from xlal.model.hardware import trim_heap
from xlal.model.network import Network
from xlal.model.projection import SAMPLE, Projection
from xlal.progress import progress
from xlal.storage import cache_folder, cached, digest, locked, remedy, remove_drafts, write_text
from xlal.text.layout import Floats, Layout, runs
from xlal.text.sentence import Sentence

PART = 12_000  # Words: half a minute in fp32 on two cores.
# Whole states serve every seed, but take six times the disk. A longer text keeps only its vectors.
MOST_KEPT_WHOLE = 250_000
# More vectors than this stay on disk, and are read as they are needed.
MOST_IN_MEMORY = 1_000_000
DONE, PROJECTION = "words.txt", "projection.safetensors"


def encode_cached(network: Network, layout: Layout) -> Encoding:
    """The encoding of this text by this model, made once and memory-mapped."""
    width = 3 * network.model.config.hidden_size
    return Encoding(*_kept(network, layout, _key(network, layout), width, lambda states: states))


def project_pool(network: Network, layout: Layout, seed: int) -> Projected:
    """Under a projection fitted on it. A long text has one for all seeds, so that it is encoded once."""
    if layout.size <= MOST_KEPT_WHOLE:
        encoding = encode_cached(network, layout)
        return Projected.of(encoding, Projection.fit(encoding.states, np.random.default_rng(seed)))

    def fit(folder: Path) -> None:
        sample = encoder.encode(network, layout.sample(SAMPLE, rng := np.random.default_rng(0))[0])
        save_file(vars(Projection.fit(sample.states, rng)), folder / PROJECTION)

    # Kept, as another number of threads would fit one that the vectors so far do not share.
    path = cached("projections", key := _key(network, layout), fit) / PROJECTION
    try:
        projection = Projection(**load_file(path))
    except (SafetensorError, FileNotFoundError) as error:
        raise XlalError(f"{path} is damaged. {remedy(path)}") from error
    return _projected(network, layout, key, projection)


def project_text(network: Network, layout: Layout, projection: Projection) -> Projected:
    if layout.size <= MOST_KEPT_WHOLE:
        return Projected.of(encode_cached(network, layout), projection)
    return _projected(network, layout, _key(network, layout), projection)


def _projected(network: Network, layout: Layout, key: str, projection: Projection) -> Projected:
    key = digest(key, projection.fingerprint())
    logits, vectors = _kept(network, layout, key, projection.matrix.shape[1], projection)
    return Projected(projection, logits, np.array(vectors) if layout.size <= MOST_IN_MEMORY else vectors)


def _key(network: Network, layout: Layout) -> str:
    """By each word type's subwords, so that a change to the tokenizer counts as much as one to the text."""
    text, types = hashlib.sha256(layout.bounds.tobytes()), layout.word_types
    text.update(layout.type_of.tobytes())
    for start in range(0, len(types), PART):
        for window in network.windows(Layout([Sentence(tuple(types[start : start + PART]))])):
            text.update(window.ids.tobytes() + window.cuts.tobytes())
    return digest(encoder.VERSION, network.fingerprint(), network.precision, PART, text.hexdigest())


def _kept(
    network: Network, layout: Layout, key: str, width: int, reduce: Callable[[Floats], Floats]
) -> list[Floats]:
    """The logits, and what `reduce` makes of the states. Other processes wait for the one that encodes."""
    folder = cache_folder() / "encodings" / key
    rows = {"logits": np.dtype(("<f4", (len(network.labels),))), "states": np.dtype(("<f2", (width,)))}
    if not layout.size:
        return [np.empty(0, row) for row in rows.values()]
    sizes = [row.itemsize for row in rows.values()]
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder.with_suffix(".lock")), ExitStack() as opened:
        files: list[BinaryIO] = [opened.enter_context((folder / name).open("a+b")) for name in rows]
        kept = _words_done(folder, files, sizes)
        if left := [run for run in runs(layout.bounds, PART) if layout.bounds[run[1]] > kept]:
            done = int(layout.bounds[left[0][0]])
            remove_drafts(folder)
            write_text(folder / DONE, str(done))
            for file, size in zip(files, sizes, strict=True):
                file.truncate(done * size)
            with progress("Encoding", layout.size, done) as advance:
                for first, stop in left:
                    _check_room(folder, layout.size - done, sum(sizes))
                    encoding = encoder.encode(network, part := Layout(layout.sentences[first:stop]))
                    _append(files, [encoding.logits, reduce(encoding.states)])
                    write_text(folder / DONE, str(done := done + part.size))
                    advance(part.size)
            trim_heap()
        return [
            np.memmap(file, row, "c", shape=layout.size)
            for file, row in zip(files, rows.values(), strict=True)
        ]


def _words_done(folder: Path, files: Sequence[BinaryIO], sizes: Sequence[int]) -> int:
    """Those that were counted once they were on disk, and that every file still holds."""
    try:
        counted = int((folder / DONE).read_bytes())
    except (FileNotFoundError, ValueError):
        return 0
    held = (file.seek(0, os.SEEK_END) // size for file, size in zip(files, sizes, strict=True))
    return max(min(counted, *held), 0)


def _append(files: Sequence[BinaryIO], arrays: Sequence[Floats]) -> None:
    for file, array in zip(files, arrays, strict=True):
        try:
            file.write(np.ascontiguousarray(array).data)
            file.flush()
            os.fsync(file.fileno())
        except OSError as error:
            error.filename = file.name
            raise


def _check_room(folder: Path, words: int, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if words * size > shutil.disk_usage(folder).free:
        raise XlalError(
            f"Encoding {words:,} more words needs {words * size / 1e9:.1f} GB in {folder.parent}. "
            "Free some space, or set XLAL_CACHE to a folder on another disk."
        )
