"""A simulation's results as one HTML page that needs no other file, network or script."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import TypeAdapter

from xlal.evaluation.averages import Cost, Section, sections
from xlal.evaluation.excerpts import excerpt
from xlal.evaluation.ranking import Ranking, ranking
from xlal.evaluation.reliability import EASY_OUTSIDE
from xlal.evaluation.results import Run
from xlal.storage import write_text

# Charts of more lines cannot be read.
MOST_DRAWN = 7
EXTRA = re.compile(r" \+ (?:text|names)\b")
BASELINES = ("types", "uncertain-sentences", "random-sentences")


def ranked_results(runs: list[dict[str, Any]], target: float | None) -> dict[str, Any]:
    """For results.json: by words and by minutes, over all recipes. Empty if no strategy ran on them all."""
    first, *others = _sections(runs)
    if others and first.recipe is not None:
        return {}
    rankings = {cost: ranking(first.lines, cost, target) for cost in get_args(Cost)}
    return TypeAdapter(dict[str, Ranking]).dump_python(rankings, mode="json")


def write_report(results: dict[str, Any], path: Path, target: float | None = None) -> None:
    """Write the page for `results`, as read from results.json. The same results give the same bytes."""
    from xlal.evaluation import charts  # Late, as it imports matplotlib.

    environment = Environment(
        loader=PackageLoader("xlal.evaluation", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template("report.html.jinja").render(
        sections=_sections(results["runs"]),
        ranking=partial(ranking, target=target),
        drawn=_drawn,
        charts=charts,
        excerpt=excerpt,
        easy_outside=EASY_OUTSIDE,
    )
    write_text(path, charts.with_unique_ids(page))


def _sections(runs: list[dict[str, Any]]) -> list[Section]:
    """Extra text or names make another way to learn a recipe, and not another recipe to average with."""
    return sections(
        [
            replace(
                run,
                recipe=EXTRA.sub("", run.recipe),
                strategy=run.strategy + "".join(EXTRA.findall(run.recipe)),
            )
            for run in TypeAdapter(list[Run]).validate_python(runs)
        ]
    )


def _drawn(section: Section, overall: Section) -> Section:
    """The same lines in every section: the baselines, and the best overall in the budget's unit."""
    if len(section.lines) <= MOST_DRAWN:
        return section
    best = ranking(overall.lines, "minutes" if overall.runs[0].budget.endswith("m") else "words").places
    labels = sorted((place.label for place in best), key=lambda label: label not in BASELINES)[:MOST_DRAWN]
    lines = [replace(line, style=labels.index(line.label)) for line in section.lines if line.label in labels]
    return replace(section, lines=sorted(lines, key=lambda line: line.style))
