"""Tagging, training and a round, each as a ratio to transformers at its defaults in the same run.

    python benchmarks/speed.py [RECIPE]

Run it on an idle machine. It takes about three minutes on two cores once the source is cached.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from itertools import islice

import numpy as np
import torch
from stock import Stock

import xlal
from xlal.model.source import allowed_tags
from xlal.model.training import Schedule, Targets, train
from xlal.simulation.annotator import GoldAnnotator
from xlal.text.layout import Layout

POOL_WORDS = 50_000
STOCK_SENTENCES, STOCK_EPOCHS = 400, 3
TAGGED_SENTENCES, TRAINED_SENTENCES = 400, 192


def timed(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def words_in(corpus: xlal.Corpus) -> int:
    return sum(map(len, corpus.sentences))


def first(corpus: xlal.Corpus, count: int) -> xlal.Corpus:
    return xlal.Corpus(corpus.sentences[:count], corpus.full_tags()[:count])


def shuffled_pool(recipe: str) -> xlal.Corpus:
    corpus, _ = xlal.load_recipe(recipe).splits()
    order, tags = np.random.default_rng(0).permutation(len(corpus)).tolist(), corpus.full_tags()
    corpus = xlal.Corpus([corpus.sentences[i] for i in order], [tags[i] for i in order])
    if words_in(corpus) < POOL_WORDS:
        raise SystemExit(f"{recipe} has under {POOL_WORDS:,} words. Choose a larger one.")
    return first(corpus, int(np.searchsorted(Layout(corpus.sentences).bounds, POOL_WORDS)))


def round_seconds(task: xlal.Task, pool: xlal.Corpus) -> float:
    """Refit with calibration, rescore and select 100 questions, with 1,000 words answered."""
    loop, annotator = xlal.Loop(task), GoldAnnotator(pool.full_tags())
    while loop.spent.words < 1000:
        for question in islice(loop.propose(), 30):
            loop.record(annotator.answer(question))
        loop.refit()
    return statistics.median(
        timed(lambda: (loop.refit(), list(islice(loop.propose(), 100)))) for _ in range(5)
    )


def stock_round(pool: xlal.Corpus, training: float, predicting: float) -> float:
    """Its seconds, from the peer's words a second."""
    return STOCK_EPOCHS * words_in(first(pool, STOCK_SENTENCES)) / training + words_in(pool) / predicting


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recipe", nargs="?", default="masakhaner1/swa")
    pool = shuffled_pool(parser.parse_args().recipe)
    folder = xlal.source()
    source = xlal.load(folder)
    task = xlal.Task(source, pool.sentences, pool.types)
    stock, network = Stock(folder, task.tagset), source.network.relabelled(task.tagset)
    text, lesson, warm_up = first(pool, TAGGED_SENTENCES), first(pool, TRAINED_SENTENCES), first(pool, 16)
    print(f"{source.network.device}, {source.network.dtype}, {torch.get_num_threads()} threads")

    stock.predict(warm_up)
    xlal.tag(warm_up, source)
    tagging = words_in(text) / timed(lambda: xlal.tag(text, source))
    piping, predicting = words_in(text) / stock.pipeline(text.sentences), words_in(text) / stock.predict(text)

    layout, targets = Layout(lesson.sentences), Targets.masks(allowed_tags(lesson, task.tagset))
    training = words_in(lesson) / timed(
        lambda: train(network, layout, targets, Schedule(1, 16), seed=0, task="")
    )
    stock_training = words_in(lesson) / stock.train(lesson)

    ours = round_seconds(task, pool)
    theirs = stock_round(pool, stock_training, predicting)

    print("| Work | Peer | Peer's figure | xlal | Ratio |\n|---|---|---:|---:|---:|")
    for work, peer, slow, fast in (
        ("Tagging", "`pipeline`", piping, tagging),
        ("Tagging", "`Trainer.predict`", predicting, tagging),
        ("Training", "`Trainer.train`", stock_training, training),
    ):
        print(f"| {work} | {peer} | {slow:,.0f} words/s | {fast:,.0f} words/s | {fast / slow:.1f}x |")
    print(f"| A round | A stock round | {theirs:.0f} s | {ours:.2f} s | {theirs / ours:.0f}x |")


if __name__ == "__main__":
    main()
