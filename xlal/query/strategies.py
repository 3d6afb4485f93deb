"""Strategies by name."""

from functools import partial

from xlal.errors import XlalError
from xlal.query import doubt, sentences, words
from xlal.query.beliefs import Strategy

STRATEGIES: dict[str, Strategy] = {
    "types": words.types,
    "types-entropy": partial(words.types, doubt=doubt.entropy),
    "types-margin": partial(words.types, doubt=doubt.margin),
    "random-words": words.random_words,
    "random-sentences": sentences.random_sentences,
    "uncertain-sentences": sentences.uncertain_sentences,
}


def strategy_named(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise XlalError(f'"{name}" is not a strategy. Choose from {", ".join(STRATEGIES)}.')
    return STRATEGIES[name]
