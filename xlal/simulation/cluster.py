"""Carry out runs on Ray. Sources go out and folders come back through its object store, not a shared disk."""

import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any, Self

from xlal.errors import XlalError
from xlal.model.remote import RETRIES, Files, Parcel, connected, imported_ray, packed, reason, unpack
from xlal.model.source import keep_source
from xlal.model.tagger import Tagger
from xlal.progress import log
from xlal.simulation import journal
from xlal.simulation.plan import Plan
from xlal.simulation.run import Bench

# A run's memory, as a multiple of its source's size, without and with training the whole network.
MEMORY = {False: 2.5, True: 4.5}


class Cluster:
    """Connected within its block, at whose end it waits."""

    def __init__(self, address: str, out: Path, consolidate: bool) -> None:
        self.ray, self.address = imported_ray(address), address
        self.out, self.consolidate = out, consolidate
        self.running: dict[Any, Plan] = {}
        self._connection = ExitStack()

    def __enter__(self) -> Self:
        self._connection.enter_context(connected(self.address))
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._connection:
            self._collect(wait=failure is None)

    def run(self, source: Tagger, plans: Sequence[Plan]) -> None:
        """Start them, and come back."""
        with tempfile.TemporaryDirectory(dir=self.out) as scratch:
            keep_source(source, folder := Path(scratch, "source"))
            parcel = Parcel.send(self.ray, folder, source.network.fingerprint())
        memory = parcel.memory(self.ray, MEMORY[self.consolidate or plans[0].learner != "head"])
        remote = self.ray.remote(num_cpus=1, memory=memory, max_retries=RETRIES)(_carry_out)
        for plan in plans:
            _send_by_value(self.ray, plan)
            self.running[remote.remote(plan, parcel, packed(self.out / plan.folder), self.consolidate)] = plan
        self._collect(wait=False)

    def _collect(self, *, wait: bool) -> None:
        """Save each run as it ends. One that fails is reported once the others are in."""
        failure = None
        while self.running and (done := self.ray.wait(list(self.running), timeout=None if wait else 0)[0]):
            plan = self.running.pop(done[0])
            try:
                unpack(self.ray.get(done[0]), self.out / plan.folder, last=journal.RESULT)
                log.info("%s: finished; %d to go", plan.folder, len(self.running))
            except self.ray.exceptions.RayError as error:
                failure, wait = f"{plan.folder} failed on Ray: {reason(error)}", True
        if failure:
            raise XlalError(failure)


def _send_by_value(ray: Any, plan: Plan) -> None:
    """Other machines lack the files of a user's own strategy, unless it is an installed package."""
    function = plan.strategy.entry.order or plan.strategy.entry.score
    package = getattr(getattr(function, "func", function), "__module__", "").split(".")[0]
    module = sys.modules.get(package)
    if module and package != "xlal" and "site-packages" not in str(getattr(module, "__file__", "")):
        ray.cloudpickle.register_pickle_by_value(module)


def _carry_out(plan: Plan, source: Parcel, begun: Files, consolidate: bool) -> Files:
    with tempfile.TemporaryDirectory() as out:
        unpack(begun, Path(out, plan.folder))
        _bench().finish(plan, source.open(), Path(out), consolidate)
        return packed(Path(out, plan.folder))


_bench = cache(Bench)
