"""Drive the loop by hand on a recipe's data, and save a tagger.

    python recipes/own_loop.py masakhaner1/yor yoruba-model

The corpus answers here. Put a person in its place, and the same lines are a live session.
"""

import argparse
import logging
from itertools import islice
from pathlib import Path

import xlal
from xlal.simulation.annotator import GoldAnnotator

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("recipe")
parser.add_argument("out", type=Path)
parser.add_argument("--source", help="a tagger's folder or Hub name (default: the recipe's)")
parser.add_argument("--words", type=int, default=1000)
options = parser.parse_args()
logging.basicConfig(format="%(message)s")
logging.getLogger("xlal").setLevel(logging.INFO)

recipe = xlal.load_recipe(options.recipe)
pool, test = recipe.splits()
source = xlal.load(options.source or recipe.source or xlal.source(recipe.train, text=pool))
task = xlal.Task(source, pool.sentences, pool.types)  # The task gets words; only the annotator gets tags.
annotator = GoldAnnotator(pool.full_tags())
held_out = task.features(test.sentences)

loop = xlal.Loop(task)
while loop.spent.words < options.words and loop.open.any():
    for question in islice(loop.propose(), 60):
        loop.record(annotator.answer(question))
    loop.refit()
    scores = xlal.evaluate(test, predictions=loop.predict(held_out).corpus())
    print(f"{loop.spent.words} words: F1 {scores.f1:.1f}")

xlal.consolidate(loop).save(options.out)
print(xlal.evaluate(test, model=options.out).as_text(errors=2))
