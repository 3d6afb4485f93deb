"""Read an array that may be mapped from a large file, without leaving the file's pages in memory."""

import mmap
from collections.abc import Iterator

import numpy as np

from xlal.text.layout import Floats, Ints

# The system maps up to 2 MB around each row that is read.
ROWS_AT_ONCE = 128
BYTES_AT_ONCE = 1 << 25


def gathered(array: Floats, rows: Ints) -> Floats:
    """`array[rows]`"""
    if not isinstance(array, np.memmap):
        return array[rows]
    found = np.empty((len(rows), *array.shape[1:]), array.dtype)
    for start in range(0, len(rows), ROWS_AT_ONCE):
        found[start : start + ROWS_AT_ONCE] = array[rows[start : start + ROWS_AT_ONCE]]
        _let_go(array)
    return found


def chunks(array: Floats, rows: int) -> Iterator[tuple[int, Floats]]:
    """So many rows at a time, each with the number of its first."""
    held = 0
    for start in range(0, len(array), rows):
        yield start, (chunk := np.asarray(array[start : start + rows]))
        if (held := held + chunk.nbytes) > BYTES_AT_ONCE or start + rows >= len(array):
            _let_go(array)
            held = 0


def _let_go(array: object) -> None:
    """The pages stay in the system's cache while it has room. Windows takes them back by itself."""
    while isinstance(array, np.ndarray):
        array = array.base
    if isinstance(array, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        array.madvise(mmap.MADV_DONTNEED)
