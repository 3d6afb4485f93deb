"""`xlal export`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import api
from xlal.cli.annotate import ProjectFolder
from xlal.cli.convert import To, report_written


def export(
    project: ProjectFolder,
    out: Annotated[
        Path,
        typer.Option(
            metavar="FILE", help="A .conll, .jsonl, .csv or other file, or a folder for datasets or brat."
        ),
    ],
    labelled: Annotated[bool, typer.Option("--labelled", help="Only sentences that have answers.")] = False,
    predicted: Annotated[
        bool, typer.Option("--predicted", help="Add the model's tags, in their own column.")
    ] = False,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="The labelled held-out text, not the pool.")
    ] = False,
    names: Annotated[
        bool, typer.Option("--names", help="A list of names with their counts, not the text.")
    ] = False,
    to: To = None,
) -> None:
    """Write a project's text and labels. A word that nobody labelled is unknown, never O."""
    corpus = api.export(
        project, out, held_out=held_out, labelled=labelled, predicted=predicted, names=names, to=to
    )
    if names:
        typer.echo(f"Wrote {out}.")
    else:
        report_written(corpus, out)
