"""Teach the whole network what the head has learnt, giving a checkpoint that the head then joins."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from xlal.learning.loop import Loop
from xlal.model import joint
from xlal.model.tagger import HeadTagger, Tagger
from xlal.model.training import Schedule, Targets, train

ANSWER_WEIGHT = 3.0
FEW_ENTITY_WORDS = 0.5
SHARE_OF_DULL_SENTENCES = 1 / 3
MOST_UNASKED_WORDS = 150_000
# No answer is held out from the network to fit this on, so it was chosen on dev sets.
TEMPERATURE = 1.5


def consolidate(loop: Loop, *, snapshot: Path | None = None, without: Sequence[int] = ()) -> Tagger:
    """Fine-tune the source towards the last refit's marginals over the pool, given the answers.

    The sentences in `without` are left out.
    """
    targets = soft_targets(loop, np.random.default_rng(loop.task.seed))
    targets.weights[np.isin(loop.pool.sentence_of, without)] = 0
    sentences = np.count_nonzero(loop.pool.sums(targets.weights))
    network = loop.task.source.network.relabelled(loop.task.tagset)
    schedule = Schedule.at_least(2, 16, sentences=max(int(sentences), 1))
    train(network, loop.pool, targets, schedule, seed=loop.task.seed, task="Consolidating", snapshot=snapshot)
    if not isinstance(head := loop.fit.tagger, HeadTagger):
        return Tagger(network, loop.task.tagset, TEMPERATURE)
    return joint.JointTagger(
        network, head.tagset, joint.TEMPERATURE, partner=head, temperature_alone=TEMPERATURE
    )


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
