"""Tell a source's format, and hand it to that format's reader."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.formats import (
    brat,
    conll,
    dataset,
    docbin,
    doccano,
    files,
    guess,
    jsonl,
    label_studio,
    plain,
    prodigy,
    spreadsheet,
)
from xlal.formats.cleaning import corpus_from
from xlal.formats.names import EXTENSIONS, checked
from xlal.formats.reading import Found, Reading
from xlal.text.segment import GENERAL, Conventions
from xlal.text.sentence import Corpus

FOLDER, TEXT_FILE = "folder", "file"

_TEXT_READERS: dict[str, Callable[[Iterable[str], Reading], Found]] = {
    "conll": conll.read,
    "csv": spreadsheet.read,
    "tsv": spreadsheet.read,
    "text": plain.read,
    "wrapped": partial(plain.read, wrapped=True),
    "tokens": plain.read_tokens,
}
_JSON_READERS: dict[str, Callable[[jsonl.Objects, Reading], Found]] = {
    "jsonl": jsonl.read,
    "json": jsonl.read,
    "label-studio": label_studio.read,
    "doccano": doccano.read,
    "prodigy": prodigy.read,
}
_OTHER_READERS: dict[str, Callable[[str, Reading], Found]] = {
    "parquet": dataset.read,
    "datasets": dataset.read,
    "brat": lambda source, reading: brat.read(Path(source), reading),
    "spacy": lambda source, reading: docbin.read(Path(source), reading),
}
READ_FORMATS = (*_TEXT_READERS, *_JSON_READERS, *_OTHER_READERS)

_TOOLS = {"label-studio": label_studio.wrote, "prodigy": prodigy.wrote, "doccano": doccano.wrote}
_GATHERING = ("label-studio", "prodigy")  # These bring a text's records together from all over the file.
_SAMPLE_RECORDS = 100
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
    """Read a file, a folder or a Hub data set (`owner/name:config:split`), as IOB2.

    `format` overrules the extension and the content. `tag_names` names numbered tags, from 0. `column` is
    the tags' column or field: its name, or its number from 1. `conventions` say how running text is cut.
    Repairs are logged to `xlal` in one warning.
    """
    reading = Reading(str(source), tag_names, column, conventions, format, encoding)
    corpus = corpus_from(found_in(reading.source, reading), reading)
    return with_files(corpus) if kind_of(reading.source, format) == FOLDER else corpus


def with_files(corpus: Corpus) -> Corpus:
    """Of a folder's sentences, JSON output says which file each one's line and offset are in."""
    paths = [sentence.origin.file for sentence in corpus.sentences if sentence.origin]
    folder = files.name_of(Path(corpus.name))
    details = {path: {"file": Path(path).relative_to(folder).as_posix()} for path in set(paths)}
    return replace(corpus, details=[details[path] for path in paths])


def found_in(source: str, reading: Reading) -> Found:
    kind = kind_of(source, reading.format)
    if kind in _OTHER_READERS:
        return _OTHER_READERS[kind](source, reading)
    return (_in_folder if kind == FOLDER else _in_file)(Path(source), reading)


def kind_of(source: str, format: str | None) -> str:
    """A format that is told before any text is decoded, or else `TEXT_FILE` or a `FOLDER` of them."""
    path = Path(source)
    named = checked(format, READ_FORMATS) or EXTENSIONS.get(path.suffix.lower())
    try:
        if named in _OTHER_READERS:
            return named
        if not named and path.is_dir() and brat.documents(path):
            return "brat"
        if not named and docbin.is_docbin(path):
            return "spacy"
        return "datasets" if dataset.is_named_by(source) else FOLDER if path.is_dir() else TEXT_FILE
    except OSError as error:
        raise XlalError(f"{source} cannot be read: {error.strerror}.") from error


def may_hold_text(path: Path) -> bool:
    """By its name, whether a file found in a folder is worth reading. Scrapers also number their files."""
    suffix = path.suffix.lower()
    return suffix in ("", ".txt", ".text", ".md", ".tok", *EXTENSIONS) or suffix[1:].isdigit()


def _in_folder(folder: Path, reading: Reading) -> Found:
    paths = files.inside(folder)
    texts = [
        path for path in paths if may_hold_text(path) and path.suffix.lower() not in (".ann", ".parquet")
    ]
    if not texts:
        raise XlalError(f"{folder} is a folder with no text, no saved data set and no Parquet files.")
    if others := sorted(set(paths) - set(texts)):
        reading.remark(f"files of other kinds, not read: {len(others):,} (such as {others[0]})")
    if not reading.streamed:
        files.check_size(sum(path.stat().st_size for path in texts), folder)
    for path in texts:
        reading.inner = files.name_of(path)
        yield from found_in(str(path), reading)


def _in_file(path: Path, reading: Reading) -> Found:
    format = reading.format and reading.format.lower()
    if format is None and (advice := _NOT_TEXT.get(path.suffix.lower())):
        raise XlalError(f"{path}: xlal does not read {path.suffix} files. {advice}, and give that.")
    text = files.chunks(path, reading.encoding, limited=not reading.streamed)
    if format is None:
        start, text = files.peek(text, 2 * guess.SAMPLE_CHARACTERS)
        format = _format_of(start.replace("\r", ""), EXTENSIONS.get(path.suffix.lower()))
    if format in _TEXT_READERS:
        return _TEXT_READERS[format](text, reading)
    records = iter(jsonl.objects(text, reading))
    if reading.format is None:
        sample = list(islice(records, _SAMPLE_RECORDS))
        format, records = (
            _tool_of([record for _, record in sample], reading) or format,
            chain(sample, records),
        )
    if format in _GATHERING:
        files.check_size(path.stat().st_size, path)
    return _JSON_READERS[format](records, reading)


def _tool_of(sample: list[dict[str, Any]], reading: Reading) -> str | None:
    """The annotation tool whose own fields are in this JSON."""
    tool = next((name for name, wrote in _TOOLS.items() if any(map(wrote, sample))), None)
    # Any other field that the user names is read as in plain JSON.
    return (
        tool if reading.column is None or (tool, reading.column) == ("label-studio", "predictions") else None
    )


def _format_of(text: str, by_name: str | None) -> str:
    """Go by the name, but know that columns are saved under one another's extensions."""
    if by_name in _JSON_READERS:
        return by_name
    by_content = guess.guess_format(text)
    if by_name == "conll" and by_content in ("csv", "jsonl"):
        return by_content
    if by_name in ("csv", "tsv") and by_content == "conll" and guess.is_parted_by_spaces(text):
        return by_content
    return by_name or by_content
