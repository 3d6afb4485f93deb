"""A connection to Ray, and models sent through its object store, so that no disk need be shared."""

import logging
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module, metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from xlal.errors import XlalError
from xlal.storage import atomic, cached

if TYPE_CHECKING:  # Only the processes that open a model should wait for torch.
    from xlal.model.tagger import Tagger

LOCAL = "local"
RETRIES = 3

Files = dict[str, NDArray[np.uint8]]


def imported_ray(address: str) -> Any:
    """Ray reads its settings on import. One of our own keeps to this machine, and reports to no one."""
    if address == LOCAL and "ray" not in sys.modules:
        settings = {"ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "USAGE_STATS_ENABLED": "0", "AUTH_MODE": "token"}
        for name, value in (settings | {"AUTH_TOKEN": secrets.token_hex(32)}).items():
            os.environ.setdefault(f"RAY_{name}", value)
    try:
        return import_module("ray")
    except ImportError as error:
        raise XlalError('--ray needs Ray. Install it with: pip install "xlal[ray]"') from error


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Yield the `ray` module. A program's own connection is left as it is."""
    ray = imported_ray(address)
    if ray.is_initialized():
        yield ray
        return
    options = {"include_dashboard": False} if address == LOCAL else {}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise XlalError(f"Ray cannot be reached at {address}: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def reason(error: Exception) -> str:
    """Why a task failed, without Ray's traceback if xlal itself said why."""
    cause = getattr(error, "cause", None)
    return str(cause if isinstance(cause, XlalError) else error)


@dataclass(frozen=True)
class Parcel:
    """A saved model in Ray's object store. Each machine fetches it once, into its cache, under `key`."""

    key: str
    files: Any
    size: int
    version: str

    @classmethod
    def send(cls, ray: Any, folder: Path, key: str) -> "Parcel":
        files = packed(folder)
        return cls(key, ray.put(files), sum(map(len, files.values())), metadata.version("xlal"))

    def memory(self, ray: Any, multiple: float) -> int:
        """To reserve for a task: this multiple of the model's size, if any machine has as much."""
        return int(min(multiple * self.size, max(node["Resources"].get("memory", 0) for node in ray.nodes())))

    def open(self) -> "Tagger":
        """On a worker."""
        if self.version != (own := metadata.version("xlal")):
            raise XlalError(f"a worker has xlal {own}. Install {self.version} on every machine.")
        ray = import_module("ray")
        return _loaded(cached("sources", self.key, lambda folder: unpack(ray.get(self.files), folder)))


@lru_cache(1)
def _loaded(folder: Path) -> "Tagger":
    from xlal.model import saved

    return saved.load(folder)


def packed(folder: Path) -> Files:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): np.fromfile(path, np.uint8) for path in files}


def unpack(files: Files, folder: Path, last: str = "") -> None:
    """Each file or folder whole, and `last` after the others."""
    for top in sorted({name.split("/")[0] for name in files}, key=lambda name: name == last):
        with atomic(folder / top, over_folder=True) as draft:
            for name in (name for name in files if name.split("/")[0] == top):
                (path := draft.joinpath(*name.split("/")[1:])).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(files[name].data)
