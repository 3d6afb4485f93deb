"""The tags of finished parts, kept beside the output until it is whole.

Each is filed under its words and its tagger. So it is never used for anything else, and still holds when the
rest of the input is mended, or the output's format is changed.
"""

import glob
import json
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from xlal import storage
from xlal.text.sentence import Corpus

Tagged = Sequence[tuple[str, ...]]

_LOCK = "lock"


@dataclass(frozen=True)
class Ledger:
    folder: Path
    tagger: str

    @classmethod
    @contextmanager
    def beside(cls, out: Path, tagger: str) -> Iterator["Ledger"]:
        """It outlives the block only if that fails after some work."""
        out = out.resolve()
        folder, began, ended = out.with_name(f".{out.name}.progress"), False, False
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with storage.locked(
                folder / _LOCK, f"Another xlal is tagging into {out}. Wait for it, or stop it."
            ):
                began = True
                storage.remove_drafts(out.parent, glob.escape(out.name))
                yield cls(folder, tagger)
                ended = True
        finally:
            if ended or (began and all(path.name == _LOCK for path in folder.iterdir())):
                storage.remove(folder)

    def get(self, part: Corpus) -> Tagged | None:
        with suppress(FileNotFoundError, zlib.error):  # zlib's checksum shows up a damaged one.
            return list(map(tuple, json.loads(zlib.decompress(self._path(part).read_bytes()))))
        return None

    def put(self, part: Corpus, tags: Tagged) -> None:
        with storage.atomic(self._path(part)) as draft:
            draft.write_bytes(zlib.compress(json.dumps(tags).encode(), 1))

    def _path(self, part: Corpus) -> Path:
        return self.folder / storage.digest(self.tagger, [sentence.words for sentence in part.sentences])
