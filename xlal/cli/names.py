"""`xlal names`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from xlal import api
from xlal.cli.annotate import ProjectFolder
from xlal.cli.reading import Encoding
from xlal.text.spelling import printable


def names(
    project: ProjectFolder,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Names or patterns to add, as text, CSV or xlsx."),
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Delete the project's copy of this list.")
    ] = None,
    encoding: Encoding = "utf-8",
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as JSON.")] = False,
) -> None:
    """Add lists of names that guide the model, and show how well each fits the text."""
    report = api.names(project, files or (), remove=remove or (), encoding=encoding)
    lines = map(printable, _lines(report, project))
    typer.echo(json.dumps(report, indent=1, ensure_ascii=False) if as_json else "\n".join(lines))


def _lines(report: dict[str, Any], project: Path) -> Iterator[str]:
    if not report["lists"]:
        yield f"{project} has no name lists. Add one with: xlal names {project} FILE"
        return
    for each in report["lists"]:
        yield each["name"]
        yield from _figures(each, report["words"]) if each["used"] else ()
        yield from (f"  {note}" for note in each["notes"])
    if report["together"]:
        yield "All lists"
        yield from _figures(report["together"], report["words"])
    for key, label in (("head", "The quick model"), ("model", "The trained model")):
        if scored := report[key]:
            yield f"{label}: F1 {scored['f1']:.1f} when last scored, on {scored['sentences']:,} sentences"
    if report["held_out_sentences"]:
        yield f"To score the model with today's lists: xlal status {project} --refresh"
    else:
        yield "To score the lists, label some held-out sentences in a session."
    yield f"Edit the lists in {report['folder']}"


def _figures(found: dict[str, Any], words: int) -> Iterator[str]:
    types = ", ".join(f"{name.replace('?', 'untyped')} {count:,}" for name, count in found["types"].items())
    yield f"  Entries   {found['entries']:,} ({types}), of which {found['found']:,} are in the text"
    share = found["words"] / max(words, 1)
    yield f"  Matches   {found['matches']:,}, covering {share:.1%} of {words:,} words"
    if found["held_out"]:
        yield "  Held out  precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f}".format(
            **found["held_out"]
        )
