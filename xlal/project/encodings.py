"""A project's sentences as the source reads them, kept in its cache a sentence at a time."""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

import numpy as np
from safetensors.numpy import load, save

from xlal.model import encoder
from xlal.model.features import Projected
from xlal.model.network import Network
from xlal.model.projection import SAMPLE, Projection
from xlal.project.folder import Project
from xlal.project.store import Role, explained
from xlal.storage import digest
from xlal.text.layout import Layout

# The cache must never take the disk's last room, which answers need.
SPARE_BYTES = 50_000_000
TABLE = "CREATE TABLE IF NOT EXISTS arrays (sentence INTEGER PRIMARY KEY, content BLOB NOT NULL)"
PROJECTION = -1


def leading(sizes: dict[int, int], words: int) -> list[int]:
    """The fewest of these sentences, from the first on, that hold this many words, or else all."""
    ids, total = [], 0
    for id, size in sizes.items():
        if total >= words:
            break
        ids.append(id)
        total += size
    return ids


class Encodings:
    """The projection is fitted on the pool's `first` sentences, so the rest can be read at any time."""

    def __init__(self, project: Project, network: Network) -> None:
        self.project, self.network = project, network
        key = digest(encoder.VERSION, network.fingerprint(), project.store.settings["id"])
        self.path = project.cache / f"encodings-{key}.sqlite"
        self.first = leading(project.store.ranked(Role.POOL), SAMPLE)
        if kept := self._fetch([PROJECTION]):
            self.projection = Projection(**kept[PROJECTION])
        else:
            layout = self.layout(self.first)
            encoding = encoder.encode(network, layout)
            self.projection = Projection.fit(encoding.states, np.random.default_rng(0))
            rows = _rows(self.first, layout, Projected.of(encoding, self.projection))
            self._keep(rows | {PROJECTION: vars(self.projection)})

    def layout(self, ids: Sequence[int]) -> Layout:
        return Layout([entry.sentence for entry in self.project.store.entries(ids)])

    def has(self, id: int) -> bool:
        return bool(self._fetch([id]))

    def read(self, ids: Sequence[int]) -> Projected:
        """These sentences, end to end. Any that the cache lacks are encoded now."""
        rows = self._fetch(ids)
        if missing := [id for id in ids if id not in rows]:
            layout = self.layout(missing)
            projected = Projected.of(encoder.encode(self.network, layout), self.projection)
            self._keep(new := _rows(missing, layout, projected))
            rows |= new
        logits, vectors = (np.concatenate([rows[id][name] for id in ids]) for name in ("logits", "vectors"))
        return Projected(self.projection, logits, vectors)

    def _fetch(self, ids: Sequence[int]) -> dict[int, dict[str, np.ndarray]]:
        query = "SELECT * FROM arrays WHERE sentence IN (SELECT value FROM json_each(?))"
        with self._database() as database:
            return {id: load(content) for id, content in database.execute(query, [str(list(ids))])}

    def _keep(self, rows: dict[int, dict[str, np.ndarray]]) -> None:
        if shutil.disk_usage(self.project.folder).free > SPARE_BYTES:
            with self._database() as database:
                contents = ((id, save(arrays)) for id, arrays in rows.items())
                database.executemany("INSERT OR IGNORE INTO arrays VALUES (?,?)", contents)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """Opened for each use, so that the cache can be deleted at any time."""
        self.path.parent.mkdir(exist_ok=True)
        remedy = f"Delete {self.path.parent}, which is made again."
        with (
            explained(self.path, remedy=remedy),
            closing(sqlite3.connect(self.path, timeout=60)) as database,
            database,
        ):
            database.execute(TABLE)
            yield database


def _rows(ids: Sequence[int], layout: Layout, projected: Projected) -> dict[int, dict[str, np.ndarray]]:
    parts = (np.split(array, layout.bounds[1:-1]) for array in (projected.logits, projected.vectors))
    return {
        id: {"logits": logits, "vectors": vectors} for id, logits, vectors in zip(ids, *parts, strict=True)
    }
