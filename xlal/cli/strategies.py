"""`xlal strategies`."""

import json
from itertools import groupby
from operator import itemgetter
from typing import Annotated

import typer

from xlal import api

HEADINGS = {
    "word": "Words",
    "span": "Spans",
    "sentence": "Sentences",
    "modifier": "Modifiers, as in word-entropy+density+weighted",
}


def strategies(as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False) -> None:
    """List the ways to choose questions, for --strategy."""
    rows = api.strategies()
    if as_json:
        typer.echo(json.dumps(rows, indent=1, ensure_ascii=False))
        return
    width = max(len(row["name"]) for row in rows)
    for kind, alike in groupby(rows, itemgetter("kind")):
        typer.echo(HEADINGS[kind])
        for row in alike:
            typer.echo(f"  {row['name']:{width}}  {row['summary']} ({row['citation']})")
        typer.echo()
    typer.echo("Your own is a function, named as module:function or file.py:function.")
