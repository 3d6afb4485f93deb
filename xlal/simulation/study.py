"""A sweep of runs in one folder, with their results and report."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.evaluation.report import ranked_results, write_report
from xlal.learning.learners import learner_named
from xlal.learning.task import read_names
from xlal.model import saved
from xlal.model.adaptation import Adaptation, can_adapt
from xlal.model.source import blank_source, make_source
from xlal.model.tagger import Tagger
from xlal.progress import log
from xlal.query.costs import Budget
from xlal.query.strategies import Named
from xlal.simulation import journal, successor
from xlal.simulation.annotator import Habits
from xlal.simulation.cluster import Cluster
from xlal.simulation.plan import Plan, Start, share_source, slug
from xlal.simulation.recipes import Recipe
from xlal.simulation.run import Bench
from xlal.storage import locked, remove_drafts, write_json, write_text

RESULTS, REPORT, MARK = "results.json", "report.html", ".xlal"


@dataclass(frozen=True)
class Study:
    """Every recipe with every strategy, annotator and seed."""

    recipes: Sequence[Recipe]
    strategies: Sequence[Named]
    annotators: Sequence[Habits]
    seeds: int
    learner: str
    transfer: bool
    adapt: bool
    consolidate: bool
    dev: bool
    successor: str | None
    target: float | None
    out: Path
    encoding: str = "utf-8"  # Of the name lists.

    def run(self, ray: str | None = None) -> dict[str, Any]:
        """Run what is not yet finished, here or on Ray at this address, and return results.json."""
        # Every mistake that can be found is found before the minutes of training start.
        self._check()
        cluster = Cluster(ray, self.out, self.consolidate) if ray else None
        plans, load = [self._plans(recipe) for recipe in self.recipes], cache(saved.load)
        starts = [self._start(recipe, own[0], load) for recipe, own in zip(self.recipes, plans, strict=True)]
        heirs = [self._heir(recipe, own[0]) for recipe, own in zip(self.recipes, plans, strict=True)]
        write_text(self.out / MARK, "This folder holds simulations by xlal.\n")
        busy = f"Another simulation is writing to {self.out}. Wait, or choose another --out."
        with locked(self.out / ".lock", busy):
            unfinished = [self._claim(start, own) for start, own in zip(starts, plans, strict=True)]
            try:
                with cluster or nullcontext():
                    for start, own in zip(starts, unfinished, strict=True):
                        if own:
                            (cluster.run if cluster else self._run_here)(self._ready(start), own)
                for heir, own in zip(heirs, plans, strict=True):
                    if heir:
                        successor.teach(heir, str(self.successor), own, self.out)
            finally:
                results = self._publish([plan for own in plans for plan in own])
        return results

    def _check(self) -> None:
        learner_named(self.learner)
        if self.seeds < 1 or not self.strategies or not self.annotators:
            raise XlalError("A simulation needs at least one seed, one strategy and one annotator.")
        if len({slug(recipe.name).lower() for recipe in self.recipes}) < len(self.recipes):
            raise XlalError("Two recipes have the same name. Give each once, with a `name` of its own.")
        if len({each.name.lower() for each in self.strategies}) < len(self.strategies):
            raise XlalError("Two strategies have the same name. Give each function a name of its own.")
        if self.learner != "head" and any(recipe.names for recipe in self.recipes):
            raise XlalError(
                "Only the head learns how far to trust a name list. With --names, give no --learner."
            )
        if self.target is not None and not 1 < self.target <= 100:
            raise XlalError("--target is an F1 in percent, such as 70.")
        foreign = not (self.out / MARK).exists() and any((self.out / n).exists() for n in (RESULTS, REPORT))
        if self.out.is_file() or foreign:
            raise XlalError(
                f"{self.out} holds files that a simulation would overwrite. Choose another --out."
            )

    def _plans(self, recipe: Recipe) -> list[Plan]:
        budget, (pool, test) = Budget.parse(recipe.budget), recipe.splits(dev=self.dev)
        data = (
            recipe.name + " (dev)" * self.dev,
            recipe.note,
            pool,
            test,
            recipe.types_for(pool),
            self.transfer,
        )
        names = read_names(recipe.names, recipe.types_for(pool), self.encoding)
        return [
            Plan(*data, replace(budget, prices=habits.prices), strategy, self.learner, habits, seed, names)
            for seed, habits, strategy in product(range(self.seeds), self.annotators, self.strategies)
        ]

    def _start(self, recipe: Recipe, plan: Plan, load: Callable[[str | Path], Tagger]) -> Start:
        if not self.transfer:
            source = load(blank_source(recipe.source))
        else:
            source = load(recipe.source or make_source(recipe.training_data(plan.pool, plan.test))).alone()
        if self.adapt and (recipe.text or can_adapt(source)):
            return Start(source, Adaptation(source, recipe.raw_text(plan.pool, plan.test)))
        return Start(source)

    def _heir(self, recipe: Recipe, plan: Plan) -> Path | None:
        """The successor's source, trained on the same labels as the recipe's."""
        if self.successor and not self.transfer:
            return blank_source(self.successor)
        return (
            make_source(recipe.training_data(plan.pool, plan.test), self.successor)
            if self.successor
            else None
        )

    def _claim(self, start: Start, plans: Sequence[Plan]) -> list[Plan]:
        """Those of a recipe's runs that are not finished."""
        first, unfinished = plans[0], []
        data = {
            "pool": first.pool.digest(),
            "test set": first.test.digest(),
            "types": sorted(first.types),
            "name lists": first.names.digest(),
        }
        common = {
            "source": start.source.network.fingerprint(),
            "adaptation": getattr(start.adaptation, "key", None),
        }
        journal.claim(
            {
                self.out / p.folder: p.identity() | common | {"strategy's code": p.strategy.code}
                for p in plans
            },
            data,
        )
        for plan in plans:
            if journal.is_finished(self.out / plan.folder, self.consolidate):
                log.info("%s: finished", plan.folder)
            else:
                remove_drafts(self.out / plan.folder)
                unfinished.append(plan)
        return unfinished

    def _ready(self, start: Start) -> Tagger:
        source = start.ready()
        if not self.consolidate and self.learner == "head":
            share_source(source, self.out)
        return source

    def _run_here(self, source: Tagger, plans: Sequence[Plan]) -> None:
        bench = Bench()
        for plan in plans:
            log.info("%s", plan.folder)
            bench.finish(plan, source, self.out, self.consolidate)

    def _publish(self, plans: Sequence[Plan]) -> dict[str, Any]:
        """Those of these runs that are finished, then any others that were finished here before."""
        folders = [*(self.out / plan.folder for plan in plans), *journal.finished_runs(self.out)]
        runs = [
            {"folder": folder.relative_to(self.out).as_posix(), **result}
            for folder in dict.fromkeys(folders)
            if (result := journal.result(folder))
        ]
        results: dict[str, Any] = {"format": journal.FORMAT, "runs": runs}
        if runs:
            results["ranking"] = ranked_results(runs, self.target)
            write_json(self.out / RESULTS, results)
            write_report(results, self.out / REPORT, self.target)
        return results
