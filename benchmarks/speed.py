"""Tagging, encoding, training and a round, each as a ratio to its peers in the same run.

    python benchmarks/speed.py [RECIPE] --out DIR [--only tagging encoding training round]

It first simulates 1,000 words in DIR, unless that is done. The rest takes about ten minutes on two cores,
most of it in `Trainer`. Run it on an idle machine. Models are loaded and warmed up before they are timed.
"""

import argparse
import os
import statistics
from collections.abc import Callable
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import torch
from pools import POOL_WORDS, enlarged, first, shuffled_pool, stock_round, timed, words_in
from runtime import Runtime
from stock import Stock

import xlal
from xlal.chain import Chain
from xlal.evaluation.scores import score
from xlal.learning.rounds import rounds
from xlal.model import encoder
from xlal.model.source import allowed_tags
from xlal.model.tagger import Prediction, Tagger
from xlal.model.training import Schedule, Targets, train
from xlal.query.costs import Budget
from xlal.simulation.annotator import GoldAnnotator
from xlal.simulation.journal import delivered
from xlal.text.layout import Layout

SLOW_PEERS_TAG, ENCODED, TRAINED = 100, 500, 256  # Sentences.
EPOCHS, REPEATS = 3, 3


class Trained(NamedTuple):
    seconds: float
    dev: float
    test: float


def row(work: str, peer: str, theirs: float, ours: float, unit: str, scores: tuple[float, ...] = ()) -> None:
    ratio = ours / theirs if unit == "words/s" else theirs / ours
    figures = [f"{each:,.{0 if each > 50 else 2}f} {unit}" for each in (theirs, ours)]
    f1 = ", ".join(f"{each:.1f}" for each in scores)
    print(
        f"| {work} | {peer} | {figures[0]} | {figures[1]} | {ratio:,.{2 if ratio < 100 else 0}f}x | {f1} |",
        flush=True,
    )


def rates(words: int, *works: Callable[[], object]) -> list[float]:
    """Median words a second. They take turns, so that a slow spell of the machine falls on all."""
    seconds = [[timed(work) for work in works] for _ in range(REPEATS)]
    return (words / np.median(seconds, axis=0)).tolist()


