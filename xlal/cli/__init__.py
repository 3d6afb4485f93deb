"""The `xlal` command. Each subcommand is a call to `xlal.api`, with its results printed."""

import io
import logging
import signal
import sys
from typing import Annotated

import typer

from xlal.cli import (
    aggregate,
    annotate,
    convert,
    evaluate,
    export,
    init,
    names,
    packet,
    simulate,
    source,
    status,
    strategies,
    tag,
    team,
    train,
)
from xlal.errors import XlalError, told
from xlal.process import spare_the_collector
from xlal.progress import log

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(simulate.demo)
app.command(cls=init.ManyPaths)(init.init)
for command in (annotate.annotate, status.status, train.train, export.export):
    app.command()(command)
app.command(cls=simulate.OptionalAddress)(tag.tag)
app.command()(evaluate.evaluate)
app.command()(team.team)
app.command()(packet.packet)
app.command("import")(packet.import_answers)
app.command()(names.names)
app.command()(aggregate.aggregate)
app.command(cls=simulate.OptionalAddress)(simulate.simulate)
for helper in (strategies.strategies, source.source, convert.convert):
    app.command()(helper)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        typer.echo(f"xlal {metadata.version('xlal')}")
        raise typer.Exit


@app.callback()
def options(
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
) -> None:
    """Named-entity taggers for low-resource languages, from an English model and a few questions."""
    log.setLevel(logging.WARNING if quiet else logging.INFO)


def main() -> None:
    spare_the_collector()
    # Redirected on Windows, output would be in a code page that lacks most of the world's letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Asked to end, it clears up as after Ctrl+C.
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    log.addHandler(handler := logging.StreamHandler())
    try:
        app(prog_name="xlal")
    except (XlalError, OSError) as error:
        typer.echo(f"Error: {told(error)}", err=True)
        sys.exit(1)
    finally:
        log.removeHandler(handler)
        signal.signal(signal.SIGTERM, before)
