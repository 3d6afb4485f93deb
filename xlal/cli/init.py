"""`xlal init`."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from xlal import api
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading
from xlal.cli.source import Adapt

_CUTTING = "Cutting running text"


class ManyPaths(TyperCommand):
    """Lets one `--text`, `--labels` or `--types` take all the words after it, as a shell's `*.txt` needs."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt: list[str] = []
        option = None
        for arg in args:
            if arg.startswith("-"):
                option = arg if arg in ("--text", "--labels", "--types") else None
            elif option and spelt[-1] != option:
                # Unless the project came first, this may be it.
                follows = spelt[-1].endswith(",") if option == "--types" else Path(arg).exists()
                spelt += [option] * (follows or not args[0].startswith("-"))
            spelt.append(arg)
        return super().parse_args(ctx, spelt)


def init(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help="A new folder.")],
    types: Annotated[list[str], typer.Option(metavar="PER,ORG,LOC", help="The types of name to label.")],
    text: Annotated[
        list[str] | None, typer.Option(metavar="PATH...", help="Files or folders of raw or tokenised text.")
    ] = None,
    labels: Annotated[
        list[str] | None, typer.Option(metavar="PATH...", help="Files that are labelled, wholly or in part.")
    ] = None,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Its ISO 639 code, such as yor.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="Start from this tagger: a folder, project or Hub name.",
            show_default="English",
        ),
    ] = None,
    adapt: Adapt = True,
    held_out: Annotated[
        float, typer.Option(metavar="SHARE", help="How much to set aside for scoring.")
    ] = 0.1,
    preview: Annotated[
        bool, typer.Option("--preview", help="Only show how the text would be cut.", rich_help_panel=_CUTTING)
    ] = False,
    abbreviations: Annotated[
        str | None,
        typer.Option(
            metavar="Mw,Owek", help="Words whose full stop ends no sentence.", rich_help_panel=_CUTTING
        ),
    ] = None,
    joiners: Annotated[
        str | None,
        typer.Option(
            metavar="MARKS",
            help="Marks that hold a word together, such as -",
            show_default="by language",
            rich_help_panel=_CUTTING,
        ),
    ] = None,
    stops: Annotated[
        str, typer.Option(metavar="MARKS", help="More marks that end a sentence.", rich_help_panel=_CUTTING)
    ] = "",
    format: Format = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
    column: Column = None,
) -> None:
    """Make a project from raw text, for a linguist to label."""
    report = api.init(
        project,
        text=text or (),
        types=",".join(types),
        labels=labels or (),
        language=language,
        source=source,
        adapt=adapt,
        held_out=held_out,
        abbreviations=abbreviations or (),
        joiners=joiners,
        stops=stops,
        preview=preview,
        **reading(format, encoding, tag_names, column),
    )
    typer.echo(report)
    typer.echo(
        "Nothing was made. If the words look right, run it without --preview."
        if preview
        else f"Next: xlal annotate {project}"
    )
