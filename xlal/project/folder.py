"""A project: one folder, which holds all that it needs and can be moved."""

import getpass
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from xlal.errors import XlalError
from xlal.model.origin import Origin
from xlal.project import types
from xlal.project.history import History, Kind
from xlal.project.store import Role, Store
from xlal.storage import write_text
from xlal.text.segment import Conventions
from xlal.text.tags import TagSet

STORE, TYPES, GUIDELINES = "project.sqlite", "types.toml", "guidelines.txt"
SOURCE, MODEL, CACHE = "source", "model", "cache"


def is_project(folder: object) -> bool:
    return isinstance(folder, str | Path) and (Path(folder) / STORE).is_file()


def check_not_a_projects(path: Path) -> None:
    """Refuse to write over any project's own files. Others may be kept in its folder."""
    path = path.resolve()
    for part in (path, *path.parents):
        name = part.name.lower()
        if (name in (TYPES, GUIDELINES, SOURCE, MODEL, CACHE) or name.startswith(STORE)) and is_project(
            part.parent
        ):
            raise XlalError(f"{path} is one of a project's own files. Give the output another name.")


def user_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # Containers run as users who have no name.
        return "unnamed"


class Project:
    """Several processes may have one open at once. Each sees the others' work at its next `sync`."""

    def __init__(self, folder: str | Path, *, through: int = sys.maxsize, voter: str | None = None) -> None:
        """With `through`, it is as it was after that entry of the log, and stays so.

        With a `voter`, it holds only that person's answers, and takes new ones as votes.
        """
        if not is_project(folder):
            raise XlalError(f"{folder} is not a project: it has no {STORE}. Make one with xlal init.")
        self.folder = Path(folder)
        self.cache = self.folder / CACHE
        self.adapted, self.adapting_note = self.cache / "adapted", self.cache / "adapting.txt"
        self.store = Store(self.folder / STORE)
        with self.store.parsing():
            self.conventions = Conventions(**self.store.settings["conventions"])
        self.history, self._last, self.voter = History(), through, voter
        self.sync()

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """With any edits to its types taken in."""
        project = cls(folder)
        project.adopt_types()
        return project

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.store.close()

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def tagset(self) -> TagSet:
        return TagSet.of(self.history.names)

    @property
    def source(self) -> Path:
        return self.adapted if self.adapted.exists() else self.folder / SOURCE

    @property
    def awaits_adapting(self) -> bool:
        return Origin.read(self.source) is not None

    @cached_property
    def held_out(self) -> list[int]:
        """The held-out sentences, in the order in which they are offered."""
        return list(self.store.ranked(Role.HELD_OUT))

    def came_from(self, path: Path) -> bool:
        """Whether some of the text was read from this file."""
        bases = (".", self.store.settings["made_in"])
        inputs = (Path(base, file).resolve() for base in bases for file in self.store.files())
        return path.exists() and path.resolve() in inputs

    def guidelines(self) -> str:
        path = self.folder / GUIDELINES
        try:
            return path.read_text("utf-8-sig") if path.is_file() else ""
        except UnicodeDecodeError as error:
            raise XlalError(f"{path} is not UTF-8. Save it as UTF-8 text.") from error

    def sync(self) -> None:
        with self.store.parsing():
            self.history.replay(self.store.log(self.history.through, self._last, self.voter))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Within the block the history is the latest, and `append` may be called."""
        with self.store.transaction():
            self.sync()
            yield
        self.sync()

    def append(self, kind: Kind, who: str, *, id: str | None = None, seconds: float = 0, **body: Any) -> None:
        if self.voter is not None and kind not in (Kind.TYPES, Kind.TEAM, Kind.PACKET):
            who, body = self.voter, body | {"vote": True}
        self.store.append(id or uuid.uuid4().hex, kind, who, seconds, body)

    def adopt_types(self) -> None:
        """Log what has changed in the types' file. A lost file is written again from the log."""
        path = self.folder / TYPES
        if not path.exists():
            write_text(path, types.as_toml(self.history.types))
        typed = types.read(path)
        if typed == self.history.types:
            return
        with self.writing():
            renamed = types.renamings(self.history.types, typed, self.history.used_types(), path)
            self.append(Kind.TYPES, user_name(), types=[each.record() for each in typed], renamed=renamed)
