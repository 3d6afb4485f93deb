"""`xlal packet` and `xlal import`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import api
from xlal.api.packets import HELD_OUT, MINUTES
from xlal.cli.annotate import ProjectFolder

COUNTED = {
    "new": "new",
    "corrected": "corrected",
    "undone": "undone",
    "restored": "restored",
    "known": "imported before",
    "outdated": "passed over for later answers",
}


def packet(
    project: ProjectFolder,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A page (.html) or a workbook (.xlsx).")],
    name: Annotated[
        str | None,
        typer.Option("--for", metavar="NAME", help="Who will answer.", show_default="your login"),
    ] = None,
    words: Annotated[
        int | None, typer.Option(metavar="N", help="Its size in labelled words, asked one at a time.")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(metavar="N", help="Its size in minutes.", show_default=str(MINUTES))
    ] = None,
    held_out: Annotated[int, typer.Option(metavar="N", help="Held-out sentences to add.")] = HELD_OUT,
) -> None:
    """Write questions to a file, to be answered with no network and no xlal."""
    made = api.packet(project, out, name=name, words=words, minutes=minutes, held_out=held_out)
    held = sum(item.held_out for item in made.items)
    typer.echo(f"{out}, for {made.who}. Questions: {len(made.items) - held}. Held-out sentences: {held}.")
    typer.echo(f"When the answers come back: xlal import {project} FILE")


def import_answers(
    project: ProjectFolder,
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Answers files, or filled workbooks.")
    ],
) -> None:
    """Take in the answers to packets. It is safe to do so twice, late or out of order."""
    for file in api.import_answers(project, files):
        counts = [f"{count} {said}" for name, said in COUNTED.items() if (count := getattr(file, name))]
        typer.echo(f"{file.path}, from {file.who}: {', '.join(counts) or 'no answers'}.")
        typer.echo(f"  Answered so far: {file.answered} of {file.questions}.")
        for line in (*file.notices, *(f"Conflict at {each}." for each in file.conflicts)):
            typer.echo(f"  {line}")
