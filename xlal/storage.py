"""Files and folders that appear whole or not at all, and the per-user cache."""

import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
from filelock import FileLock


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
    finally:
        remove(draft)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def cached(kind: str, key: str, make: Callable[[Path], None]) -> Path:
    """The cache's folder for `key`, filled by `make` on first need. Other processes wait for it."""
    folder = cache_folder() / kind / key
    if not folder.exists():
        with FileLock(folder.with_name(f"{key}.lock")):
            if not folder.exists():
                for abandoned in folder.parent.glob(f".{key}.*.part"):
                    remove(abandoned)
                with atomic(folder) as draft:
                    draft.mkdir()
                    make(draft)
    return folder
