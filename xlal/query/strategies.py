"""Strategies by name."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from xlal.errors import XlalError
from xlal.query import sentences, words
from xlal.query.beliefs import Beliefs, Question, Strategy
from xlal.query.doubt import Doubt, entropy, least_confidence, margin
from xlal.query.stretches import stretches


def types(beliefs: Beliefs, rng: np.random.Generator, doubt: Doubt = least_confidence) -> Iterator[Question]:
    """Single words where words are what is paid for, and the stretches round them where time is."""
    return (stretches if beliefs.timed else words.types)(beliefs, rng, doubt)


STRATEGIES: dict[str, Strategy] = {
    "types": types,
    "types-entropy": partial(types, doubt=entropy),
    "types-margin": partial(types, doubt=margin),
    "types-words": words.types,
    "random-words": words.random_words,
    "random-sentences": sentences.random_sentences,
    "uncertain-sentences": sentences.uncertain_sentences,
}


def strategy_named(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise XlalError(f'"{name}" is not a strategy. Choose from {", ".join(STRATEGIES)}.')
    return STRATEGIES[name]
