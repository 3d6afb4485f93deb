"""Seek out a type that has no examples yet. The model has no doubts about a type that it never predicts."""

from collections.abc import Iterator

import numpy as np

from xlal.query.beliefs import Beliefs, Question
from xlal.text.layout import Floats

CHUNK = 16_384
SHORTLIST = 3000


def similar_words(beliefs: Beliefs, examples: Floats, others: Floats) -> Iterator[Question]:
    """Open words most like any of the `examples` and least like the `others`, one of each word type.

    Both are `[words, axes]`. The others are known not to be of the type, so each miss steers the search.
    """
    vectors, examples = beliefs.vectors, _unit(examples)
    chunks = (vectors[start : start + CHUNK] for start in range(0, len(vectors), CHUNK))
    likeness = np.concatenate([(_unit(chunk) @ examples.T).max(axis=1) for chunk in chunks])
    candidates = np.flatnonzero(beliefs.open)
    shortlist = candidates[np.argsort(-likeness[candidates], kind="stable")[:SHORTLIST]]
    scores = likeness[shortlist]
    if len(others):
        scores = scores - np.maximum((_unit(vectors[shortlist]) @ _unit(others).T).max(axis=1) - scores, 0)
    ranked = shortlist[np.argsort(-scores, kind="stable")]
    _, firsts = np.unique(beliefs.pool.type_of[ranked], return_index=True)
    return (Question.word(beliefs.pool, word) for word in ranked[np.sort(firsts)])


def _unit(vectors: Floats) -> Floats:
    vectors = vectors.astype(np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
