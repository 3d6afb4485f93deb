"""`xlal source`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import api
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading

Train = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILE",
        help="Train the source on this labelled file or packaged recipe, not on English. Repeat for several.",
    ),
]
Adapt = Annotated[
    bool, typer.Option(help="Have the source learn the language from its raw text, in minutes.")
]
Transfer = Annotated[bool, typer.Option(help="Start from another language's labels, or from a bare encoder.")]


def source(
    train: Train = None,
    base: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="The encoder to train.", show_default="xlm-roberta-base"),
    ] = None,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, help="Passes over the data.", show_default="1; more for a small corpus"),
    ] = None,
    transfer: Transfer = True,
    text: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Then adapt it to the language of this raw text. Repeat for more."),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Also put the tagger here.")] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
    column: Column = None,
) -> None:
    """Train the tagger that languages start from, unless it is cached, and print its folder."""
    options = reading(format, encoding, tag_names, column)
    typer.echo(
        api.source(
            train or (), base=base, epochs=epochs, transfer=transfer, text=text or (), out=out, **options
        )
    )
