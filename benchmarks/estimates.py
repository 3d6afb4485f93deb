"""How often F1's 95% interval covers the truth, and the labels that weighted draws save over uniform ones.

    python benchmarks/estimates.py RUN... --recipes masakhaner1/lug ...

Each of the 200 trials takes held-out text at random from a test set, as a project does from its text, and
labels some of that. The truth is the F1 on the whole test set.
"""

import argparse

import numpy as np

import xlal
from xlal.evaluation import sampling
from xlal.evaluation.resampling import intervals
from xlal.evaluation.scores import percentages, tally
from xlal.project.held_out import DRAWN_FROM

TRIALS, LABELLED = 200, 100
# The error of a variance from 200 trials would hide the saving.
TRIALS_FOR_SAVING = 3000


def measure(model: str, recipe: str) -> list[float]:
    _, test = xlal.load_recipe(recipe).splits()
    prediction = xlal.load(model).predict(test.sentences)
    counts, lengths = tally(test.full_tags(), prediction.tags).overall, np.diff(prediction.layout.bounds)
    chances, expected = sampling.chances(prediction), sum(sampling.expected_counts(prediction).values())
    truth, rng = percentages(counts.sum(axis=0))[2], np.random.default_rng(0)
    covered, errors, words = [], [], []
    for trial in range(TRIALS_FOR_SAVING):
        text, left, places, odds = rng.integers(len(test), size=DRAWN_FROM), list(range(DRAWN_FROM)), [], []
        for _ in range(LABELLED):
            place, its_odds = sampling.draw(chances[text[left]], rng)
            places.append(left.pop(place))
            odds.append(its_odds)
        rows = sampling.Sample(DRAWN_FROM, places, odds).levelled(counts[text[places]], expected[text])
        ways = (rows, counts[text[:LABELLED]])
        errors.append([percentages(each.sum(axis=0))[2] - truth for each in ways])
        words.append([lengths[text[places]].sum(), lengths[text[:LABELLED]].sum()])
        if trial < TRIALS:
            low, high = intervals(rows, seed=trial).f1
            covered.append(low <= truth <= high)
    # Uniform sampling's squared error falls in proportion to what is labelled.
    (ours, uniform), (our_words, uniform_words) = np.mean(np.square(errors), axis=0), np.mean(words, axis=0)
    return [np.mean(covered), 1 - ours / uniform, 1 - ours * our_words / (uniform * uniform_words)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("models", nargs="+")
    parser.add_argument("--recipes", nargs="+", required=True)
    options = parser.parse_args()
    print("| | Covered | Sentences saved | Words saved |\n|---|---:|---:|---:|")
    for model, recipe in zip(options.models, options.recipes, strict=True):
        print(f"| {recipe} | {' | '.join(f'{share:.1%}' for share in measure(model, recipe))} |", flush=True)


if __name__ == "__main__":
    main()
