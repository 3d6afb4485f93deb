"""A project's SQLite file: its text, which never changes, and its log, which only grows."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.text.sentence import Origin, Sentence
from xlal.text.spelling import folded

FORMAT = 2  # Its log can hold more than that of 1, which becomes 2 when it is next added to.
APPLICATION = 0x786C616C  # "xlal"
TABLES = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE documents (id INTEGER PRIMARY KEY, file TEXT NOT NULL, line INTEGER NOT NULL);
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY, document INTEGER NOT NULL REFERENCES documents, role TEXT NOT NULL,
    rank INTEGER NOT NULL, size INTEGER NOT NULL, folded TEXT NOT NULL,
    line INTEGER NOT NULL, offset INTEGER, words TEXT NOT NULL, text TEXT, offsets TEXT NOT NULL
);
CREATE INDEX by_rank ON sentences (role, rank, size);
CREATE TABLE log (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, who TEXT NOT NULL,
    at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')), seconds REAL NOT NULL,
    body TEXT NOT NULL
);
CREATE TRIGGER no_changes BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE TRIGGER no_deletions BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
"""
_SENTENCES = """
SELECT sentences.id, role, file, documents.line, sentences.line, offset, words, text, offsets
FROM sentences JOIN documents ON documents.id = document
"""


class StoreError(XlalError):
    """The disk refused, or the file is damaged. Nothing was changed, and it may be tried again."""


class Role(StrEnum):
    POOL = "pool"
    HELD_OUT = "held-out"
    DUPLICATE = "duplicate"
    JUNK = "junk"


@dataclass(frozen=True, slots=True)
class Entry:
    """A sentence of the project. Ids follow the order of the text."""

    id: int
    role: Role
    sentence: Sentence


