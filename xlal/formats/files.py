"""A file's text, within limits."""

import re
from pathlib import Path

from xlal.errors import XlalError

MAX_FILE_BYTES = 256_000_000
MAX_LINE_CHARACTERS = 10_000_000


def read_text(path: Path, encoding: str) -> str:
    """The text, without a byte-order mark and with `\\n` or `\\r\\n` for every line end, so offsets hold."""
    too_large = f"{path} is over the limit of {MAX_FILE_BYTES // 10**6} MB. Split it into smaller files."
    advice = "Save it as UTF-8 text, or name its encoding with --encoding (such as cp1252 or utf-16)."
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise XlalError(too_large)
        with path.open(encoding=encoding, newline="") as file:
            # A pipe has no size to check beforehand.
            text = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise XlalError(f"{path} cannot be read: {error.strerror}.") from error
    except LookupError as error:
        raise XlalError(f'"{encoding}" is not an encoding. Try --encoding cp1252 or utf-16.') from error
    except UnicodeError as error:
        raise XlalError(f"{path} is not {encoding.upper()}. {advice}") from error
    if len(text) > MAX_FILE_BYTES:
        raise XlalError(too_large)
    if "\0" in text:
        raise XlalError(f"{path} is not {encoding.upper()} text: it holds null bytes. {advice}")
    return re.sub("\r(?!\n)", "\n", text.removeprefix("\ufeff"))


def check_lines(text: str, file: str) -> None:
    start = 0
    while len(text) - start > MAX_LINE_CHARACTERS:
        end = text.rfind("\n", start, start + MAX_LINE_CHARACTERS + 1)
        if end < 0:
            line = text.count("\n", 0, start) + 1
            raise XlalError(
                f"{file}:{line}: the line is over the limit of {MAX_LINE_CHARACTERS:,} characters. "
                "Break it into sentences or paragraphs."
            )
        start = end + 1
