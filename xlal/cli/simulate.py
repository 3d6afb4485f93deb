"""`xlal simulate` and `xlal demo`."""

import re
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from xlal import api
from xlal.api.simulations import DEMO_PROJECT
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading
from xlal.cli.source import Adapt, Train, Transfer

ADDRESS = re.compile(r"auto|local|ray://.*|.*:\d+")
LISTED_RUNS = 12

Out = Annotated[
    Path, typer.Option(metavar="DIR", help="For results.json, report.html and each run's folder.")
]


class OptionalAddress(TyperCommand):
    """Lets `--ray` stand alone."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt = [
            "--ray=local" if arg == "--ray" and not ADDRESS.fullmatch(after) else arg
            for arg, after in pairwise([*args, ""])
        ]
        return super().parse_args(ctx, spelt)


def simulate(
    out: Out,
    recipes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RECIPE]...", help="A recipe file, or a packaged one such as masakhaner1/yor."
        ),
    ] = None,
    pool: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own labelled text to ask about.")
    ] = None,
    test: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your own labelled text to score on.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL", help="Start from this tagger: a folder or Hub name.", show_default="English"
        ),
    ] = None,
    train: Train = None,
    transfer: Transfer = True,
    adapt: Adapt = True,
    text: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="More raw text in the language, to adapt on. Repeat for more files."
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="A list of names or patterns, to guide the model. Repeat for more."
        ),
    ] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="One that xlal strategies lists, or your own as module:function. Repeat to compare.",
            show_default="types",
        ),
    ] = None,
    annotator: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HABITS",
            help="As errors=0.1,skips=0.05, or in seconds as question=5,word=1. Repeat to compare.",
            show_default="perfect",
        ),
    ] = None,
    learner: Annotated[str, typer.Option(metavar="NAME", help="head, finetune or finetune-soft.")] = "head",
    budget: Annotated[
        str | None,
        typer.Option(metavar="1000w|60m", help="Words, or modelled minutes.", show_default="1000w"),
    ] = None,
    seeds: Annotated[int, typer.Option(metavar="N", min=1, help="Run each with seeds 0 to N-1.")] = 1,
    consolidate: Annotated[
        bool, typer.Option(help="End by training a checkpoint, or deliver the head.")
    ] = True,
    dev: Annotated[
        bool, typer.Option("--dev", help="Score on the recipe's dev set, to choose settings.")
    ] = False,
    successor: Annotated[
        str | None,
        typer.Option(metavar="MODEL", help="Also teach this encoder each run's answers, and score it."),
    ] = None,
    target: Annotated[
        float | None,
        typer.Option(metavar="F1", help="Report the cost of reaching this.", show_default="95% of the best"),
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="[ADDRESS]", help="Run on Ray: this machine's cores, or a cluster.")
    ] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    tag_names: TagNames = None,
    column: Column = None,
) -> None:
    """Learn a language with its corpus standing in for the linguist. Run it again to resume."""
    results = api.simulate(
        recipes or (),
        out=out,
        pool=pool,
        test=test,
        source=source,
        train=train or (),
        transfer=transfer,
        adapt=adapt,
        text=text or (),
        names=names or (),
        strategies=strategy or ["types"],
        annotators=annotator or ["perfect"],
        learner=learner,
        budget=budget,
        seeds=seeds,
        consolidate=consolidate,
        dev=dev,
        successor=successor,
        target=target,
        ray=ray,
        **reading(format, encoding, tag_names, column),
    )
    _summarise(results, out)


def demo(out: Out = Path("xlal-demo")) -> None:
    """Run the whole pipeline on a small sample of English and Swahili, in a few minutes."""
    results = api.demo(out)
    _summarise(results, out)
    run = results["runs"][0]
    typer.echo(run["note"])
    typer.echo(f"Try: xlal tag YOUR_TEXT.txt --model {out / run['folder']} --out tagged.jsonl")
    typer.echo(f"Or label the sample yourself: xlal annotate {out / DEMO_PROJECT}")


def _summarise(results: dict[str, Any], out: Path) -> None:
    for run in results["runs"] if len(results["runs"]) <= LISTED_RUNS else ():
        first, final = run["curve"][0], run["final"]
        typer.echo(
            f"{out / run['folder']}: F1 {first['f1']:.1f} zero-shot, "
            f"{final['f1']:.1f} after {final['words']:,} words"
        )
    for cost, ranking in results["ranking"].items():
        if len(ranking["places"]) > 1 or len(results["runs"]) > LISTED_RUNS:
            typer.echo(f"Mean F1 over the first {ranking['span']:,.0f} {cost}:")
            for place in ranking["places"]:
                interval = " ({:.1f} to {:.1f})".format(*place["interval"]) if place["interval"] else ""
                typer.echo(f"  {place['area']:.1f}{interval}  {place['label']}")
    typer.echo(f"Report: {out / 'report.html'}")
