"""Each command as a Python call. Models are imported late, so that calls without one start at once."""

from xlal.api.projects import annotate, export, init, status, train
from xlal.api.simulations import demo, simulate, strategies
from xlal.api.taggers import convert, evaluate, load, source, tag

__all__ = [
    "annotate",
    "convert",
    "demo",
    "evaluate",
    "export",
    "init",
    "load",
    "simulate",
    "source",
    "status",
    "strategies",
    "tag",
    "train",
]
