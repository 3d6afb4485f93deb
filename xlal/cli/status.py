"""`xlal status`."""

import json
from typing import Annotated, Any

import typer

from xlal import api
from xlal.cli.annotate import ProjectFolder


def status(
    project: ProjectFolder,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Load the model, and score it again.")] = False,
) -> None:
    """Show a project's answers and scores, and whether to go on."""
    now = api.status(project, refresh=refresh)
    typer.echo(json.dumps(now, indent=1, ensure_ascii=False) if as_json else as_text(now))


def as_text(now: dict[str, Any]) -> str:
    from xlal.project.status import as_rows

    lines = [f"{name:<11}{text}" for name, text in as_rows(now)]
    labelled = now["answers"] or now["held_out_answers"] or now["imported_words"]
    if labelled and (not now["scores"] or now["scores"]["behind"]):
        lines.append("The scores lack the latest answers. Bring them up to date with xlal status --refresh.")
    return "\n".join(lines)
