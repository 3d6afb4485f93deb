"""Strategies that ask about single words."""

from collections.abc import Iterator

import numpy as np

from xlal.query.beliefs import Beliefs, Question
from xlal.query.doubt import Doubt, least_confidence
from xlal.query.selection import ranked
from xlal.text.layout import Floats, Ints

SECOND_TAG_SHARE = 0.15


def types(beliefs: Beliefs, rng: np.random.Generator, doubt: Doubt = least_confidence) -> Iterator[Question]:
    """The word types with most doubt in all, each at an occurrence that is typical of a predicted tag."""
    doubts = np.maximum(doubt(beliefs.marginals), 1e-12) * beliefs.open
    type_of = beliefs.pool.type_of
    # Squared, as a plain sum spends the first rounds on frequent function words.
    totals = np.bincount(type_of, doubts**2).astype(np.float64)
    for word_type in ranked(totals, totals > 0, rng):
        occurrences = rng.permutation(np.flatnonzero((type_of == word_type) & beliefs.open))
        for word in _representatives(beliefs, occurrences, doubts[occurrences]):
            yield Question.word(beliefs.pool, word)


def random_words(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    return (Question.word(beliefs.pool, word) for word in rng.permutation(np.flatnonzero(beliefs.open)))


def _representatives(beliefs: Beliefs, occurrences: Ints, doubts: Floats) -> Iterator[int]:
    """One for the predicted tag that holds most of the doubt, and one for the next if it holds enough."""
    predicted = beliefs.marginals[occurrences].argmax(axis=1)
    shares = np.bincount(predicted, doubts) / doubts.sum()
    first, *others = np.argsort(-shares, kind="stable")[:2]
    for tag in (first, *(tag for tag in others if shares[tag] > SECOND_TAG_SHARE)):
        group, weights = occurrences[predicted == tag], doubts[predicted == tag]
        vectors = beliefs.vectors[group].astype(np.float32)
        centre = (weights[:, None] * vectors).sum(axis=0)
        closeness = (vectors * centre).sum(axis=1) / np.maximum(np.linalg.norm(vectors, axis=1), 1e-9)
        yield int(group[np.argmax(weights * closeness)])
