"""Strategies that ask about whole sentences."""

from collections.abc import Iterator

import numpy as np

from xlal.query.beliefs import Beliefs, Question
from xlal.query.doubt import least_confidence
from xlal.query.selection import ranked
from xlal.text.layout import Floats

NOISE = 0.3


def random_sentences(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    return _by_score(beliefs, np.zeros(len(beliefs.pool.sentences)), rng)


def uncertain_sentences(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    """Most doubt per second, with a little noise so that a batch varies."""
    doubt = beliefs.pool.sums(least_confidence(beliefs.marginals) * beliefs.open)
    seconds = beliefs.prices.question + beliefs.prices.word * np.diff(beliefs.pool.bounds)
    return _by_score(
        beliefs, np.log(np.maximum(doubt, 1e-12) / seconds) + rng.gumbel(0, NOISE, len(doubt)), rng
    )


def _by_score(beliefs: Beliefs, scores: Floats, rng: np.random.Generator) -> Iterator[Question]:
    unfinished = beliefs.pool.sums(beliefs.open) > 0
    return (Question.whole(beliefs.pool, sentence) for sentence in ranked(scores, unfinished, rng))
