"""`xlal train`."""

import typer

from xlal import api
from xlal.cli.annotate import ProjectFolder
from xlal.cli.status import as_text


def train(project: ProjectFolder) -> None:
    """Train a project's model on its answers. Labelling can go on meanwhile; run it again to resume."""
    api.train(project)
    typer.echo(as_text(api.status(project)))
    typer.echo(f"Try: xlal tag YOUR_TEXT.txt --model {project} --out tagged.jsonl")
