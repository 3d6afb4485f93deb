"""Strategies that ask about single words."""

import heapq
from collections.abc import Iterator

import numpy as np

from xlal.query.beliefs import ONCE_LABELLED, Beliefs, Question
from xlal.query.costs import OVERHANG
from xlal.query.doubt import Doubt, least_confidence
from xlal.query.selection import ranked
from xlal.text.layout import Floats, Ints

SECOND_TAG_SHARE = 0.15


def types(beliefs: Beliefs, rng: np.random.Generator, doubt: Doubt = least_confidence) -> Iterator[Question]:
    """The word types with most doubt for what they cost, each at an occurrence typical of a predicted tag.

    One with a second predicted tag comes again, as far down as that tag's share of its doubt puts it.
    """
    doubts = np.maximum(doubt(beliefs.marginals), 1e-12) * beliefs.open
    worth = type_worth(beliefs, doubts)
    seconds: list[tuple[float, int]] = []
    for word_type in ranked(worth, worth > 0, rng):
        while seconds and -seconds[0][0] > worth[word_type]:
            yield Question.word(beliefs.pool, heapq.heappop(seconds)[1])
        occurrences = rng.permutation(np.flatnonzero((beliefs.pool.type_of == word_type) & beliefs.open))
        (first, _), *others = _representatives(beliefs, occurrences, doubts[occurrences])
        yield Question.word(beliefs.pool, first)
        for word, share in others:
            heapq.heappush(seconds, (-worth[word_type] * share * ONCE_LABELLED, word))
    yield from (Question.word(beliefs.pool, word) for _, word in sorted(seconds))


def type_worth(beliefs: Beliefs, doubts: Floats) -> Floats:
    """Each word type's doubt, over the words that an answer is expected to be charged for."""
    # Squared, as a plain sum spends the first rounds on frequent function words.
    squares, type_of = doubts.astype(np.float64) ** 2, beliefs.pool.type_of
    continues = beliefs.marginals[:, 2::2].sum(axis=1)
    charged = 1 + OVERHANG * (continues + np.roll(continues, -1))
    totals = np.bincount(type_of, squares)
    mean_charge = np.bincount(type_of, squares * charged) / np.where(totals > 0, totals, 1)
    return totals * beliefs.novelty() / np.maximum(mean_charge, 1)


def random_words(beliefs: Beliefs, rng: np.random.Generator) -> Iterator[Question]:
    return (Question.word(beliefs.pool, word) for word in rng.permutation(np.flatnonzero(beliefs.open)))


def _representatives(beliefs: Beliefs, occurrences: Ints, doubts: Floats) -> Iterator[tuple[int, float]]:
    """A word and its share of the doubt, for the top predicted tag, and for the next if it holds enough."""
    predicted = beliefs.marginals[occurrences].argmax(axis=1)
    shares = np.bincount(predicted, doubts) / doubts.sum()
    first, *others = np.argsort(-shares, kind="stable")[:2]
    for tag in (first, *(tag for tag in others if shares[tag] > SECOND_TAG_SHARE)):
        group, weights = occurrences[predicted == tag], doubts[predicted == tag]
        vectors = beliefs.vectors[group].astype(np.float32)
        centre = (weights[:, None] * vectors).sum(axis=0)
        closeness = (vectors * centre).sum(axis=1) / np.maximum(np.linalg.norm(vectors, axis=1), 1e-9)
        yield int(group[np.argmax(weights * closeness)]), float(shares[tag])
