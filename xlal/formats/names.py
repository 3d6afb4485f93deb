"""Formats by their names and extensions."""

from collections.abc import Collection

from xlal.errors import XlalError
from xlal.formats.reading import shown

EXTENSIONS = {
    **dict.fromkeys((".conll", ".conllu", ".iob", ".iob2", ".bio"), "conll"),
    **{f".{name}": name for name in ("jsonl", "json", "csv", "tsv", "parquet", "spacy")},
    ".ndjson": "jsonl",
    ".ann": "brat",
}


def checked(format: str | None, known: Collection[str]) -> str | None:
    if format is not None and format.lower() not in known:
        raise XlalError(f"{shown(format)} is not a format here. Choose from {', '.join(known)}.")
    return format and format.lower()
