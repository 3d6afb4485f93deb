"""`xlal simulate` and `xlal demo`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from xlal import api
from xlal.api.simulations import DEMO_PROJECT
from xlal.cli.reading import Column, Encoding, Format, TagNames, reading
from xlal.cli.source import Adapt, Train

Out = Annotated[
    Path, typer.Option(metavar="DIR", help="For results.json, report.html and each run's folder.")
]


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
    adapt: Adapt = True,
    text: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE", help="More raw text in the language, to adapt on. Repeat for more files."
        ),
    ] = None,
    strategy: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="types, types-words, types-entropy, types-margin, random-words, random-sentences or "
            "uncertain-sentences. Repeat to compare.",
            show_default="types",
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
        adapt=adapt,
        text=text or (),
        strategies=strategy or ["types"],
        learner=learner,
        budget=budget,
        seeds=seeds,
        consolidate=consolidate,
        dev=dev,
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
    for run in results["runs"]:
        first, final = run["curve"][0], run["final"]
        typer.echo(
            f"{out / run['folder']}: F1 {first['f1']:.1f} zero-shot, "
            f"{final['f1']:.1f} after {final['words']:,} words"
        )
    typer.echo(f"Report: {out / 'report.html'}")
