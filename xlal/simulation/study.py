"""Several runs in one folder, with their results and report."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from xlal.errors import XlalError
from xlal.evaluation.report import write_report
from xlal.learning.learners import learner_named
from xlal.learning.task import Task
from xlal.model import tagger
from xlal.model.source import make_source
from xlal.progress import log
from xlal.query.costs import Budget
from xlal.query.strategies import strategy_named
from xlal.simulation import journal
from xlal.simulation.recipes import Recipe
from xlal.simulation.run import Plan, Run
from xlal.storage import remove_drafts, write_json


def run_study(
    recipes: Sequence[Recipe],
    out: Path,
    *,
    strategies: Sequence[str],
    learner: str,
    seeds: int,
    consolidate: bool,
    dev: bool,
) -> dict[str, Any]:
    """Run what is not yet finished in `out`, and return its results.json."""
    # Every mistake that can be found is found before the minutes of training start.
    learner_named(learner)
    for strategy in strategies:
        strategy_named(strategy)
    if seeds < 1 or not strategies:
        raise XlalError("A simulation needs at least one seed and one strategy.")
    if len({_slug(recipe.name) for recipe in recipes}) < len(recipes):
        raise XlalError("Two recipes have the same name. Give each once, with a `name` of its own.")
    inputs = [(recipe, Budget.parse(recipe.budget), *recipe.splits(dev=dev)) for recipe in recipes]
    out.mkdir(parents=True, exist_ok=True)
    load = cache(tagger.load)
    folders: list[Path] = []
    try:
        with FileLock(out / ".lock", timeout=0):
            for recipe, budget, pool, test in inputs:
                source = load(recipe.source or make_source(recipe.train))
                named = replace(recipe, name=f"{recipe.name} (dev)") if dev else recipe
                for seed in range(seeds):
                    plans = [
                        Plan(named, pool, test, source, budget, name, learner, seed) for name in strategies
                    ]
                    folders += _run_seed(plans, out, consolidate)
            return _publish(out, folders)
    except Timeout as error:
        raise XlalError(
            f"Another simulation is writing to {out}. Wait for it, or choose another --out."
        ) from error


def _run_seed(plans: Sequence[Plan], out: Path, consolidate: bool) -> list[Path]:
    """Plans that differ only in strategy, and so share a task."""
    task = None
    folders = []
    for plan in plans:
        variant = plan.strategy if plan.learner == "head" else f"{plan.strategy}-{plan.learner}"
        folders.append(folder := out / _slug(plan.recipe.name) / variant / f"seed-{plan.seed}")
        settings = {
            "pool": plan.pool.digest(),
            "test set": plan.test.digest(),
            "types": sorted(plan.types),
            "source": plan.source.network.fingerprint(),
        }
        journal.claim(folder, plan.identity() | settings)
        earlier = journal.result(folder)
        finished = earlier is not None and (
            ((folder / "model").exists() and earlier["consolidated"]) or not consolidate
        )
        log.info("%s, %s, seed %d%s", plan.recipe.name, variant, plan.seed, ": already finished" * finished)
        if not finished:
            remove_drafts(folder)
            task = task or Task(plan.source, plan.pool.sentences, plan.types, seed=plan.seed)
            run = Run(plan, task, folder)
            run.spend_budget()
            delivered = run.deliver_model() if consolidate else run.deliver_head(out / "sources")
            journal.finish(folder, run.conclude(delivered) | {"consolidated": consolidate})
    return folders


def _publish(out: Path, folders: Sequence[Path]) -> dict[str, Any]:
    """These runs, then any others that were finished in this folder before."""
    earlier = sorted(path.parent for path in out.glob(f"*/*/seed-*/{journal.RESULT}"))
    runs = [
        {"folder": folder.relative_to(out).as_posix(), **(journal.result(folder) or {})}
        for folder in dict.fromkeys([*folders, *earlier])
    ]
    results = {"format": journal.FORMAT, "runs": runs}
    write_json(out / "results.json", results)
    write_report(results, out / "report.html")
    return results


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-") or "recipe"
