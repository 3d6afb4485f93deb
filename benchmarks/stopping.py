"""What the stability of predictions says of the gain still to come, on dev sets.

python benchmarks/stopping.py lug yor wol kin luo
"""

import sys

import numpy as np

import xlal
from xlal.evaluation.scores import score
from xlal.learning.rounds import rounds
from xlal.project.advice import STEADY
from xlal.query.costs import Budget
from xlal.simulation.annotator import GoldAnnotator

STOPS = (2.5, 5, 7.5, 10, 15, 20, 30, 40, 60, 80, 120)  # Modelled minutes.


def doublings(language: str) -> list[tuple[float, float]]:
    """At each stop: agreement with the head at half the time, and the F1 that as long again adds."""
    recipe = xlal.load_recipe(f"masakhaner1/{language}")
    (pool, _), (_, dev) = recipe.splits(), recipe.splits(dev=True)
    task = xlal.Task(xlal.load(xlal.source(text=pool)), pool.sentences, pool.types)
    loop, features, tags, f1 = xlal.Loop(task, timed=True), task.features(dev.sentences), {}, {}
    for stop in STOPS:
        for _ in rounds(loop, Budget(stop, "m"), GoldAnnotator(pool.full_tags()).answer):
            loop.refit()
        tags[stop] = loop.predict(task.pool).tags
        f1[stop] = score(dev.full_tags(), loop.predict(features).tags).f1
    return [(score(tags[n], tags[n / 2]).f1, f1[2 * n] - f1[n]) for n in STOPS if n / 2 in f1 and 2 * n in f1]


if __name__ == "__main__":
    stability, gains = np.concatenate([doublings(language) for language in sys.argv[1:]]).T
    for low, high in ((0, 85), (85, STEADY), (STEADY, 101)):
        found = gains[(low <= stability) & (stability < high)]
        if len(found):
            print(f"from {low:g}: {len(found)} points, mean {found.mean():+.1f}, at most {found.max():+.1f}")
