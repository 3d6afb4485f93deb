"""`xlal tag`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal.api.taggers import tag_file
from xlal.cli.convert import Input, To, report_written
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading, split_names

MODEL_HELP = "A project, a model's or a run's folder, or a Hub name."
Types = Annotated[str | None, typer.Option(metavar="PER,LOC", help="Only these types; the rest count as O.")]


def tag(
    source: Input,
    model: Annotated[str, typer.Option("--model", metavar="MODEL", help=MODEL_HELP)],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .conll, .jsonl, .csv or other output file.")],
    types: Types = None,
    fast: Annotated[
        bool, typer.Option("--fast", help="For a model from xlal 0.3: faster, and a little worse.")
    ] = False,
    ray: Annotated[
        str | None, typer.Option(metavar="[ADDRESS]", help="Run on Ray: this machine's cores, or a cluster.")
    ] = None,
    to: To = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
    column: Column = None,
) -> None:
    """Tag raw or tokenised text of any size. If it is stopped, the same command goes on from there."""
    options = reading(format, encoding, tag_names, column)
    written = tag_file(
        source, model, out, types=split_names(types), fast=fast, to=to, ray=ray or False, **options
    )
    report_written(written, out)