class Bench:
    def __init__(self, recipe: str, out: Path) -> None:
        xlal.simulate(recipe, budget="1000w", out=out)
        self.model, self.pool, loaded = delivered(out), shuffled_pool(recipe), xlal.load_recipe(recipe)
        (whole, self.test), (_, self.dev) = loaded.splits(), loaded.splits(dev=True)
        self.folder = xlal.source(text=xlal.Corpus(loaded.raw_text(whole, self.test)))
        self.source, self.warm_up = xlal.load(self.folder), first(self.pool, 32)
        self.stock_rates: dict[str, float] = {}

    @cached_property
    def runtime(self) -> Runtime:
        runtime = Runtime(self.model)
        runtime.logits(self.warm_up.sentences)
        return runtime

    @cached_property
    def loop(self) -> xlal.Loop:
        """With 1,000 words answered."""
        loop = xlal.Loop(xlal.Task(self.source, self.pool.sentences, self.pool.types))
        for _ in rounds(loop, Budget.parse("1000w"), GoldAnnotator(self.pool.full_tags()).answer):
            loop.refit()
        return loop

    def f1(self, tagger: Tagger, gold: xlal.Corpus | None = None) -> float:
        gold = gold or self.test
        return score(gold.full_tags(), tagger.predict(gold.sentences).tags).f1

    def tagging(self) -> None:
        """The peers run the delivered checkpoint, whose logits are decoded under BIO constraints."""
        tagger, runtime, layout = xlal.load(self.model), self.runtime, Layout(self.test.sentences)
        xlal.tag(self.warm_up, tagger)
        theirs, ours = rates(
            layout.size, lambda: runtime.logits(layout.sentences), lambda: xlal.tag(self.test, tagger)
        )
        chain = Chain.bio(runtime.logits(layout.sentences), layout.bounds)
        their_f1 = score(self.test.full_tags(), Prediction.of(chain, layout, tagger.tagset, 1).tags).f1
        row("Tagging", "ONNX Runtime int8", theirs, ours, "words/s", (their_f1, self.f1(tagger)))
        stock, text = Stock(self.model, tagger.tagset), first(self.pool, SLOW_PEERS_TAG)
        stock.predict(first(self.pool, 4))
        row("Tagging", "`pipeline`", words_in(text) / stock.pipeline(text.sentences), ours, "words/s")

    def encoding(self) -> None:
        """The peer gives only logits. Its F1 is that of the same answers, encoded without int8."""
        network, runtime, text = self.source.network, self.runtime, first(self.pool, ENCODED)
        encoder.encode(network, Layout(self.warm_up.sentences))
        theirs, ours = rates(
            words_in(text),
            lambda: runtime.logits(text.sentences),
            lambda: encoder.encode(network, Layout(text.sentences)),
        )
        with patch.dict(os.environ, XLAL_PRECISION="bf16" if network.dtype == torch.bfloat16 else "fp32"):
            task = xlal.Task(xlal.load(self.folder), self.pool.sentences, self.pool.types)
        heads = xlal.Loop(task, answers=self.loop.answers).fit.tagger, self.loop.fit.tagger
        row("Encoding", "ONNX Runtime int8", theirs, ours, "words/s", tuple(map(self.f1, heads)))

    def training(self) -> None:
        """Each fine-tunes the source on the same labelled sentences.

        xlal takes as many epochs as the peer, and then the fewest that reach the peer's F1 on the dev set.
        """
        lesson, tagset = first(self.pool, TRAINED), self.source.tagset
        text, targets = Layout(lesson.sentences), Targets.masks(allowed_tags(lesson, tagset))

        def ours(epochs: int) -> Trained:
            network = self.source.network.relabelled(tagset)
            seconds = timed(lambda: train(network, text, targets, Schedule(epochs, 16), seed=0, task=""))
            return self.trained(seconds, Tagger(network, tagset))

        own = {epochs: ours(epochs) for epochs in range(1, EPOCHS + 1)}
        for peer, tuned in (("`Trainer`, tuned", True), ("`Trainer`", False)):
            stock = Stock(self.folder, tagset, tuned=tuned)
            seconds = stock.train(lesson, EPOCHS)
            self.stock_rates["training"] = EPOCHS * words_in(lesson) / seconds
            weights = {key: parameter.data for key, parameter in stock.model.named_parameters()}
            network = self.source.network.variant(weights, tagset.tags, self.source.network.scheme)
            theirs = self.trained(seconds, Tagger(network, tagset))
            fewest = next((epochs for epochs in own if own[epochs].dev >= theirs.dev), EPOCHS)
            for epochs in sorted({fewest, EPOCHS}):
                work, scores = f"Training, {epochs} of {EPOCHS} epochs", (theirs.test, own[epochs].test)
                row(work, peer, theirs.seconds, own[epochs].seconds, "s", scores)

    def trained(self, seconds: float, tagger: Tagger) -> Trained:
        return Trained(seconds, self.f1(tagger, self.dev), self.f1(tagger))

    def round(self) -> None:
        """Refit with calibration, rescore and select 100 questions."""

        def seconds(loop: xlal.Loop) -> float:
            return statistics.median(
                timed(lambda: (loop.refit(), list(islice(loop.propose(), 100)))) for _ in range(5)
            )

        stock, text = Stock(self.folder, self.source.tagset), first(self.pool, SLOW_PEERS_TAG)
        predicting = words_in(text) / stock.predict(text)
        training = self.stock_rates.get("training") or words_in(text) / stock.train(text)
        ours = seconds(self.loop)
        row(
            f"A round on {POOL_WORDS:,} words",
            "A stock round",
            stock_round(self.pool, training, predicting),
            ours,
            "s",
        )
        larger = seconds(xlal.Loop(enlarged(self.loop.task), answers=self.loop.answers))
        row("A round", "Our own, on ten times the pool", larger, ours, "s")


def main() -> None:
    parts = ["tagging", "encoding", "training", "round"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe", nargs="?", default="masakhaner1/swa")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    bench = Bench(options.recipe, options.out)
    network = bench.source.network
    print(f"{network.device}, {torch.get_num_threads()} threads, {network.precision}, {network.dtype}")
    print("| Work | Peer | Peer's figure | xlal | Ratio | F1: theirs, ours |\n|---|---|---:|---:|---:|---:|")
    for part in options.only:
        getattr(bench, part)()


if __name__ == "__main__":
    main()
