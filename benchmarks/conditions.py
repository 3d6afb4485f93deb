"""The default against uncertain sentences, when questions cost more or less and when answers are wrong.

python benchmarks/conditions.py masakhaner1/lug masakhaner1/yor
"""

import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

import xlal
from xlal.evaluation.scores import score
from xlal.query.costs import MODELLED, Budget
from xlal.query.strategies import STRATEGIES
from xlal.simulation.annotator import ErringAnnotator
from xlal.simulation.run import rounds

MINUTES = 30
COMPARED = ("types", "uncertain-sentences")
# The per-question cost's factor, and the share of answers that are wrong.
CONDITIONS = {"Question cost halved": (0.5, 0), "Question cost doubled": (2, 0), "10% wrong": (1, 0.1)}


def f1_scores(recipe: str) -> Iterator[float]:
    """Of the head, for each condition and strategy in turn."""
    pool, test = xlal.load_recipe(recipe).splits()
    task = xlal.Task(xlal.load(xlal.source(text=pool)), pool.sentences, pool.types)
    features = task.features(test.sentences)
    for factor, errors in CONDITIONS.values():
        prices = replace(MODELLED, question=factor * MODELLED.question)
        for name in COMPARED:
            loop = xlal.Loop(task, STRATEGIES[name], timed=True, prices=prices)
            for _ in rounds(loop, Budget(MINUTES, "m", prices), ErringAnnotator(pool.full_tags(), errors)):
                loop.refit()
            yield score(test.full_tags(), loop.predict(features).tags).f1


def main() -> None:
    means = np.mean([list(f1_scores(recipe)) for recipe in sys.argv[1:]], axis=0)
    print(f"| {MINUTES} minutes | {' | '.join(COMPARED)} |\n|---|---:|---:|")
    for condition, row in zip(CONDITIONS, means.reshape(-1, len(COMPARED)), strict=True):
        print(f"| {condition} | {' | '.join(f'{f1:.1f}' for f1 in row)} |")


if __name__ == "__main__":
    main()
