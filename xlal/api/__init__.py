"""Each command as a Python call. Models are imported late, so that calls without one start at once."""

from xlal.api.aggregation import aggregate
from xlal.api.lists import names
from xlal.api.notebooks import notebook
from xlal.api.packets import import_answers, packet
from xlal.api.projects import annotate, export, init, status, train
from xlal.api.simulations import demo, simulate, strategies
from xlal.api.taggers import convert, convert_file, evaluate, load, source, tag, tag_file
from xlal.api.teams import team

__all__ = [
    "aggregate",
    "annotate",
    "convert",
    "convert_file",
    "demo",
    "evaluate",
    "export",
    "import_answers",
    "init",
    "load",
    "names",
    "notebook",
    "packet",
    "simulate",
    "source",
    "status",
    "strategies",
    "tag",
    "tag_file",
    "team",
    "train",
]
