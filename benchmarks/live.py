"""A project on a recipe's training text, answered from its tags over HTTP, then trained and scored.

python benchmarks/live.py masakhaner1/lug --out DIR
"""

import argparse
from pathlib import Path

from sessions import annotating, answer_from_gold

import xlal


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--words", type=int, default=1000)
    options = parser.parse_args()
    pool, _ = xlal.load_recipe(options.recipe).splits()
    # A program would be done before a session had adapted its own source.
    source = xlal.source(text=pool)
    print(xlal.init(options.out, text=xlal.Corpus(pool.sentences), types=pool.types, source=source))
    with annotating(options.out, "--single-words") as (_, link):
        spent = answer_from_gold(link, pool, options.words)
    print(f"{spent} words; head: F1 {xlal.evaluate(options.recipe, model=options.out).f1:.1f}", flush=True)
    xlal.train(options.out)
    print(f"trained: F1 {xlal.evaluate(options.recipe, model=options.out).f1:.1f}")


if __name__ == "__main__":
    main()
