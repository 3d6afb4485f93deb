"""A file's text, a chunk or a line at a time, and within limits."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from xlal.errors import XlalError

MAX_FILE_BYTES = 256_000_000  # Of what is held in memory whole.
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_LINE_CHARACTERS = 10_000_000
CHUNK = 1 << 17

_LONE_RETURN = re.compile("\r(?!\n)")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")


def chunks(path: Path, encoding: str, *, limited: bool = True) -> Iterator[str]:
    """The text, without a byte-order mark and with `\\n` or `\\r\\n` for every line end, so offsets hold."""
    problem = (
        f"is not {encoding.upper()} text. "
        "Save it as UTF-8, or name its encoding with --encoding (such as cp1252 or utf-16)."
    )
    line, size = 1, 0
    try:
        check_size(path.stat().st_size * limited, path)
        # Bad bytes are let through as surrogates, so that their line is known.
        with path.open(encoding=encoding, errors="surrogateescape", newline="") as file:
            following = file.read(CHUNK).removeprefix("\ufeff")
            while chunk := following:
                following = file.read(CHUNK)
                if chunk[-1] == "\r" and following[:1] == "\n":
                    chunk, following = f"{chunk}\n", following[1:] or file.read(CHUNK)
                chunk = _LONE_RETURN.sub("\n", chunk)
                if bad := _NOT_TEXT.search(chunk):
                    line += chunk.count("\n", 0, bad.start())
                    raise XlalError(f"{path}:{line}: this {problem}")
                line, size = line + chunk.count("\n"), size + len(chunk)
                check_size(size * limited, path)  # A pipe has no size to check beforehand.
                yield chunk
    except OSError as error:
        raise XlalError(f"{path} cannot be read: {error.strerror}.") from error
    except LookupError as error:
        raise XlalError(f'"{encoding}" is not an encoding. Try --encoding cp1252 or utf-16.') from error
    except UnicodeError as error:
        raise XlalError(f"{path} {problem}") from error


def read_text(path: Path, encoding: str) -> str:
    return "".join(chunks(path, encoding))


def lines(text: Iterable[str], file: str, *, returns: bool = False) -> Iterator[str]:
    """Each line without its end, or with just the `\\r` of it if `returns` are to be kept."""
    number, rest = 1, ""
    for chunk in text:
        found = (rest + (chunk if returns else chunk.replace("\r", ""))).split("\n")
        if len(found[0]) > MAX_LINE_CHARACTERS:
            raise XlalError(
                f"{file}:{number}: the line is over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Break it up or, if it is running text, give --format text."
            )
        rest = found.pop()
        number += len(found)
        yield from found
    yield rest


def peek(text: Iterable[str], size: int) -> tuple[str, Iterator[str]]:
    """The first `size` characters, and all of the text still to read."""
    text, seen, length = iter(text), [], 0
    for chunk in text:
        seen.append(chunk)
        if (length := length + len(chunk)) >= size:
            break
    return "".join(seen)[:size], chain(seen, text)


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise XlalError(
            f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB for what is held in memory. "
            "Split it into smaller files."
        )


def check_unpacked(size: int, path: Path | str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise XlalError(
            f"{path} is over the limit of {MAX_UNPACKED_BYTES // 10**6:,} MB unpacked. Give a part of it."
        )


def inside(folder: Path, pattern: str = "*") -> list[Path]:
    """The files anywhere in a folder, in order, but for hidden ones and Office's locks."""
    return [
        path
        for path in sorted(folder.rglob(pattern))
        if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]


def name_of(path: str | Path) -> str:
    """A file's name may hold bytes that are not text."""
    return str(path).encode(errors="replace").decode()
