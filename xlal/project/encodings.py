"""A project's sentences as the source reads them, kept in its cache a sentence at a time."""

import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cached_property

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

Rows = dict[int, dict[str, np.ndarray]]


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
            fitted = vars(Projection.fit(encoding.states, np.random.default_rng(0)))
            self._keep({PROJECTION: fitted})
            # Another process may have been first, and two fits can differ in their axes' signs.
            self.projection = Projection(**self._fetch([PROJECTION]).get(PROJECTION, fitted))
            self._keep(self._rows(self.first, layout, encoding))

    def layout(self, ids: Sequence[int]) -> Layout:
        return Layout([entry.sentence for entry in self.project.store.entries(ids)])

    def has(self, id: int) -> bool:
        return bool(self._own([id]))

    def read(self, ids: Sequence[int]) -> Projected:
        """These sentences, end to end. Any that the cache lacks are encoded now."""
        rows = self._own(ids)
        if missing := [id for id in ids if id not in rows]:
            layout = self.layout(missing)
            self._keep(new := self._rows(missing, layout, encoder.encode(self.network, layout)))
            rows |= new
        logits, vectors = (np.concatenate([rows[id][name] for id in ids]) for name in ("logits", "vectors"))
        return Projected(self.projection, logits, vectors)

    @cached_property
    def _mark(self) -> np.ndarray:
        return np.frombuffer(bytes.fromhex(self.projection.fingerprint()), np.uint8)

    def _rows(self, ids: Sequence[int], layout: Layout, encoding: encoder.Encoding) -> Rows:
        arrays = encoding.logits, self.projection(encoding.states)
        parts = zip(ids, *(np.split(array, layout.bounds[1:-1]) for array in arrays), strict=True)
        return {
            id: {"logits": logits, "vectors": vectors, "mark": self._mark} for id, logits, vectors in parts
        }

    def _own(self, ids: Sequence[int]) -> Rows:
        """Those kept under this projection. A process that outlived the cache's deletion has its own."""
        return {id: row for id, row in self._fetch(ids).items() if np.array_equal(row["mark"], self._mark)}

    def _fetch(self, ids: Sequence[int]) -> Rows:
        query = "SELECT * FROM arrays WHERE sentence IN (SELECT value FROM json_each(?))"
        with self._database() as database:
            return {id: load(content) for id, content in database.execute(query, [str(list(ids))])}

    def _keep(self, rows: Rows) -> None:
        if shutil.disk_usage(self.project.folder).free > SPARE_BYTES:
            with self._database() as database:
                contents = ((id, save(arrays)) for id, arrays in rows.items())
                clash = "IGNORE" if PROJECTION in rows else "REPLACE"
                database.executemany(f"INSERT OR {clash} INTO arrays VALUES (?,?)", contents)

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
