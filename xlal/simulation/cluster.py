"""Carry out runs on Ray. Sources go out and folders come back through its object store, not a shared disk."""

import logging
import os
import secrets
import sys
import tempfile
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from xlal.errors import XlalError
from xlal.model import saved
from xlal.model.source import keep_source
from xlal.model.tagger import Tagger
from xlal.progress import log
from xlal.simulation import journal
from xlal.simulation.plan import Plan
from xlal.simulation.run import Bench
from xlal.storage import atomic, cached, remove

LOCAL = "local"
RETRIES = 3
# A run's memory, as a multiple of its source's size, without and with training the whole network.
MEMORY = {False: 2.5, True: 4.5}

Files = dict[str, NDArray[np.uint8]]


class Cluster:
    """Connected within its block, at whose end it waits. A program's own connection is left as it is."""

    def __init__(self, address: str, out: Path, consolidate: bool) -> None:
        self.ray, self.address = imported_ray(address), address
        self.out, self.consolidate = out, consolidate
        self.running: dict[Any, Plan] = {}
        self._connects = not self.ray.is_initialized()

    def __enter__(self) -> Self:
        options = {"include_dashboard": False} if self.address == LOCAL else {}
        try:
            if self._connects:
                self.ray.init(self.address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except (ConnectionError, ValueError, RuntimeError) as error:
            raise XlalError(f"Ray cannot be reached at {self.address}: {error}") from error
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        try:
            self._collect(wait=failure is None)
        finally:
            if self._connects:
                self.ray.shutdown()

    def run(self, source: Tagger, plans: Sequence[Plan]) -> None:
        """Start them, and come back."""
        with tempfile.TemporaryDirectory(dir=self.out) as scratch:
            keep_source(source, folder := Path(scratch, "source"))
            files = _packed(folder)
        trains = self.consolidate or plans[0].learner != "head"
        roomiest = max(node["Resources"].get("memory", 0) for node in self.ray.nodes())
        memory = min(MEMORY[trains] * sum(map(len, files.values())), roomiest)
        remote = self.ray.remote(num_cpus=1, memory=int(memory), max_retries=RETRIES)(_carry_out)
        shared, key = self.ray.put(files), source.network.fingerprint()
        for plan in plans:
            _send_by_value(self.ray, plan)
            begun = _packed(self.out / plan.folder)
            job = remote.remote(metadata.version("xlal"), plan, key, shared, begun, self.consolidate)
            self.running[job] = plan
        self._collect(wait=False)

    def _collect(self, *, wait: bool) -> None:
        """Save each run as it ends. One that fails is reported once the others are in."""
        failure = None
        while self.running and (done := self.ray.wait(list(self.running), timeout=None if wait else 0)[0]):
            plan = self.running.pop(done[0])
            try:
                _unpack(self.ray.get(done[0]), self.out / plan.folder)
                log.info("%s: finished; %d to go", plan.folder, len(self.running))
            except self.ray.exceptions.RayError as error:
                cause = getattr(error, "cause", None)
                failure = f"{plan.folder} failed on Ray: {cause if isinstance(cause, XlalError) else error}"
                wait = True
        if failure:
            raise XlalError(failure)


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


def _send_by_value(ray: Any, plan: Plan) -> None:
    """Other machines lack the files of a user's own strategy, unless it is an installed package."""
    function = plan.strategy.entry.order or plan.strategy.entry.score
    package = getattr(getattr(function, "func", function), "__module__", "").split(".")[0]
    module = sys.modules.get(package)
    if module and package != "xlal" and "site-packages" not in str(getattr(module, "__file__", "")):
        ray.cloudpickle.register_pickle_by_value(module)


def _carry_out(version: str, plan: Plan, key: str, source: Files, begun: Files, consolidate: bool) -> Files:
    if version != (own := metadata.version("xlal")):
        raise XlalError(f"a worker has xlal {own}. Install {version} on every machine.")
    with tempfile.TemporaryDirectory() as out:
        _unpack(begun, Path(out, plan.folder))
        folder = cached("sources", key, partial(_unpack, source))
        _bench().finish(plan, _loaded(folder), Path(out), consolidate)
        return _packed(Path(out, plan.folder))


_bench, _loaded = cache(Bench), lru_cache(1)(saved.load)


def _packed(folder: Path) -> Files:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): np.fromfile(path, np.uint8) for path in files}


def _unpack(files: Files, folder: Path) -> None:
    """Each file or folder whole, and last the one that says that a run is finished."""
    for top in sorted({name.split("/")[0] for name in files}, key=lambda name: name == journal.RESULT):
        with atomic(folder / top) as draft:
            for name in (name for name in files if name.split("/")[0] == top):
                (path := draft.joinpath(*name.split("/")[1:])).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(files[name].data)
            if draft.is_dir():
                remove(folder / top)
