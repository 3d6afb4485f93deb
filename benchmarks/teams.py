"""Three simulated people who err on 5, 15 and 30% of answers, and each work for 15 modelled minutes.

python benchmarks/teams.py amh lug luo wol --seeds 10 11 12 --arms all-true default
python benchmarks/teams.py amh lug luo wol --seeds 0 1 --dev
"""

import argparse
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

import xlal
from xlal.evaluation.scores import score
from xlal.query.costs import MODELLED
from xlal.query.routing import first_rank, second_opinion
from xlal.simulation.annotator import ErringAnnotator, Habits

ERRORS = {"careful": 0.05, "average": 0.15, "careless": 0.30}
MINUTES, REFITS = 15, 9
LISTED = 150  # Questions: more than a round uses.


@dataclass(frozen=True)
class Arm:
    """`overlap` is each person's share of second opinions, which go to `risky` answers or to any."""

    votes: bool = True
    routed: bool = False
    overlap: float = 0.0
    risky: bool = True


ARMS = {
    "all-true": Arm(votes=False),
    "aggregated": Arm(),
    "random-overlap": Arm(overlap=0.1, risky=False),
    "risky-overlap": Arm(overlap=0.1),
    "default": Arm(routed=True, overlap=0.1),
    "more-overlap": Arm(routed=True, overlap=0.25),
}


def work(task: xlal.Task, gold: list[tuple[str, ...]], arm: Arm, seed: int) -> xlal.Loop:
    """Whoever is free takes the next question. Every answer is paid for, second opinions too."""
    people = {
        name: ErringAnnotator(gold, Habits(errors=errors), seed=len(ERRORS) * seed + number)
        for number, (name, errors) in enumerate(ERRORS.items())
    }
    loop, rng = xlal.Loop(task, timed=True), np.random.default_rng(seed)
    clocks, counts, seconds_given = (dict.fromkeys(people, 0) for _ in range(3))
    order = rng.permutation(list(people)).tolist()
    for refit_at in np.linspace(0, 60 * MINUTES, REFITS + 1)[1:]:
        waiting = list(islice(loop.propose(), LISTED))
        risks = loop.risks if arm.risky else rng.random(len(loop.answers))
        while clocks[who := min(order, key=clocks.get)] < refit_at:
            again = None
            if seconds_given[who] + 1 <= arm.overlap * (counts[who] + 1):
                again = second_opinion(who, [(each.question, each.who) for each in loop.answers], risks)
            if again is not None:
                question = loop.answers[again].question
                seconds_given[who] += 1
            else:
                paces = {name: clocks[name] / count for name, count in counts.items() if count}
                rank = first_rank(who, loop.accuracies, paces, len(waiting), horizon=refit_at - clocks[who])
                question = waiting.pop(rank if arm.routed else 0)
            answer = people[who].answer(question)
            loop.record(replace(answer, who=who if arm.votes else ""))
            clocks[who] += MODELLED.seconds(answer.cost)
            counts[who] += 1
        loop.refit()
    return loop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="+")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=list(ARMS))
    parser.add_argument("--dev", action="store_true")
    options = parser.parse_args()
    f1 = {name: [] for name in options.arms}
    for language in options.languages:
        recipe = xlal.load_recipe(f"masakhaner1/{language}")
        (pool, _), (_, test) = recipe.splits(), recipe.splits(dev=options.dev)
        task = xlal.Task(xlal.load(xlal.source(text=pool)), pool.sentences, pool.types)
        features = task.features(test.sentences)
        for name in options.arms:
            loops = (work(task, pool.full_tags(), ARMS[name], seed) for seed in options.seeds)
            runs = [
                (score(test.full_tags(), each.predict(features).tags).f1, each.accuracies) for each in loops
            ]
            scores, accuracies = zip(*runs, strict=True)
            f1[name] += scores
            estimates = {
                who: round(np.mean([each[who] for each in accuracies]).item(), 2) for who in accuracies[0]
            }
            print(f"{language} {name}: {np.mean(scores):.1f} {np.round(scores, 1)} {estimates}", flush=True)
    for name, scores in f1.items():
        gains = np.subtract(scores, f1[options.arms[0]])
        error = gains.std() / np.sqrt(max(len(gains) - 1, 1))
        print(f"{name}: {np.mean(scores):.1f}, gain {gains.mean():+.1f}, standard error {error:.1f}")


if __name__ == "__main__":
    main()
