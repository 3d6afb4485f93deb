"""Options shared by the commands that read a corpus."""

from typing import Annotated, Any

import typer

from xlal.api.arguments import names_in
from xlal.formats import READ_FORMATS

_PANEL = "Reading"

Format = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help=f"The input's format, where its name and content mislead: {', '.join(READ_FORMATS)}.",
        rich_help_panel=_PANEL,
    ),
]
Encoding = Annotated[
    str,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="The input's encoding, such as cp1252 or utf-16.",
        rich_help_panel=_PANEL,
    ),
]
TagNames = Annotated[
    str | None,
    typer.Option(
        "--tag-names",
        metavar="O,B-PER,...",
        help="The names of numbered tags, in order from 0.",
        rich_help_panel=_PANEL,
    ),
]
Column = Annotated[
    str | None,
    typer.Option(
        "--column",
        metavar="NAME|N",
        help="The column or field that holds the tags: its name, or its number from 1.",
        rich_help_panel=_PANEL,
    ),
]


def split_names(names: str | None) -> list[str] | None:
    return None if names is None else names_in(names)


def reading(format: str | None, encoding: str, tag_names: str | None, column: str | None) -> dict[str, Any]:
    """These options as `xlal.read` takes them."""
    return {"format": format, "encoding": encoding, "tag_names": split_names(tag_names), "column": column}
