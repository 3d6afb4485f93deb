"""Cells of .xlsx workbooks, as text."""

import warnings
import zipfile
from contextlib import closing
from pathlib import Path
from typing import Any

from xlal.errors import XlalError

MOST_UNPACKED_BYTES = 100_000_000
MOST_ROWS = 200_000
MOST_EMPTY_ROWS = 2_200_000  # Formatting a whole column can leave a sheet a million.
MOST_COLUMNS = 64

Sheets = dict[str, list[tuple[int, list[str]]]]


def sheets(path: Path) -> Sheets:
    """By each sheet's name, the rows that hold anything, with their numbers. Formulas give their values."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as packed:
            _check_size(sum(part.file_size for part in packed.infolist()), path)
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            return _filled(book, path)
    except XlalError:
        raise
    except OSError as error:
        raise XlalError(f"{path} cannot be read: {error.strerror or 'it is damaged'}.") from error
    except Exception as error:  # zipfile, zlib, XML parsers and openpyxl share no class of error.
        raise XlalError(f"{path} is not an .xlsx workbook, or is damaged. Save it again as .xlsx.") from error


def _filled(book: Any, path: Path) -> Sheets:
    """A few bytes can stand for any number of empty rows, or repeat a long text, so those are counted too."""
    found: Sheets = {}
    empty = filled = characters = 0
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs save them wrong.
        rows = found[sheet.title] = []
        for number, row in enumerate(sheet.iter_rows(max_col=MOST_COLUMNS, values_only=True), 1):
            is_empty = row.count(None) == len(row)
            if not is_empty and any(cells := ["" if cell is None else str(cell).strip() for cell in row]):
                rows.append((number, cells))
                filled, characters = filled + 1, characters + sum(map(len, cells))
                _check_size(characters, path)
            else:
                empty += 1
            if filled > MOST_ROWS or empty > MOST_EMPTY_ROWS:
                raise XlalError(
                    f"{path} is over the limit of {MOST_ROWS:,} rows, or {MOST_EMPTY_ROWS:,} empty ones. "
                    "Copy the rows that you need to a new workbook."
                )
    return found


def _check_size(size: int, path: Path) -> None:
    if size > MOST_UNPACKED_BYTES:
        raise XlalError(
            f"{path} is over the limit of {MOST_UNPACKED_BYTES // 10**6} MB unpacked. "
            "Copy the cells that you need to a new workbook."
        )
