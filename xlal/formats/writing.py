"""Write a corpus in any format, whole or not at all, and a part at a time where the format allows."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from xlal import storage
from xlal.errors import XlalError, told
from xlal.formats import brat, conll, dataset, docbin, doccano, jsonl, label_studio, prodigy, spreadsheet
from xlal.formats.names import EXTENSIONS, checked
from xlal.formats.passages import NOT_LABELLED
from xlal.progress import log
from xlal.text.sentence import Corpus

PART_WRITERS: dict[str, Callable[[Iterator[Corpus], Path], None]] = {
    "conll": conll.write,
    "jsonl": jsonl.write,
    "json": partial(jsonl.write, array=True),
    "csv": spreadsheet.write,
    "tsv": partial(spreadsheet.write, delimiter="\t"),
    "label-studio": label_studio.write,
    "label-studio-predictions": partial(label_studio.write, as_predictions=True),
    "doccano": doccano.write,
    "prodigy": prodigy.write,
}
_WHOLE_WRITERS: dict[str, Callable[[Corpus, Path], None]] = {
    "parquet": partial(dataset.write, parquet=True),
    "datasets": dataset.write,
    "brat": brat.write_folder,
    "spacy": docbin.write,
}
WRITE_FORMATS = (*PART_WRITERS, *_WHOLE_WRITERS)

# With no tag for unknown. In the first, a wholly unknown sentence is just a task still to do.
_WITH_OPEN_TASKS = {
    "label-studio": "Label Studio",
    "label-studio-predictions": "Label Studio",
    "prodigy": "Prodigy",
}
_WITHOUT_UNKNOWN = _WITH_OPEN_TASKS | {"doccano": "doccano", "brat": "brat"}
_WITHOUT_LAYERS = {"doccano": "doccano", "prodigy": "Prodigy", "brat": "brat", "spacy": "DocBin"}


@dataclass(frozen=True)
class Written:
    """What an output holds. `types` is None if it has no tags."""

    sentences: int = 0
    words: int = 0
    types: tuple[str, ...] | None = None

    def add(self, part: Corpus) -> "Written":
        types = None if part.tags is None else tuple(sorted({*(self.types or ()), *part.types}))
        return Written(self.sentences + len(part), self.words + sum(map(len, part.sentences)), types)


def write(corpus: Corpus, path: str | Path, *, format: str | None = None) -> None:
    """Write a corpus, whole or not at all, in `format` or else in the one that the extension names."""
    write_parts([corpus], path, format=format)


def write_parts(parts: Iterable[Corpus], path: str | Path, *, format: str | None = None) -> Written:
    """Write one or more parts, just as if they were one corpus."""
    format, target = check_writable(path, format), Path(path).resolve()
    written, with_gaps, layers = Written(), 0, []

    def counted() -> Iterator[Corpus]:
        nonlocal written, with_gaps, layers
        for part in parts:
            written, layers = written.add(part), list(part.layers)
            if format in _WITHOUT_UNKNOWN:
                marked = (tags for tags in part.tags or () if any(tags) or format not in _WITH_OPEN_TASKS)
                with_gaps += sum(None in tags for tags in marked)
            yield part

    try:
        if format == "brat" and brat.is_ann(target):
            brat.write_document(Corpus.joined(counted()), target)
        else:
            with storage.atomic(target, over_folder=True) as draft:
                if format in PART_WRITERS:
                    PART_WRITERS[format](counted(), draft)
                else:
                    _WHOLE_WRITERS[format](Corpus.joined(counted()), draft)
    except OSError as error:
        raise XlalError(f"Nothing was written. {told(error)}") from error
    if with_gaps:
        log.warning(
            "%s has no tag for unknown, so unlabelled words are under spans labelled %s (sentences: %s). "
            "Delete such a span once its words are checked. xlal reads it as unknown; other programs will "
            "take it for a type.",
            *(_WITHOUT_UNKNOWN[format], NOT_LABELLED, f"{with_gaps:,}"),
        )
    if layers and format in _WITHOUT_LAYERS:
        log.warning(
            "%s output has no place for the %s tags. To keep them, write CoNLL, JSON or CSV.",
            *(_WITHOUT_LAYERS[format], " and ".join(layers)),
        )
    return written


def check_writable(path: str | Path, format: str | None = None) -> str:
    """The format that `write` would use. Raises the error that it would, without touching anything."""
    path = Path(path)
    extensions = {**EXTENSIONS, ".txt": "conll", "": "datasets"}
    format = checked(format, WRITE_FORMATS) or extensions.get(path.suffix.lower())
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
