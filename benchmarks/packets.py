"""F1 after four packets, with a refit between them, beside a live session with the same budget.

python benchmarks/packets.py masakhaner1/{amh,lug,luo,wol} --seeds 3
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

import xlal
from xlal.evaluation.scores import score
from xlal.learning.rounds import rounds
from xlal.query.batch import ALIKE, batch
from xlal.query.costs import Budget
from xlal.simulation.annotator import GoldAnnotator

PACKETS = 4


def live(task: xlal.Task, annotator: GoldAnnotator, budget: Budget) -> xlal.Loop:
    loop = xlal.Loop(task, timed=budget.timed)
    for _ in rounds(loop, budget, annotator.answer):
        loop.refit()
    return loop


def by_packets(task: xlal.Task, annotator: GoldAnnotator, budget: Budget, alike: float) -> xlal.Loop:
    """A packet's size is only expected, so answers stop where they would outspend the live session."""
    loop, each = xlal.Loop(task), Budget(budget.amount / PACKETS, budget.unit)
    for number in range(PACKETS):
        for question in batch(loop.beliefs(), each, np.random.default_rng([task.seed, number]), alike=alike):
            if budget.left(loop.spent) > 0:
                loop.record(annotator.answer(question))
        loop.refit()
    return loop


def runs(name: str, options: argparse.Namespace) -> Iterator[tuple[str, float, float]]:
    """Each run's kind, its F1, and how much of the budget it used."""
    recipe, budget = xlal.load_recipe(name), Budget.parse(options.budget)
    (pool, _), (_, scored) = recipe.splits(), recipe.splits(dev=options.dev)
    source, annotator = xlal.load(xlal.source(text=pool)), GoldAnnotator(pool.full_tags())
    for seed in range(options.seeds):
        task = xlal.Task(source, pool.sentences, pool.types, seed=seed)
        features = task.features(scored.sentences)
        loops = {
            f"packets, alike {each:g}": by_packets(task, annotator, budget, each) for each in options.alike
        }
        for kind, loop in ({"live": live(task, annotator, budget)} | loops).items():
            yield kind, score(scored.full_tags(), loop.predict(features).tags).f1, budget.used(loop.spent)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipes", nargs="+")
    parser.add_argument("--budget", default="1000w")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--dev", action="store_true", help="Score on the dev sets.")
    parser.add_argument("--alike", type=float, nargs="+", default=[ALIKE], help="Cosines to try. 1 is off.")
    options = parser.parse_args()
    results = defaultdict(lambda: defaultdict(list))
    for name in options.recipes:
        for kind, f1, used in runs(name, options):
            print(f"{name}, {kind}: F1 {f1:.1f} for {used:.0f}", flush=True)
            results[kind][name].append((f1, used))
    print("", *options.recipes, "mean", "spent", "", sep=" | ")
    for kind, by_recipe in results.items():
        f1, used = np.mean(list(by_recipe.values()), axis=1).T
        print(kind, *(f"{each:.1f}" for each in (*f1, f1.mean())), f"{used.mean():.0f}", "", sep=" | ")


if __name__ == "__main__":
    main()
