"""Runs gathered into the sections and lines of a report, and averaged over seeds and recipes."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean, stdev
from typing import Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from xlal.evaluation.reliability import Bin, Reliability
from xlal.evaluation.results import Run

Cost = Literal["words", "minutes"]
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Spread:
    """A mean over seeds and its sample standard deviation, which one seed does not have."""

    mean: float
    deviation: float | None


@dataclass(frozen=True)
class Curve:
    cost: NDArray[np.float64]
    mean: NDArray[np.float64]
    deviation: NDArray[np.float64] | None


@dataclass(frozen=True)
class Line:
    """One way of learning. `seeds` holds each seed's runs, one a recipe; `style` picks how it is drawn."""

    label: str
    style: int
    seeds: list[list[Run]]

    @property
    def runs(self) -> list[Run]:
        return [run for runs in self.seeds for run in runs]

    def spread(self, field: str) -> Spread | None:
        """Of a run's `field`, such as `final.f1`."""
        return self._spread(attrgetter(field))

    def type_spread(self, name: str, field: str) -> Spread | None:
        """Of one type's score. A type that the gold lacks is known only to runs that predict it."""
        return self._spread(lambda run: getattr(run.types[name], field) if name in run.types else None)

    def successor_spread(self, model: str) -> Spread | None:
        """Only if every run has taught it."""
        taught = all(model in run.successors for run in self.runs)
        return self._spread(lambda run: run.successors[model]) if taught else None

    def _spread(self, measure: Callable[[Run], float | None]) -> Spread | None:
        # Recipes are averaged first, so that the deviation is that of seeds.
        known = ([value for value in map(measure, runs) if value is not None] for runs in self.seeds)
        means = [fmean(values) for values in known if values]
        return Spread(fmean(means), stdev(means) if len(means) > 1 else None) if means else None

    def curve(self, cost: Cost) -> Curve:
        """F1 interpolated at every cost that a run was scored at, as far as the shortest run goes."""
        spent = attrgetter(cost)
        end = min(spent(run.end) for run in self.runs)
        grid = np.unique([float(min(spent(point), end)) for run in self.runs for point in run.curve])

        def resampled(run: Run) -> NDArray[np.float64]:
            return np.interp(grid, list(map(spent, run.curve)), [point.f1 for point in run.curve])

        f1 = np.array([list(map(resampled, runs)) for runs in self.seeds]).mean(axis=1)
        return Curve(grid, f1.mean(axis=0), f1.std(axis=0, ddof=1) if len(f1) > 1 else None)


@dataclass(frozen=True)
class Section:
    """The lines of one recipe or, if `recipe` is `None`, of the mean across all."""

    recipe: str | None
    lines: list[Line]

    @property
    def runs(self) -> list[Run]:
        return [run for line in self.lines for run in line.runs]

    @property
    def successors(self) -> list[str]:
        return sorted({model for run in self.runs for model in run.successors})

    @property
    def supports(self) -> dict[str, int]:
        return dict(sorted((name, row.support) for run in self.runs for name, row in run.types.items()))


def sections(runs: Sequence[Run]) -> list[Section]:
    """A section a recipe, after their mean if there are several."""
    recipes = _grouped(runs, attrgetter("recipe"))
    # Runs that differ in a setting must not be averaged, so their labels name it.
    settings = [
        setting
        for setting in ("learner", "budget", "source", "annotator")
        if any(len({getattr(run, setting) for run in group}) > 1 for group in recipes.values())
    ]

    def label(run: Run) -> str:
        return ", ".join(getattr(run, setting) for setting in ("strategy", *settings))

    ways = _grouped(sorted(runs, key=attrgetter("seed")), label)

    def lines(*names: str) -> Iterator[Line]:
        for style, (name, own) in enumerate(ways.items()):
            seeds = ({run.recipe: run for run in seed} for seed in _grouped(own, attrgetter("seed")).values())
            # A seed that lacks a recipe would tilt the mean towards the others.
            if whole := [[seed[recipe] for recipe in names] for seed in seeds if seed.keys() >= set(names)]:
                yield Line(name, style, whole)

    each = [Section(recipe, list(lines(recipe))) for recipe in recipes]
    mean = Section(None, list(lines(*recipes)))
    return [mean, *each] if len(recipes) > 1 and mean.lines else each


def pooled(results: Iterable[Reliability]) -> list[Bin]:
    """The bins that hold any word, with the words of all `results` together."""
    merged = []
    for bins in zip(*(result.bins for result in results), strict=True):
        if any(counts := [bin.count for bin in bins]):
            confidence = fmean([bin.confidence or 0 for bin in bins], counts)
            accuracy = fmean([bin.accuracy or 0 for bin in bins], counts)
            merged.append(Bin(confidence, accuracy, sum(counts)))
    return merged


def _grouped(runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    groups: dict[Key, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups
