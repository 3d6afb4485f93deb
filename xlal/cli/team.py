"""`xlal team`."""

import json
from typing import Annotated

import typer

from xlal import api
from xlal.cli.annotate import ProjectFolder


def team(
    project: ProjectFolder,
    add: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Give this person a new link. Repeat for more.")
    ] = None,
    revoke: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="End this person's link. Their answers stay.")
    ] = None,
    overlap: Annotated[
        float | None,
        typer.Option(metavar="SHARE", help="Of questions, to have a second opinion.", show_default="0.1"),
    ] = None,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="The https address of the team's proxy.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Give and revoke annotators' links, and show how far they agree."""
    from xlal.project.teamwork import as_lines

    report = api.team(project, add=add or (), revoke=revoke or (), overlap=overlap, url=url)
    typer.echo(json.dumps(report, indent=1, ensure_ascii=False) if as_json else "\n".join(as_lines(report)))
    if report["links"] and not as_json:
        typer.echo(
            f"\nEach link is secret, and is shown only now. It works while xlal annotate {project} runs."
        )
        for name, link in report["links"].items():
            typer.echo(f"{name}: {link}")
