"""Published corpora: pinned by checksum, downloaded once, and never shipped with xlal."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xlal import formats
from xlal.errors import XlalError
from xlal.progress import log
from xlal.storage import atomic, cache_folder, locked, remove
from xlal.text.sentence import Corpus


@dataclass(frozen=True)
class Published:
    """A file at `url`. `path` is its place under `XLAL_DATA`; `licence` is shown when it is downloaded."""

    path: str
    url: str
    sha256: str
    licence: str = ""

    def local_copy(self) -> Path | None:
        folder = os.environ.get("XLAL_DATA")
        copy = Path(folder).expanduser() / self.path if folder else None
        return copy if copy and copy.is_file() else None

    def digest(self) -> str:
        """The SHA-256 of the file that `fetch` gives, with no download."""
        copy = self.local_copy()
        return (copy and _checksum(copy)) or self.sha256

    def fetch(self) -> Path:
        if copy := self.local_copy():
            if self.digest() != self.sha256:
                log.warning("%s differs from the published file, so scores may differ too.", copy)
            return copy
        target = cache_folder() / "corpora" / self.sha256[:16] / Path(self.path).name
        if _checksum(target) != self.sha256:
            with locked(target.parent.with_suffix(".lock")):
                if _checksum(target) != self.sha256:
                    for left in target.parent.glob("tmp*"):  # By pooch, if it was killed.
                        remove(left)
                    with atomic(target) as draft:
                        self._download(draft)
        return target

    def _download(self, path: Path) -> None:
        import pooch

        log.warning("Downloading %s. %s", self.path, self.licence)
        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(self.url, f"sha256:{self.sha256}", path.name, path.parent)
        except ValueError as error:
            raise XlalError(
                f"{self.url} does not match its pinned checksum, and was not kept. "
                "Try again; if it recurs, the network or the server is changing the file."
            ) from error
        except OSError as error:
            if error.errno:  # The disk's. Those of the network have none.
                raise
            raise XlalError(
                f"Cannot download {self.url} ({type(error).__name__}). Check the connection, or save "
                f"the file as {self.path} in a folder and set XLAL_DATA to that folder."
            ) from error


def _checksum(path: Path) -> str | None:
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None


Data = str | Path | Published | Corpus


def corpus_of(data: Data, **reading: Any) -> Corpus:
    """Fetch and read, so far as that is still to do. `reading` goes to `formats.read`."""
    if isinstance(data, Corpus):
        return data
    return formats.read(data.fetch() if isinstance(data, Published) else data, **reading)
