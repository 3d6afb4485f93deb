"""Cells of .xlsx workbooks, as text."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from xlal.errors import XlalError

MOST_UNPACKED_BYTES = 200_000_000
MOST_COLUMNS = 64


def sheets(path: Path) -> dict[str, list[tuple[int, list[str]]]]:
    """By each sheet's name, the rows that hold anything, with their numbers. Formulas give their values."""
    import openpyxl

    try:
        with zipfile.ZipFile(path) as packed:
            if sum(part.file_size for part in packed.infolist()) > MOST_UNPACKED_BYTES:
                raise XlalError(f"{path} is over the limit of {MOST_UNPACKED_BYTES // 10**6} MB unpacked.")
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as file,
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book,
        ):
            return {sheet.title: list(_rows(sheet)) for sheet in book.worksheets}
    except XlalError:
        raise
    except Exception as error:  # zipfile, zlib, XML parsers and openpyxl share no class of error.
        raise XlalError(f"{path} is not an .xlsx workbook, or is damaged. Save it again as .xlsx.") from error


def _rows(sheet: Any) -> Iterator[tuple[int, list[str]]]:
    sheet.reset_dimensions()  # Some programs save them wrong.
    for number, row in enumerate(sheet.iter_rows(max_col=MOST_COLUMNS, values_only=True), 1):
        if any(cells := ["" if cell is None else str(cell).strip() for cell in row]):
            yield number, cells
