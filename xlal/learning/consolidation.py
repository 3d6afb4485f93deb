"""Teach the whole network what the head has learnt, giving an ordinary checkpoint."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from xlal.learning.loop import Loop
from xlal.model import calibration
from xlal.model.tagger import Tagger
from xlal.model.training import Schedule, Targets, train

ANSWER_WEIGHT = 3.0
FEW_ENTITY_WORDS = 0.5
SHARE_OF_DULL_SENTENCES = 1 / 3
MOST_UNASKED_WORDS = 150_000
CALIBRATION_WORDS = 6000


def consolidate(loop: Loop, *, snapshot: Path | None = None) -> Tagger:
    """Fine-tune the source towards the last refit's marginals over the pool, given the answers."""
    rng = np.random.default_rng(loop.task.seed)
    targets = soft_targets(loop, rng)
    sentences = np.count_nonzero(loop.pool.sums(targets.weights))
    network = loop.task.source.network.relabelled(loop.task.tagset)
    schedule = Schedule.at_least(2, 16, sentences=max(int(sentences), 1))
    train(network, loop.pool, targets, schedule, seed=loop.task.seed, task="Consolidating", snapshot=snapshot)
    tagger = Tagger(network, loop.task.tagset)
    return replace(tagger, temperature=_temperature(tagger, loop, rng))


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


def _temperature(tagger: Tagger, loop: Loop, rng: np.random.Generator) -> float:
    """No answer is held out from this network, so it is calibrated to tags drawn from the calibrated head."""
    pool = loop.pool
    chosen = np.flatnonzero(rng.random(len(pool.sentences)) < CALIBRATION_WORDS / pool.size)
    words = np.isin(pool.sentence_of, chosen)
    marginals = tagger.predict([pool.sentences[sentence] for sentence in chosen.tolist()]).uncalibrated
    unasked = loop.open[words]
    drawn = rng.multinomial(1, loop.marginals[words][unasked]).argmax(axis=1)
    return calibration.fit_temperature(marginals[unasked], drawn) or 1.0
