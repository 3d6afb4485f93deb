"""Several runs in one folder, with their results and report."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from xlal.errors import XlalError
from xlal.evaluation.report import write_report
from xlal.learning.learners import learner_named
from xlal.learning.task import Task
from xlal.model import saved
from xlal.model.adaptation import Adaptation, can_adapt
from xlal.model.source import make_source
from xlal.progress import log
from xlal.query.costs import Budget
from xlal.query.strategies import strategy_named
from xlal.simulation import journal
from xlal.simulation.recipes import Recipe
from xlal.simulation.run import Plan, Run
from xlal.storage import remove_drafts, write_json, write_text

RESULTS, REPORT, MARK = "results.json", "report.html", ".xlal"


def run_study(
    recipes: Sequence[Recipe],
    out: Path,
    *,
    strategies: Sequence[str],
    learner: str,
    seeds: int,
    adapt: bool,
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
    if out.is_file() or (
        not (out / MARK).exists() and any((out / name).exists() for name in (RESULTS, REPORT))
    ):
        raise XlalError(f"{out} holds files that a simulation would overwrite. Choose another --out.")
    load = cache(saved.load)
    plans = []
    for recipe, budget, pool, test in inputs:
        source = load(recipe.source or make_source(recipe.training_data(pool, test))).alone()
        named = replace(recipe, name=f"{recipe.name} (dev)") if dev else recipe
        adaptation = None
        if adapt and (recipe.text or can_adapt(source)):
            adaptation = Adaptation(source, recipe.raw_text(pool, test))
        plans += [
            Plan(named, pool, test, source, adaptation, budget, name, learner, seed)
            for seed, name in product(range(seeds), strategies)
        ]
    write_text(out / MARK, "This folder holds simulations by xlal.\n")
    try:
        with FileLock(out / ".lock", timeout=0):
            folders = [_claim(plan, out) for plan in plans]
            try:
                _run_all(plans, folders, out, consolidate)
            finally:
                results = _publish(out, folders)
    except Timeout as error:
        raise XlalError(f"Another simulation is writing to {out}. Wait, or choose another --out.") from error
    return results


def _claim(plan: Plan, out: Path) -> Path:
    variant = plan.strategy if plan.learner == "head" else f"{plan.strategy}-{plan.learner}"
    folder = out / _slug(plan.recipe.name) / variant / f"seed-{plan.seed}"
    data = {"pool": plan.pool.digest(), "test set": plan.test.digest(), "types": sorted(plan.types)}
    settings = plan.identity() | {"source": plan.source.network.fingerprint()}
    settings["adaptation"] = plan.adaptation and plan.adaptation.key
    journal.claim(folder, data, settings)
    return folder


def _run_all(plans: Sequence[Plan], folders: Sequence[Path], out: Path, consolidate: bool) -> None:
    task, made_for = None, None
    for plan, folder in zip(plans, folders, strict=True):
        finished = _is_finished(folder, consolidate)
        log.info(
            "%s, %s, seed %d%s", plan.recipe.name, folder.parent.name, plan.seed, ": finished" * finished
        )
        if finished:
            continue
        remove_drafts(folder)
        if task is None or made_for != (plan.recipe.name, plan.seed):
            del task  # Adapting needs its memory.
            task = _task(plan)
            made_for = (plan.recipe.name, plan.seed)
        _finish(Run(plan, task, folder), out, consolidate)


def _task(plan: Plan) -> Task:
    try:
        source = saved.load(plan.adaptation.make()) if plan.adaptation else plan.source
    except XlalError as error:
        raise XlalError(f"{error}\nAdapting the source needs that. To go without, add --no-adapt.") from error
    return Task(source, plan.pool.sentences, plan.types, seed=plan.seed)


def _finish(run: Run, out: Path, consolidate: bool) -> None:
    run.spend_budget()
    delivered = run.deliver_model() if consolidate else run.deliver_head(out / "sources")
    journal.finish(run.folder, run.conclude(delivered) | {"consolidated": consolidate})


def _is_finished(folder: Path, consolidate: bool) -> bool:
    """Whether the run has its result, and still has the tagger that was asked for, or a consolidated one."""
    earlier = journal.result(folder)
    if earlier is None or earlier["consolidated"]:
        return earlier is not None and (folder / "model").exists()
    has_head = earlier["learner"] == "head" and earlier["final"]["words"] > 0
    return not consolidate and (not has_head or (folder / "head").exists())


def _publish(out: Path, folders: Sequence[Path]) -> dict[str, Any]:
    """Those of these runs that are finished, then any others that were finished here before."""
    runs = [
        {"folder": folder.relative_to(out).as_posix(), **result}
        for folder in dict.fromkeys([*folders, *journal.finished_runs(out)])
        if (result := journal.result(folder))
    ]
    results = {"format": journal.FORMAT, "runs": runs}
    if runs:
        write_json(out / RESULTS, results)
        write_report(results, out / REPORT)
    return results


def _slug(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-") or "recipe"
