"""Teach the whole network what the head has learnt, giving a checkpoint that the head then joins."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from xlal.learning.loop import Loop
from xlal.model.distillation import distilled
from xlal.model.joint import JointTagger
from xlal.model.tagger import HeadTagger, Tagger
from xlal.model.training import Schedule, Targets, train

ANSWER_WEIGHT = 3.0
FEW_ENTITY_WORDS = 0.5
SHARE_OF_DULL_SENTENCES = 1 / 3
MOST_UNASKED_WORDS = 150_000
FROZEN, DEPTH_READ = 1 / 3, 2 / 3  # Shares of the layers.
# No answer is held out from the network to fit these on, so they were chosen on dev sets.
TEMPERATURE, TEMPERATURE_ALONE = 1.75, 1.5


def consolidate(loop: Loop, *, snapshot: Path | None = None, without: Sequence[int] = ()) -> Tagger:
    """Fine-tune the source towards the last refit's marginals over the pool, given the answers.

    The sentences in `without` are left out.
    """
    rng = np.random.default_rng(loop.task.seed)
    targets = soft_targets(loop, rng)
    targets.weights[np.isin(loop.pool.sentence_of, without)] = 0
    sentences = np.count_nonzero(loop.pool.sums(targets.weights))
    network = loop.task.source.network.relabelled(loop.task.tagset)
    depth = round(DEPTH_READ * network.depth) if network.stacked else network.depth
    schedule = replace(
        Schedule.at_least(2, 16, sentences=max(int(sentences), 1)),
        frozen=FROZEN,
        exits=(depth,) if depth < network.depth else (),
    )
    train(network, loop.pool, targets, schedule, seed=loop.task.seed, task="Consolidating", snapshot=snapshot)
    if not isinstance(head := loop.fit.tagger, HeadTagger):
        return Tagger(network, loop.task.tagset, TEMPERATURE_ALONE)
    head = replace(distilled(head, loop.task.pool, network.shortened(depth), rng), temperature=TEMPERATURE)
    return JointTagger(network, head.tagset, TEMPERATURE, partner=head, temperature_alone=TEMPERATURE_ALONE)


def soft_targets(loop: Loop, rng: np.random.Generator) -> Targets:
    pool, marginals, known = loop.pool, loop.marginals, loop.evidence.known
    weights = np.where(known, ANSWER_WEIGHT, marginals.max(axis=1) ** 2)
    unasked = pool.sums(known) == 0
    dull = unasked & (pool.sums(1 - marginals[:, 0]) < FEW_ENTITY_WORDS)
    skipped = dull & (rng.random(len(dull)) > SHARE_OF_DULL_SENTENCES)
    rest = rng.permutation(np.flatnonzero(unasked & ~skipped))
    skipped[rest[np.diff(pool.bounds)[rest].cumsum() > MOST_UNASKED_WORDS]] = True
    weights[skipped[pool.sentence_of]] = 0
    return Targets(marginals.astype(np.float32), np.ones(pool.size, bool), weights)
