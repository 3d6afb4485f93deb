"""What the calls' arguments may be."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlal import formats
from xlal.errors import XlalError
from xlal.formats.published import Data, Published, corpus_of
from xlal.formats.sources import FOLDER, kind_of
from xlal.project.folder import check_not_a_projects
from xlal.text.sentence import Corpus

if TYPE_CHECKING:
    from xlal.simulation.recipes import Recipe

Input = str | Path | Corpus
"""Anything that `xlal.read` takes, or what it gave."""


def packaged(name: Data) -> "Recipe | None":
    if not isinstance(name, str) or Path(name).exists():
        return None
    from xlal.simulation import recipes

    return recipes.load_recipe(name) if name in recipes.packaged_names() else None


def training_data(item: Data, reading: dict[str, Any]) -> Data:
    if recipe := packaged(item):
        return recipe.pool
    return item if isinstance(item, Published) else corpus_of(item, **reading)


def shared(reading: dict[str, Any]) -> dict[str, Any]:
    """The options that hold for all of a command's files. `format` and `column` are for its main input."""
    return {key: reading[key] for key in ("encoding", "tag_names") if key in reading}


def check_output(input: Input, output: str | Path, to: str | None) -> str:
    """The format that it would be written in."""
    check_not_a_projects(path := Path(output))
    format = formats.check_writable(output, to)
    if isinstance(input, Corpus) or not Path(input).exists():
        return format
    if path.exists() and path.samefile(input):
        raise XlalError(f"That would overwrite the input, {input}. Give the output another name.")
    if path.resolve().is_relative_to(Path(input).resolve()) and kind_of(str(input), None) == FOLDER:
        raise XlalError(f"{output} is inside {input}, and would be taken for a part of it. Put it elsewhere.")
    return format


def listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, list | tuple) else [items]


def names_in(names: str | Sequence[str]) -> list[str]:
    """A list as it is, or the items of one typed with commas or spaces between them."""
    return names.replace(",", " ").split() if isinstance(names, str) else list(names)
