"""`xlal evaluate`."""

import json
from typing import Annotated

import typer

from xlal import api
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading, split_names
from xlal.cli.tag import MODEL_HELP, Types


def evaluate(
    gold: Annotated[
        str,
        typer.Argument(
            metavar="GOLD",
            help="A labelled file, a packaged recipe for its test set, or a project for its held-out text.",
        ),
    ],
    model: Annotated[str | None, typer.Option("--model", metavar="MODEL", help=MODEL_HELP)] = None,
    predictions: Annotated[str | None, typer.Option(metavar="FILE", help="Tags for the same words.")] = None,
    against: Annotated[
        str | None, typer.Option(metavar="MODEL|FILE", help="A second system, for a paired comparison.")
    ] = None,
    types: Types = None,
    errors: Annotated[
        int, typer.Option(metavar="N", min=0, help="Examples to show of each kind of error.")
    ] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    format: Format = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
    column: Column = None,
) -> None:
    """Score a model or its predictions against gold tags."""
    options = reading(format, encoding, tag_names, column)
    result = api.evaluate(
        gold, model=model, predictions=predictions, against=against, types=split_names(types), **options
    )
    typer.echo(json.dumps(result.as_json(), indent=1) if as_json else result.as_text(errors))
