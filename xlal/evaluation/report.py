"""A simulation's results as one HTML page that needs no other file, network or script."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic import TypeAdapter

from xlal.evaluation.averages import sections
from xlal.evaluation.excerpts import excerpt
from xlal.evaluation.reliability import EASY_OUTSIDE
from xlal.evaluation.results import Run
from xlal.storage import write_text


def write_report(results: dict[str, Any], path: Path) -> None:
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
        sections=sections(TypeAdapter(list[Run]).validate_python(results["runs"])),
        charts=charts,
        excerpt=excerpt,
        easy_outside=EASY_OUTSIDE,
    )
    write_text(path, charts.with_unique_ids(page))
