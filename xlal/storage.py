"""Files and folders that appear whole or not at all, and the per-user cache."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock
from safetensors import SafetensorError

from xlal.errors import XlalError


def cache_folder() -> Path:
    return Path(os.environ.get("XLAL_CACHE") or platformdirs.user_cache_dir("xlal")).expanduser().absolute()


def digest(*parts: object) -> str:
    """A short stable name for JSON-like values."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it is renamed to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        yield draft
        draft.replace(path)
    except SafetensorError as error:  # What safetensors makes of a full disk.
        raise XlalError(f"{path} cannot be written: {error}.") from error
    finally:
        remove(draft)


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
    for abandoned in folder.glob(f".{name}.*.part"):
        remove(abandoned)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: object) -> None:
    write_text(path, json.dumps(content, indent=1, ensure_ascii=False) + "\n")


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON file of xlal's own, whose `format` this release understands."""
    try:
        content = json.loads(path.read_bytes())
        too_new = content["format"] > newest
    except (ValueError, KeyError, TypeError) as error:
        raise XlalError(f"{path} is damaged, or is not xlal's. Restore it from a copy.") from error
    if too_new:
        raise XlalError(f"{path} was saved by a newer xlal. Upgrade xlal to open it.")
    return content


def cached(kind: str, key: str, make: Callable[[Path], None]) -> Path:
    """The cache's folder for `key`, filled by `make` on first need."""
    return made_once(cache_folder() / kind / key, make)


def made_once(folder: Path, make: Callable[[Path], None]) -> Path:
    """Have `make` fill the folder, unless it exists. Other processes wait for it."""
    if not folder.exists():
        with FileLock(folder.with_name(f"{folder.name}.lock")):
            if not folder.exists():
                remove_drafts(folder.parent, folder.name)
                with new_folder(folder) as draft:
                    make(draft)
    return folder
