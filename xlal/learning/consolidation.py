"""Teach the whole network what the head has learnt, giving a checkpoint that the head then joins."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from xlal.learning.loop import Loop
from xlal.model.distillation import distilled
from xlal.model.hardware import release_memory
from xlal.model.joint import JointTagger
from xlal.model.narrowing import Narrowing
from xlal.model.tagger import HeadTagger, Tagger
from xlal.model.training import Schedule, Targets, train
from xlal.text.layout import Layout

ANSWER_WEIGHT = 3.0
FEW_ENTITY_WORDS = 0.5
SHARE_OF_DULL_SENTENCES = 1 / 3
MOST_UNASKED_WORDS = 150_000
FROZEN, DEPTH_READ = 1 / 3, 2 / 3  # Shares of the layers.
# No answer is held out from the network to fit these on, so they were chosen on dev sets.
TEMPERATURE, TEMPERATURE_ALONE = 1.4, 1.5


def consolidate(loop: Loop, *, snapshot: Path | None = None, without: Sequence[int] = ()) -> Tagger:
    """Fine-tune the source towards the last refit's marginals over the pool, given the answers.

    The sentences in `without` are left out.
    """
    rng = np.random.default_rng(loop.task.seed)
    text, targets = soft_targets(loop, rng, without)
    network = loop.task.source.network.relabelled(loop.task.tagset)
    depth = round(DEPTH_READ * network.depth) if network.stacked else network.depth
    schedule = replace(
        Schedule.at_least(2, 8, sentences=max(len(text.sentences), 1)),
        frozen=FROZEN,
        exits=(depth,) if depth < network.depth else (),
    )
    train(network, text, targets, schedule, seed=loop.task.seed, task="Consolidating", snapshot=snapshot)
    release_memory()
    if not isinstance(head := loop.fit.tagger, HeadTagger):
        return Tagger(network, loop.task.tagset, TEMPERATURE_ALONE)
    read = network.shortened(depth)
    if narrowing := Narrowing.fit(read, text, rng):
        read = narrowing.of(read)
    head = replace(distilled(head, loop.task.pool, read, rng), temperature=TEMPERATURE)
    return JointTagger(
        network,
        head.tagset,
        TEMPERATURE,
        partner=head,
        narrowing=narrowing,
        temperature_alone=TEMPERATURE_ALONE,
    )


def soft_targets(loop: Loop, rng: np.random.Generator, without: Sequence[int] = ()) -> tuple[Layout, Targets]:
    """Every answered sentence, and a limited sample of the rest in which few are dull."""
    pool = loop.pool
    unasked = pool.sums(loop.evidence.known) == 0
    dull = unasked & (pool.sums(1 - loop.marginals[:, 0]) < FEW_ENTITY_WORDS)
    skipped = dull & (rng.random(len(dull)) > SHARE_OF_DULL_SENTENCES)
    rest = rng.permutation(np.flatnonzero(unasked & ~skipped))
    skipped[rest[np.diff(pool.bounds)[rest].cumsum() > MOST_UNASKED_WORDS]] = True
    text, words = pool.of(np.setdiff1d(np.flatnonzero(~skipped), np.array(without, int)))
    marginals = loop.marginals[words].astype(np.float32)
    weights = np.where(loop.evidence.known[words], ANSWER_WEIGHT, marginals.max(axis=1) ** 2)
    return text, Targets(marginals, np.ones(text.size, bool), weights)
