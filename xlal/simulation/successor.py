"""The successor test: do the answers that one model chose also teach another?"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from xlal.evaluation.scores import score
from xlal.learning.learners import learner_named
from xlal.learning.loop import Loop
from xlal.learning.task import Task
from xlal.model import saved
from xlal.progress import log
from xlal.simulation import journal
from xlal.simulation.plan import Plan


def teach(successor: Path, name: str, plans: Sequence[Plan], out: Path) -> None:
    """Add to each of a recipe's finished runs the F1 that this source reaches on the run's answers."""
    source = saved.load(successor)
    for seed, alike in groupby(plans, lambda plan: plan.seed):
        task = None
        for plan in alike:
            result = journal.result(folder := out / plan.folder)
            if result is None or name in result.setdefault("successors", {}):
                continue
            if task is None:
                task = Task(source, plan.pool.sentences, plan.types, seed=seed, names=plan.names)
                test = task.features(plan.test.sentences)
            loop = Loop(task, learner=learner_named(plan.learner), answers=journal.restore(folder).answers)
            result["successors"][name] = f1 = score(plan.test.full_tags(), loop.predict(test).tags).f1
            journal.finish(folder, result)
            log.info("%s: F1 %.1f for %s", plan.folder, f1, name)