def create(path: Path, settings: dict[str, Any], entries: Sequence[Entry], ranks: Sequence[int]) -> None:
    """`ranks` give the sentences a random order, which is fixed here once."""
    documents: dict[tuple[str, int], int] = {}
    fold = cache(folded)

    def row(entry: Entry, rank: int) -> tuple[object, ...]:
        sentence, origin = entry.sentence, entry.sentence.origin
        assert origin is not None
        document = documents.setdefault((origin.file, origin.document), len(documents))
        return (
            *(entry.id, document, entry.role, rank, len(sentence), "".join(map(fold, sentence.words))),
            *(origin.lines[0], origin.offset, _json(sentence.words), sentence.text, _json(sentence.offsets)),
        )

    with explained(path, writing=True), closing(sqlite3.connect(path)) as database:
        database.executescript(f"PRAGMA application_id={APPLICATION}; PRAGMA user_version={FORMAT}; {TABLES}")
        with database:
            database.executemany(
                "INSERT INTO settings VALUES (?,?)", ((k, _json(v)) for k, v in settings.items())
            )
            database.executemany(f"INSERT INTO sentences VALUES (?{',?' * 10})", map(row, entries, ranks))
            database.executemany(
                "INSERT INTO documents VALUES (?,?,?)", ((n, *place) for place, n in documents.items())
            )
        # So that the model, reading in another process, never holds up an answer.
        database.execute("PRAGMA journal_mode=WAL")


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        with explained(path):
            self._database = sqlite3.connect(path, timeout=20, isolation_level=None, check_same_thread=False)
        ((application, self._version),) = self._ask(
            "SELECT * FROM pragma_application_id, pragma_user_version"
        )
        if application != APPLICATION:
            raise XlalError(f"{path} is damaged, or is not xlal's. Restore it from a copy.")
        if self._version > FORMAT:
            raise XlalError(f"{path} was saved by a newer xlal. Upgrade xlal to open it.")
        self._ask("PRAGMA synchronous=FULL")
        self._ask("PRAGMA fullfsync=ON")
        with self.parsing():
            self.settings = {name: json.loads(value) for name, value in self._ask("SELECT * FROM settings")}
        self.entry = lru_cache(4096)(self._entry)

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def parsing(self) -> Iterator[None]:
        """SQLite notices damage to its own structure, but not to what a row holds."""
        try:
            yield
        except (ValueError, LookupError, TypeError) as error:
            raise StoreError(f"{self.path} is damaged ({error}). Restore it from a copy.") from error

    def files(self) -> list[str]:
        return [file for (file,) in self._ask("SELECT DISTINCT file FROM documents")]

    def ranked(self, role: Role) -> dict[int, int]:
        """These sentences' ids and lengths, in their random order."""
        return dict(self._ask("SELECT id, size FROM sentences WHERE role = ? ORDER BY rank", role))

    def entries(self, ids: Iterable[int]) -> list[Entry]:
        """In the order given."""
        ids = list(ids)
        found = self._entries("sentences.id IN (SELECT value FROM json_each(?))", _json(ids))
        by_id = {entry.id: entry for entry in found}
        with self.parsing():
            return [by_id[id] for id in ids]

    def around(self, id: int, reach: int) -> list[Entry]:
        """A sentence, and up to `reach` on each side of it in its document."""
        same_document = "document = (SELECT document FROM sentences WHERE id = ?1)"
        return self._entries(f"sentences.id BETWEEN ?1 - ?2 AND ?1 + ?2 AND {same_document}", id, reach)

    def containing(self, letters: str) -> list[int]:
        """The pool's sentences that hold these letters, once folded and rid of spaces, in order."""
        query = "SELECT id FROM sentences NOT INDEXED WHERE role = ? AND instr(folded, ?) ORDER BY id"
        return [id for (id,) in self._ask(query, Role.POOL, letters)]

    def log(self, after: int, through: int, voter: str | None = None) -> Iterator[dict[str, Any]]:
        """With a `voter`, no labels but that person's votes."""
        own = "who = ?3 AND json_extract(body, '$.vote')"
        seen = f"?3 IS NULL OR kind IN ('types', 'undo', 'restore') OR ({own})"
        names = ("number", "id", "kind", "who", "at", "seconds")
        for *values, body in self._ask(
            f"SELECT * FROM log WHERE number > ?1 AND number <= ?2 AND ({seen}) ORDER BY 1",
            after,
            through,
            voter,
        ):
            yield dict(zip(names, values, strict=True)) | json.loads(body)

    def append(self, id: str, kind: str, who: str, seconds: float, body: dict[str, Any]) -> None:
        """Call it inside `transaction`."""
        query = "INSERT INTO log (id, kind, who, seconds, body) VALUES (?,?,?,?,?)"
        if self._version < FORMAT:
            self._database.execute(f"PRAGMA user_version={FORMAT}")
        self._database.execute(query, (id, kind, who, seconds, _json(body)))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """No other process writes during the block, and what it appends is on disk when it ends."""
        with explained(self.path, writing=True), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield

    def _entry(self, id: int) -> Entry:
        for entry in self._entries("sentences.id = ?", id):
            return entry
        raise XlalError(f"The project has no sentence {id}.")

    def _entries(self, condition: str, *values: object) -> list[Entry]:
        entries = []
        with self.parsing():
            rows = self._ask(f"{_SENTENCES} WHERE {condition} ORDER BY sentences.id", *values)
            for id, role, file, document, line, offset, listed, text, placed in rows:
                words, offsets = tuple(json.loads(listed)), json.loads(placed)
                origin = Origin(file, [line] * len(words), offset, document)
                sentence = Sentence(words, origin, text, offsets and tuple(map(tuple, offsets)))
                entries.append(Entry(id, Role(role), sentence))
        return entries

    def _ask(self, query: str, *values: object) -> list[Any]:
        with explained(self.path):
            return self._database.execute(query, values).fetchall()


@contextmanager
def explained(
    path: Path, *, writing: bool = False, remedy: str = "Restore it from a copy."
) -> Iterator[None]:
    """Turn SQLite's errors into ones that say what to do."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise StoreError(
            f"{path} cannot be {'written' if writing else 'read'}: {error}. "
            "Check that its disk has room, and that you may write in its folder."
        ) from error
    except sqlite3.DatabaseError as error:
        raise StoreError(f"{path} is damaged, or is not xlal's ({error}). {remedy}") from error


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
