"""Files and folders that appear whole or not at all, and the per-user cache."""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import platformdirs

from xlal.errors import XlalError, refusal
from xlal.progress import log

_DRAFT = re.compile(r"\.(.+)\.[0-9a-f]{8}\.part")


def cache_folder() -> Path:
    return Path(os.environ.get("XLAL_CACHE") or platformdirs.user_cache_dir("xlal")).expanduser().absolute()


def digest(*parts: object) -> str:
    """A short stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def remedy(path: Path) -> str:
    """For a damaged file or folder."""
    for entry in (path.absolute(), *path.absolute().parents):
        # The cache may be a folder that also holds the user's own work, which has no digest for a name.
        if entry.parent.parent == cache_folder() and re.fullmatch("[0-9a-f]{16}", entry.name):
            return f"Delete {entry}, which xlal makes again."
    return "Restore it from a copy."


def remove(path: Path) -> None:
    """A folder loses its name first, so that an interruption never leaves a part of it in use."""
    if path.is_dir():
        shutil.rmtree(path.rename(_draft_of(path)))
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path, *, over_folder: bool = False, private: bool = False) -> Iterator[Path]:
    """Yield a path to write a file or folder at. If the block succeeds, it is put on disk and named `path`.

    That replaces a file, but a folder only with `over_folder`. Unless `private`, files get the usual mode.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, old = _draft_of(path), _draft_of(path)
    try:
        with _refusals(path, draft):
            yield draft
            for file in list(filter(Path.is_file, (draft, *draft.rglob("*")))):
                _flush(file)
                if not private:
                    _share(file)
            if over_folder and path.is_dir():
                path.rename(old)
            draft.replace(path)
    finally:
        if old.exists() and not path.exists():
            old.rename(path)
        for left in filter(Path.exists, (draft, old)):
            with suppress(OSError):  # It must not hide why the block failed.
                remove(left)


def _draft_of(path: Path) -> Path:
    drafted = _DRAFT.fullmatch(path.name)
    return path.with_name(f".{drafted[1] if drafted else path.name}.{uuid.uuid4().hex[:8]}.part")


def _flush(file: Path) -> None:
    """Else a power cut could leave the new name on a file that is empty."""
    descriptor = os.open(file, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _share(file: Path) -> None:
    """safetensors and pooch write files that only their owner can read."""
    if file.stat().st_mode & 0o777 == 0o600:
        (usual := _draft_of(file)).touch()
        with suppress(OSError):  # Some disks have no modes.
            shutil.copymode(usual, file)
        usual.unlink()


@contextmanager
def _refusals(path: Path, draft: Path) -> Iterator[None]:
    """However a library reports that the disk refused, raise an `OSError` that names `path`."""
    try:
        yield
    except XlalError:
        raise
    except Exception as error:
        if not (cause := refusal(error)):
            raise
        if cause.filename is None or draft.name in f"{cause.filename} {cause.filename2}":
            cause.filename, cause.filename2 = str(path), None
        raise cause from None


def check_unused(folder: Path) -> None:
    if folder.exists() and (folder.is_file() or any(folder.iterdir()) or folder.samefile(Path.cwd())):
        raise XlalError(f"{folder} is not empty, or is the current folder. Name a new folder.")


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Like `atomic`, for a folder that must not replace anything."""
    check_unused(folder)
    with atomic(folder) as draft:
        draft.mkdir()
        yield draft
        if folder.exists():
            folder.rmdir()


def remove_drafts(folder: Path, name: str = "*") -> None:
    """Clear what a killed process left half-written. Call it under the lock that guards those files."""
    for abandoned in folder.glob(f".{name}.{'[0-9a-f]' * 8}.part"):
        remove(abandoned)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def read_versioned(path: Path, newest: int, parse: Callable[[Any], Any] = dict, mend: str = "") -> Any:
    """A JSON file of xlal's own, whose `format` this release understands, as `parse` makes it.

    It is damaged if `parse` fails, and `mend` then says what to do.
    """
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > newest:
            raise XlalError(f"{path} was saved by a newer xlal. Upgrade xlal to open it.")
        return parse(content)
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        state = "is damaged, or is not xlal's" if path.exists() else "is missing"
        raise XlalError(f"{path} {state}. {mend or remedy(path)}") from error


@contextmanager
def locked(path: Path, busy: str | None = None) -> Iterator[None]:
    """Hold a lock that ends with its process. If another has it, wait, or fail with the message `busy`."""
    from filelock import FileLock, Timeout

    lock = FileLock(path)
    try:
        held = lock.acquire(timeout=0)
    except Timeout as error:
        if busy:
            raise XlalError(busy) from error
        log.info("Waiting for another xlal, which holds %s.", path)
        held = lock.acquire()
    with held:
        yield


def cached(kind: str, key: str, make: Callable[[Path], None]) -> Path:
    """The cache's folder for `key`, filled by `make` on first need."""
    return made_once(cache_folder() / kind / key, make)


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """Have `make` fill the folder, unless it exists. Other processes wait for it."""
    if not folder.exists():
        with locked(folder.with_name(f"{folder.name}.lock")):
            if not folder.exists():
                remove_drafts(folder.parent, folder.name)
                with new_folder(folder) as draft:
                    make(draft)
    return folder
