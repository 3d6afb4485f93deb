"""A project's name lists: files in its `names/` folder, which are the user's to edit."""

import hashlib
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from xlal.errors import XlalError
from xlal.formats.files import read_text
from xlal.lists import reading
from xlal.lists.entries import NameList, spellings
from xlal.lists.matching import Names
from xlal.progress import log
from xlal.project.folder import Project
from xlal.storage import atomic, digest, write_text

FOLDER = "names"


class Kept(NamedTuple):
    """A file, and notes of what was left out of it. If it is broken, that is all of it."""

    path: Path
    found: NameList | None
    notes: list[str]


class Shelf:
    """Reads the lists again when they or the types have changed. A broken one is left out until mended."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._state: object = None
        self._kept: list[Kept] = []
        self._names: Names | None = None

    def names(self) -> Names:
        self._refresh()
        if self._names is None:
            for note in (note for each in self._kept for note in each.notes):
                log.warning("%s", note)
            self._names = usable(self._kept)
        return self._names

    def problem(self) -> str | None:
        """What is wrong with the first list that is broken."""
        self._refresh()
        return next((each.notes[0] for each in self._kept if each.found is None), None)

    def _refresh(self) -> None:
        now = stamp(self.project)
        if (state := now and (now, _spellings(self.project))) != self._state:
            self._state, self._kept, self._names = state, kept(self.project), None


def kept(project: Project) -> list[Kept]:
    found = []
    for count, path in enumerate(_files(project), 1):
        try:
            reading.check_room(count, path)
            found.append(Kept(path, *reading.read(path, _spellings(project))))
        except (XlalError, OSError) as error:
            found.append(Kept(path, None, [f"{error} Until then, this list is not used."]))
    return found


def usable(found: Sequence[Kept]) -> Names:
    return Names(tuple(each.found for each in found if each.found))


def stamp(project: Project) -> str | None:
    """It changes with the lists' contents, and not when the project is moved."""
    stamps = []
    for path in _files(project):
        try:
            stats = path.stat()
            stamps.append((path.name, _checksum(path, (stats.st_mtime_ns, stats.st_ctime_ns, stats.st_size))))
        except OSError:  # An editor is replacing it, or holds it.
            continue
    return digest(stamps) if stamps else None


def change(project: Project, add: Sequence[Path], remove: Sequence[str], encoding: str) -> None:
    """Nothing is changed unless all of it can be."""
    folder, have = project.folder / FOLDER, {path.name: path for path in _files(project)}
    for name in remove:
        if name not in have:
            raise XlalError(f"{folder} has no list {name}. It has: {', '.join(have) or 'none'}.")
    taken = {name.lower(): path for name, path in have.items() if name not in remove}
    for path in add:
        reading.read(path, _spellings(project), encoding)
        if _is_passed_over(path):
            raise XlalError(f"{path} is named like a hidden or temporary file. Rename it.")
        if (other := taken.setdefault(path.name.lower(), path)).read_bytes() != path.read_bytes():
            advice = f"add --remove {other.name} to replace it" if other in have.values() else "add one"
            raise XlalError(f"{other} is another list of that name. Rename {path}, or {advice}.")
        reading.check_room(len(taken), path)
    for path in (path for path in add if taken[path.name.lower()] is path):
        if encoding == "utf-8" or path.suffix.lower() == ".xlsx":
            with atomic(folder / path.name) as draft:
                shutil.copyfile(path, draft)
        else:
            write_text(folder / path.name, read_text(path, encoding))
    for name in {*remove} - {path.name for path in add}:
        have[name].unlink()


def _files(project: Project) -> list[Path]:
    return sorted(path for path in (project.folder / FOLDER).glob("*") if not _is_passed_over(path))


def _is_passed_over(path: Path) -> bool:
    """What editors and file managers leave beside a file."""
    name = path.name.lower()
    return name.startswith((".", "~", "#")) or name.endswith(("~", ".bak", ".tmp", ".ini", ".db"))


@lru_cache(2 * reading.MOST_LISTS)
def _checksum(path: Path, version: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _spellings(project: Project) -> dict[str, str]:
    """A list that uses a type's former name follows it."""
    from xlal.model.labels import SYNONYMS  # It brings scipy, which `xlal status` need not wait for.

    history = project.history
    former = spellings(history.former_names(), SYNONYMS)
    now = {word: history.name_now(name) for word, name in former.items()}
    return {word: name for word, name in now.items() if name in history.names} | spellings(
        history.names, SYNONYMS
    )
