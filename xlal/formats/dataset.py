"""Hugging Face `datasets` data: a saved folder, Parquet files, or a data set on the Hub."""

import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.formats import files, records
from xlal.formats.reading import Found, Reading, shown
from xlal.text.sentence import Corpus
from xlal.text.tags import TagSet, types_in

MAX_ROWS = 2_000_000

_HUB = re.compile(r"hf:/+(?:datasets/)?")  # A Path keeps only one of the two slashes.
_HUB_NAME = re.compile(r"\w[\w-]*/\w[\w.-]*")
_PARTS = re.compile(r"(?P<name>.+?)(?::(?P<config>[\w.-]+))??(?::(?P<split>[\w.-]*))?", re.S)
_SAVED_FILE = re.compile(r"state\.json|dataset_info\.json|data-\d+-of-\d+\.arrow")


def is_named_by(source: str) -> bool:
    """Whether `source` is a data set's folder or Hub name, perhaps with `:split` or `:config:split`."""
    if _HUB.match(source):
        return True
    if Path(source).exists():
        return _is_saved(Path(source)) or _holds_parquet(Path(source))
    name = _parts(source)[0]
    # A mistyped file name must not go to the network.
    on_hub = (
        _HUB_NAME.fullmatch(name) and not Path(name).suffix[1:].isalpha() and not Path(name).parent.exists()
    )
    return Path(name).is_dir() or bool(on_hub)


def _is_saved(folder: Path) -> bool:
    return (folder / "state.json").exists() or (folder / "dataset_dict.json").exists()


def _holds_parquet(folder: Path) -> bool:
    return any(next(folder.glob(f"{'*/' * depth}*.parquet"), None) for depth in range(3))


def is_replaceable(folder: Path) -> bool:
    """Whether a folder holds nothing but what `write` puts there."""
    return all(_SAVED_FILE.fullmatch(path.name) and path.is_file() for path in folder.iterdir())


def read(source: str, reading: Reading) -> Found:
    name, config, split = _parts(source)
    with _library() as datasets:
        try:
            data = _load(datasets, name, config, split)
        except XlalError:
            raise
        except Exception as error:  # datasets, pyarrow and the Hub's client share no class of error.
            absent = "" if Path(name).exists() else " (there is no such file here, so the Hub was asked)"
            raise XlalError(f"{source} cannot be loaded as a data set{absent}: {error}") from error
    if isinstance(data, dict):
        if split is None and len(data) == 1:
            (split,) = data
        if split not in data:
            raise XlalError(
                f"{name} has the splits {', '.join(data)}. "
                f"Name one, as in {':'.join(filter(None, [name, config, next(iter(data), None)]))}."
            )
        data = data[split]
    if len(data) > MAX_ROWS:
        raise XlalError(f"{source} is over the limit of {MAX_ROWS:,} rows. Save a part of it, and give that.")
    files.check_unpacked(data.data.nbytes, source)
    if reading.tag_names is None and (field := records.tag_field(data.column_names, reading.column)):
        reading.tag_names = getattr(getattr(data.features[field], "feature", None), "names", None)
    for row, record in enumerate(data.to_list(), 1):
        yield from records.read(record, row, reading)


def _parts(source: str) -> tuple[str, str | None, str | None]:
    match = _PARTS.fullmatch(source)
    if match is None or Path(source).exists():
        return source, None, None
    return match["name"], match["config"], match["split"] or None


def _load(datasets: Any, name: str, config: str | None, split: str | None) -> Any:
    path = Path(name)
    if path.is_file():
        return datasets.load_dataset("parquet", data_files=glob.escape(str(path.absolute())), split="train")
    if _is_saved(path):
        return datasets.load_from_disk(str(path.absolute()))
    if path.is_dir():
        if not _holds_parquet(path):
            raise XlalError(
                f"{shown(name)} is a folder with no saved data set or Parquet files. Name a file."
            )
        name = str(path.absolute())
    return datasets.load_dataset(_HUB.sub("", name, count=1), config, split=split)


def write(corpus: Corpus, path: Path, *, parquet: bool = False) -> None:
    """Tags are numbered in `ner_tags`, as Hugging Face's training scripts expect, with -1 for unknown."""
    rows = list(records.records_of(corpus))
    columns = {"tokens": [record["tokens"] for record in rows]}
    with _library() as datasets:
        features = {"tokens": datasets.List(datasets.Value("string"))}
        tag_set = TagSet(types_in(chain.from_iterable(corpus.columns.values())))
        for name, column in corpus.columns.items():
            field = "ner_tags" if name == "tags" else name
            columns[field] = [[tag_set.index[tag] if tag else -1 for tag in tags] for tags in column]
            features[field] = datasets.List(datasets.ClassLabel(names=list(tag_set.tags)))
        if any("text" in record for record in rows):
            columns["text"] = [record.get("text") for record in rows]
            features["text"] = datasets.Value("string")
        data = datasets.Dataset.from_dict(columns, features=datasets.Features(features))
        (data.to_parquet if parquet else data.save_to_disk)(str(path))


@contextmanager
def _library() -> Iterator[Any]:
    """`datasets`, which takes a second to import, without its progress bars."""
    import datasets

    were_shown = not datasets.are_progress_bars_disabled()
    datasets.disable_progress_bars()
    try:
        yield datasets
    finally:
        if were_shown:
            datasets.enable_progress_bars()
