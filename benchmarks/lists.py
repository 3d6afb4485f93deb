"""What a name list from the dev set adds to the head's F1, clean and with a fifth of its entries wrong.

python benchmarks/lists.py amh kin lug yor [--seeds 3] [--tuning]
"""

import argparse
from collections import defaultdict

import numpy as np

import xlal
from xlal.evaluation.scores import score
from xlal.learning.rounds import rounds
from xlal.lists.entries import Entry, NameList
from xlal.lists.matching import Names
from xlal.lists.patterns import is_pattern
from xlal.model import encoder
from xlal.model.encoding_cache import encode_cached
from xlal.model.features import Features, Projected
from xlal.model.projection import Projection
from xlal.query.costs import Budget
from xlal.simulation.annotator import GoldAnnotator
from xlal.text.layout import Layout
from xlal.text.spelling import composed
from xlal.text.tags import spans_in

SIZE, WRONG = 300, 0.2
WORDS = (0, 400, 1000)


def drawn(dev: xlal.Corpus, rng: np.random.Generator) -> dict[str, list[Entry]]:
    """Of the wrong entries, half are names with another type, and half are words that are in no name."""
    names, named, words = set(), set(), set()
    for sentence, tags in zip(dev.sentences, dev.full_tags(), strict=True):
        names.update(Entry(composed(sentence.phrase(s.start, s.stop)), s.type) for s in spans_in(tags))
        for word, tag in zip(sentence.words, tags, strict=True):
            (words if tag == "O" else named).add(composed(word))
    usable = sorted(entry for entry in names if not is_pattern(entry.text))
    clean = [usable[place] for place in rng.permutation(len(usable))[:SIZE]]
    half = round(WRONG * len(clean) / 2)
    mistyped = [Entry(text, str(rng.choice(sorted({*dev.types} - {type})))) for text, type in clean[:half]]
    others = rng.choice(sorted(word for word in words - named if word[0].isalpha()), half, replace=False)
    false = [Entry(str(word), entry.type) for word, entry in zip(others, clean[half:], strict=False)]
    return {"no list": [], "clean": clean, "a fifth wrong": [*mistyped, *false, *clean[2 * half :]]}


def curve(task: xlal.Task, pool: xlal.Corpus, test: Features, gold: xlal.Corpus) -> np.ndarray:
    """F1 at each of `WORDS`, interpolated, as a round's last answer may overshoot."""
    loop = xlal.Loop(task)
    points = [(0, score(gold.full_tags(), loop.predict(test).tags).f1)]
    for _ in rounds(loop, Budget(WORDS[-1], "w"), GoldAnnotator(pool.full_tags()).answer):
        loop.refit()
        points.append((loop.spent.words, score(gold.full_tags(), loop.predict(test).tags).f1))
    return np.interp(WORDS, *zip(*points, strict=True))


def curves(language: str, seeds: int, tuning: bool) -> dict[str, list[np.ndarray]]:
    recipe = xlal.load_recipe(f"masakhaner1/{language}")
    (pool, test), (_, dev) = recipe.splits(), recipe.splits(dev=True)
    source, dev = xlal.load(xlal.source(text=pool)), dev.without(test.sentences)
    asked, scored = (encode_cached(source.network, Layout(part.sentences)) for part in (pool, test))
    if tuning:
        halves = (slice(cut := len(pool) * 3 // 4), slice(cut, None))
        pool, test = (xlal.Corpus(pool.sentences[part], pool.full_tags()[part]) for part in halves)
        halves = (slice(cut := Layout(pool.sentences).size), slice(cut, None))
        asked, scored = (encoder.Encoding(asked.logits[part], asked.states[part]) for part in halves)
    found = defaultdict(list)
    for seed in range(seeds):
        projection = Projection.fit(asked.states, np.random.default_rng(seed))
        own, other = Projected.of(asked, projection), Projected.of(scored, projection)
        for condition, entries in drawn(dev, np.random.default_rng(seed)).items():
            names = Names((NameList("dev", tuple(entries)),) if entries else ())
            task = xlal.Task(source, pool.sentences, pool.types, seed=seed, projected=own, names=names)
            features = task.featuriser.of_projected(Layout(test.sentences), other)
            found[condition].append(f1 := curve(task, pool, features, test))
            print(f"{language}, seed {seed}, {condition}, {len(entries)} entries: {f1.round(1)}", flush=True)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="+")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tuning", action="store_true", help="Score on the pool's last quarter, unasked.")
    options = parser.parse_args()
    runs = [curves(language, options.seeds, options.tuning) for language in options.languages]
    tables = {condition: np.array([each[condition] for each in runs]) for condition in runs[0]}
    print(f"\n| Words | List | {' | '.join(options.languages)} | mean | gain |")
    print(f"|---:|---|{'---:|' * (len(runs) + 2)}")
    for place, words in enumerate(WORDS):
        for condition, table in tables.items():
            f1, gains = table[..., place], (table - tables["no list"])[..., place].mean(axis=0)
            cells = " | ".join(f"{value:.1f}" for value in (*f1.mean(axis=1), f1.mean()))
            spread = f" ± {gains.std(ddof=1):.1f}" if options.seeds > 1 else ""
            gain = f"{gains.mean():+.1f}{spread}" * (condition != "no list")
            print(f"| {words:,} | {condition} | {cells} | {gain} |")


if __name__ == "__main__":
    main()
