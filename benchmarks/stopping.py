"""What the stability of predictions says of the gain still to come, on dev sets.

python benchmarks/stopping.py lug yor wol kin hau amh
"""

import sys

import numpy as np

import xlal
from xlal.evaluation.scores import score
from xlal.project.advice import STEADY
from xlal.simulation.annotator import GoldAnnotator

STOPS = (100, 200, 300, 400, 600, 800, 1200, 1600, 2400, 3200, 4800)


def doublings(language: str, source: object) -> list[tuple[float, float]]:
    """At each number of words: agreement with the head at half as many, and the F1 that twice as many add."""
    pool, dev = xlal.load_recipe(f"masakhaner1/{language}").splits(dev=True)
    task, annotator = xlal.Task(source, pool.sentences, pool.types), GoldAnnotator(pool.full_tags())
    loop, features, tags, f1 = xlal.Loop(task), task.features(dev.sentences), {}, {}
    for stop in STOPS:
        while loop.spent.words < stop:
            refit_at = min(stop, loop.spent.words + max(100, stop // 8))
            for question in loop.propose():
                loop.record(annotator.answer(question))
                if loop.spent.words >= refit_at:
                    break
            loop.refit()
        tags[stop], f1[stop] = (
            loop.predict(task.pool).tags,
            score(dev.full_tags(), loop.predict(features).tags).f1,
        )
    return [
        (score(tags[n], tags[n // 2]).f1, f1[2 * n] - f1[n]) for n in STOPS if n // 2 in f1 and 2 * n in f1
    ]


if __name__ == "__main__":
    source = xlal.load(xlal.source())
    stability, gains = np.concatenate([doublings(language, source) for language in sys.argv[1:]]).T
    for low, high in ((0, 85), (85, STEADY), (STEADY, 101)):
        found = gains[(low <= stability) & (stability < high)]
        if len(found):
            print(f"from {low:g}: {len(found)} points, mean {found.mean():+.1f}, at most {found.max():+.1f}")
