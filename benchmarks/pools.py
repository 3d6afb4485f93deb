"""Pools of a set size for timing, and a stopwatch."""

import time
from collections import Counter
from collections.abc import Callable

import numpy as np

import xlal
from xlal.model.encoding_cache import encode_cached
from xlal.model.features import Projected
from xlal.text.layout import Layout

POOL_WORDS, COPIES = 50_000, 10
STOCK_SENTENCES, STOCK_EPOCHS = 400, 3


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


def enlarged(task: xlal.Task) -> xlal.Task:
    """Ten copies of its pool, each with its own spelling of the rare words, as a longer text has more."""
    layout = task.pool.layout
    uses = Counter(word for sentence in layout.sentences for word in sentence.words)
    sentences = [
        xlal.Sentence(tuple(word + "a" * copy * (uses[word] == 1) for word in sentence.words))
        for copy in range(COPIES)
        for sentence in layout.sentences
    ]
    once = Projected.of(encode_cached(task.source.network, layout), task.featuriser.projection)
    return xlal.Task(task.source, sentences, task.tagset.types, projected=Projected.joined([once] * COPIES))


def stock_round(pool: xlal.Corpus, training: float, predicting: float) -> float:
    """Its seconds, from the peer's words a second."""
    return STOCK_EPOCHS * words_in(first(pool, STOCK_SENTENCES)) / training + words_in(pool) / predicting
