"""A project on a recipe's training text, answered from its tags over HTTP, then trained and scored.

python benchmarks/live.py masakhaner1/lug --out DIR
"""

import argparse
from pathlib import Path

import httpx
from sessions import annotating

import xlal
from xlal.text.tags import completed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--words", type=int, default=1000)
    options = parser.parse_args()
    pool, _ = xlal.load_recipe(options.recipe).splits()
    gold = {sentence.words: tags for sentence, tags in zip(pool.sentences, pool.full_tags(), strict=True)}
    print(xlal.init(options.out, text=xlal.Corpus(pool.sentences), types=pool.types))
    spent = 0
    with (
        annotating(options.out) as (_, link),
        httpx.Client(base_url=link, timeout=90, trust_env=False) as client,
    ):
        while spent < options.words:
            if question := client.get("api/state", params={"wait": 60}).json()["question"]:
                tags = gold[tuple(question["words"])]
                start, stop = completed(tags, question["start"], question["stop"])
                told = [tag if start <= word < stop else None for word, tag in enumerate(tags)]
                place = {name: question[name] for name in ("sentence", "start", "stop")}
                client.post("api/answers", json=place | {"tags": told}).raise_for_status()
                spent += stop - start
    print(f"{spent} words; head: F1 {xlal.evaluate(options.recipe, model=options.out).f1:.1f}", flush=True)
    xlal.train(options.out)
    print(f"trained: F1 {xlal.evaluate(options.recipe, model=options.out).f1:.1f}")


if __name__ == "__main__":
    main()
