"""Corpora in files: `read` takes the forms that users bring, and what `write` writes reads back the same."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

from xlal import storage
from xlal.errors import XlalError
from xlal.formats import (
    brat,
    conll,
    dataset,
    docbin,
    doccano,
    files,
    jsonl,
    label_studio,
    plain,
    prodigy,
    spreadsheet,
)
from xlal.formats.guess import guess_format, is_parted_by_spaces
from xlal.formats.reading import Reading, shown
from xlal.text.segment import GENERAL, Conventions
from xlal.text.sentence import Corpus

__all__ = ["READ_FORMATS", "WRITE_FORMATS", "check_writable", "may_hold_text", "read", "write"]

_TEXT_READERS: dict[str, Callable[[str, Reading], None]] = {
    "conll": conll.read,
    "jsonl": jsonl.read,
    "json": jsonl.read,
    "csv": spreadsheet.read,
    "tsv": spreadsheet.read,
    "text": plain.read,
    "wrapped": partial(plain.read, wrapped=True),
    "tokens": plain.read_tokens,
    "label-studio": label_studio.read,
    "doccano": doccano.read,
    "prodigy": prodigy.read,
}
_TOOLS = {"label-studio": label_studio.wrote, "prodigy": prodigy.wrote, "doccano": doccano.wrote}
_SAMPLE_RECORDS = 100
_RUNNING = ("text", "wrapped", "tokens")  # These give offsets into the file.
_WRITERS: dict[str, Callable[[Corpus, Path], None]] = {
    "conll": conll.write,
    "jsonl": jsonl.write,
    "json": partial(jsonl.write, array=True),
    "csv": spreadsheet.write,
    "tsv": partial(spreadsheet.write, delimiter="\t"),
    "parquet": partial(dataset.write, parquet=True),
    "datasets": dataset.write,
    "label-studio": label_studio.write,
    "label-studio-predictions": partial(label_studio.write, as_predictions=True),
    "doccano": doccano.write,
    "prodigy": prodigy.write,
    "brat": brat.write_folder,
    "spacy": docbin.write,
}
READ_FORMATS = (*_TEXT_READERS, "parquet", "datasets", "brat", "spacy")
WRITE_FORMATS = tuple(_WRITERS)

_EXTENSIONS = {
    **dict.fromkeys((".conll", ".conllu", ".iob", ".iob2", ".bio"), "conll"),
    **{f".{name}": name for name in ("jsonl", "json", "csv", "tsv", "parquet", "spacy")},
    ".ndjson": "jsonl",
    ".ann": "brat",
}
_NOT_TEXT = {
    **dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "Save the sheet as CSV (UTF-8)"),
    **dict.fromkeys((".docx", ".doc", ".odt", ".rtf", ".pdf", ".html", ".xml"), "Save it as plain text"),
    **dict.fromkeys((".zip", ".gz", ".bz2", ".xz", ".tar"), "Unpack it"),
}


def read(
    source: str | Path,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    tag_names: Sequence[str] | None = None,
    column: str | None = None,
    conventions: Conventions = GENERAL,
) -> Corpus:
    """Read a file, a `datasets` or brat folder or a Hub data set (`owner/name:config:split`), as IOB2.

    `format` overrules the extension and the content. `tag_names` names numbered tags, from 0. `column` is
    the tags' column or field: its name, or its number from 1. `conventions` say how running text is cut.
    Repairs are logged to `xlal` in one warning.
    """
    reading = Reading(str(source), tag_names, column, conventions)
    path = Path(source)
    format = _checked(format, READ_FORMATS)
    by_name = _EXTENSIONS.get(path.suffix.lower())
    try:
        kind = format or by_name or _kind_of(path)
        is_dataset = kind in ("parquet", "datasets") or dataset.is_named_by(str(source))
    except OSError as error:
        raise XlalError(f"{source} cannot be read: {error.strerror}.") from error
    if kind == "brat":
        brat.read(path, encoding, reading)
        return reading.finish()
    if kind == "spacy":
        docbin.read(path, reading)
        return reading.finish()
    if is_dataset:
        dataset.read(str(source), reading)
        return reading.finish()
    if format is None and (advice := _NOT_TEXT.get(path.suffix.lower())):
        raise XlalError(f"{source}: xlal does not read {path.suffix} files. {advice}, and give that.")
    as_saved = files.read_text(path, encoding)
    text = as_saved.replace("\r\n", "\n")
    if format is None:
        format = _format_of(text, by_name)
        if format in ("json", "jsonl"):
            format = _tool_of(text, reading) or format
    if format not in ("json", "jsonl", *_TOOLS):
        files.check_lines(text, reading.file)
    _TEXT_READERS[format](as_saved if format in _RUNNING else text, reading)
    return reading.finish()


def write(corpus: Corpus, path: str | Path, *, format: str | None = None) -> None:
    """Write a corpus, whole or not at all, in `format` or else in the one that the extension names."""
    format = check_writable(path, format)
    target = Path(path).resolve()
    try:
        if format == "brat" and brat.is_ann(target):
            brat.write_document(corpus, target)
            return
        with storage.atomic(target) as draft:
            _WRITERS[format](corpus, draft)
            if target.is_dir():
                storage.remove(target)
    except OSError as error:
        raise XlalError(f"{path} cannot be written: {error.strerror}.") from error


def check_writable(path: str | Path, format: str | None = None) -> str:
    """The format that `write` would use. Raises the error that it would, without touching anything."""
    path = Path(path)
    extensions = {**_EXTENSIONS, ".txt": "conll", "": "datasets"}
    format = _checked(format, WRITE_FORMATS) or extensions.get(path.suffix.lower())
    if format is None:
        raise XlalError(
            f"{path}: xlal does not write {path.suffix} files. End the name in .conll, .jsonl, .json, .csv, "
            ".tsv, .parquet, .ann or .spacy, or in no extension for a datasets folder."
        )
    if format == "spacy":
        docbin.check_installed(path)
    as_folder = format == "datasets" or (format == "brat" and not brat.is_ann(path))
    try:
        if path.is_dir():
            replaceable = dataset.is_replaceable(path) if format == "datasets" else not any(path.iterdir())
            if not (as_folder and replaceable) or Path.cwd() == path.resolve():
                raise XlalError(
                    f"{path} is an existing folder, which xlal will not replace. Name a new file."
                )
        elif path.exists() and (as_folder or not path.is_file()):
            raise XlalError(f"{path} exists, and cannot be replaced by {format} output. Choose another name.")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
    except OSError as error:
        raise XlalError(f"{path} cannot be written: {error.strerror}.") from error
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise XlalError(f"{path} cannot be written: {folder} is not a folder that you may write in.")
    return format


def may_hold_text(path: Path) -> bool:
    """By its name, whether a file found in a folder is worth reading. Scrapers also number their files."""
    suffix = path.suffix.lower()
    return suffix in ("", ".txt", ".text", ".md", ".tok", *_EXTENSIONS) or suffix[1:].isdigit()


def _checked(format: str | None, known: Collection[str]) -> str | None:
    if format is not None and format.lower() not in known:
        raise XlalError(f"{shown(format)} is not a format here. Choose from {', '.join(known)}.")
    return format and format.lower()


def _kind_of(path: Path) -> str | None:
    """The formats that must be told before any text is decoded."""
    if path.is_dir():
        return "brat" if brat.documents(path) else None
    return "spacy" if docbin.is_docbin(path) else None


def _tool_of(text: str, reading: Reading) -> str | None:
    """The annotation tool whose own fields are in this JSON."""
    sample = [record for _, record in islice(jsonl.objects(text, reading), _SAMPLE_RECORDS)]
    tool = next((name for name, wrote in _TOOLS.items() if any(map(wrote, sample))), None)
    # Any other field that the user names is read as in plain JSON.
    return (
        tool if reading.column is None or (tool, reading.column) == ("label-studio", "predictions") else None
    )


def _format_of(text: str, by_name: str | None) -> str:
    """Go by the name, but know that columns are saved under one another's extensions."""
    by_content = guess_format(text)
    if by_name == "conll" and by_content in ("csv", "jsonl"):
        return by_content
    if by_name in ("csv", "tsv") and by_content == "conll" and is_parted_by_spaces(text):
        return by_content
    return by_name or by_content
