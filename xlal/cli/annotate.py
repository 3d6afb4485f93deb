"""`xlal annotate`."""

from pathlib import Path
from typing import Annotated

import typer

from xlal import api

ProjectFolder = Annotated[Path, typer.Argument(metavar="PROJECT", help="A folder made by xlal init.")]


def annotate(
    project: ProjectFolder,
    terminal: Annotated[bool, typer.Option("--terminal", help="Label here, not in a browser.")] = False,
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="The page's port.", show_default="a free one"),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, or only print its link.")] = True,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Who is labelling.", show_default="your login"),
    ] = None,
    strategy: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="How to choose questions: see xlal strategies.", show_default="types"
        ),
    ] = None,
    single_words: Annotated[
        bool,
        typer.Option("--single-words", help="Ask about one word at a time: fewer words, but more minutes."),
    ] = False,
) -> None:
    """Answer the model's questions, in a browser or the terminal."""
    api.annotate(
        project,
        terminal=terminal,
        port=port,
        browser=browser,
        name=name,
        strategy=strategy,
        single_words=single_words,
    )
