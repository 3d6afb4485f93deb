"""Rank ways of learning by the area under their curves, and say what each spends to reach an F1."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from scipy.special import stdtrit

from xlal.evaluation.averages import Cost, Curve, Line
from xlal.evaluation.resampling import LEVEL, Interval
from xlal.evaluation.results import Run

# Of the best F1 that any line ends on.
DEFAULT_TARGET = 0.95


@dataclass(frozen=True)
class Place:
    """`area` is the mean F1 over the span. Its interval is for more seeds on these same recipes."""

    label: str
    area: float
    interval: Interval | None
    f1: float  # at the end of the span
    to_target: float | None


@dataclass(frozen=True)
class Ranking:
    """Best first, from no cost up to `span`, which is as far as the shortest run goes."""

    span: float
    target: float
    places: list[Place]


def ranking(lines: Sequence[Line], cost: Cost, target: float | None = None) -> Ranking:
    span = min(attrgetter(cost)(run.end) for line in lines for run in line.runs)
    curves = [line.curve(cost) for line in lines]
    if target is None:
        target = math.floor(DEFAULT_TARGET * max(curve.mean[-1] for curve in curves))
    places = []
    for line, curve in zip(lines, curves, strict=True):
        areas = np.array([[area(run, cost, span) for run in runs] for runs in line.seeds])
        f1 = float(np.interp(span, curve.cost, curve.mean))
        places.append(
            Place(line.label, float(areas.mean()), _interval(areas), f1, cost_to_reach(curve, target))
        )
    return Ranking(span, target, sorted(places, key=lambda place: -place.area))


def area(run: Run, cost: Cost, span: float) -> float:
    spent, f1 = np.array([(attrgetter(cost)(point), point.f1) for point in run.curve]).T
    heights, steps = (
        np.append(f1[spent < span], np.interp(span, spent, f1)),
        np.append(spent[spent < span], span),
    )
    return float(np.trapezoid(heights, steps) / span if span else f1[0])


def cost_to_reach(curve: Curve, target: float) -> float | None:
    """Where the mean curve first gets there."""
    if not (reached := curve.mean >= target).any():
        return None
    around = slice(max(int(reached.argmax()) - 1, 0), int(reached.argmax()) + 1)
    return float(np.interp(target, curve.mean[around], curve.cost[around]))


def _interval(areas: np.ndarray) -> Interval | None:
    """Student's t from `[seeds, recipes]`, with the variance between seeds pooled over the recipes."""
    seeds, recipes = areas.shape
    if seeds < 2:
        return None
    error = np.sqrt(areas.var(axis=0, ddof=1).mean() / areas.size)
    reach = stdtrit(recipes * (seeds - 1), 0.5 + LEVEL / 200) * error
    return float(areas.mean() - reach), float(areas.mean() + reach)
