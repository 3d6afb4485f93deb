"""Tag parts with Ray Data. Only words go out and tags come back: the files stay on this machine."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.model.remote import RETRIES, Parcel, connected, reason
from xlal.tagging.ledger import Tagged
from xlal.text.sentence import Corpus, Sentence

MEMORY = 2.0  # A worker's, as a multiple of the model's size.
PARTS_A_CORE = 2
MOST_PARTS = 128  # In a wave. This machine holds two waves.

Row = dict[str, Any]


@dataclass(frozen=True)
class Cluster:
    ray: Any
    foreman: Any
    model: Parcel

    @classmethod
    @contextmanager
    def at(cls, address: str, model: Path) -> Iterator["Cluster"]:
        """`model` is a folder of the cache, and has the same name in each worker's."""
        with connected(address) as ray:
            parcel = Parcel.send(ray, model, model.name)
            actor = ray.remote(num_cpus=0, max_concurrency=2, max_restarts=RETRIES, max_task_retries=RETRIES)
            foreman = actor(_Foreman).remote(parcel.memory(ray, MEMORY))
            try:
                yield cls(ray, foreman, parcel)
            finally:
                ray.kill(foreman)

    @property
    def width(self) -> int:
        return min(PARTS_A_CORE * int(self.ray.cluster_resources().get("CPU", 1)), MOST_PARTS)

    def start(self, parts: Sequence[Corpus]) -> Iterator[Tagged]:
        texts = [json.dumps([sentence.words for sentence in part.sentences]) for part in parts]
        return self._results(self.foreman.tag.remote(texts, self.model)) if texts else iter(())

    def _results(self, wave: Any) -> Iterator[Tagged]:
        try:
            rows = self.ray.get(wave)
        except self.ray.exceptions.RayError as error:
            raise XlalError(f"Tagging failed on Ray: {reason(error)}") from error
        for row in sorted(rows, key=lambda row: row["part"]):
            if row["error"]:
                raise XlalError(f"Tagging failed on Ray: {row['error']}")
            yield list(map(tuple, json.loads(row["tags"])))


class _Foreman:
    """Drives Ray Data from inside the cluster, as it cannot be driven through a ray:// connection.

    Parts go to tasks, whose processes keep the model from wave to wave. A pool of actors would end with each.
    """

    def __init__(self, memory: int) -> None:
        self.data, self.memory = import_module("ray.data"), memory

    def tag(self, texts: Sequence[str], model: Parcel) -> list[Row]:
        rows = [{"part": part, "words": words} for part, words in enumerate(texts)]
        parts = self.data.from_items(rows, override_num_blocks=len(rows))
        tag = partial(_tag, model=model)
        return parts.map(tag, num_cpus=1, memory=self.memory, max_retries=RETRIES).take_all()


def _tag(row: Row, model: Parcel) -> Row:
    sentences = [Sentence(tuple(words)) for words in json.loads(row["words"])]
    try:
        return {"part": row["part"], "tags": json.dumps(model.open().predict(sentences).tags), "error": ""}
    except XlalError as error:  # Ray Data would bury its message in tracebacks.
        return {"part": row["part"], "tags": "", "error": str(error)}
