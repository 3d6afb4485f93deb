"""Many questions at once, for someone who answers them all before the model learns from any."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from xlal.query.beliefs import Beliefs, Question
from xlal.query.catalogue import types
from xlal.query.costs import Budget, Cost
from xlal.query.doubt import least_confidence
from xlal.text.layout import Floats

# The cosine above which two questions would teach much the same.
ALIKE = 0.7
# Variety is sought among the best questions, up to so many times the budget. Later ones teach too little.
REACH = 4


def batch(
    beliefs: Beliefs,
    budget: Budget,
    rng: np.random.Generator,
    *,
    first: Sequence[Question] = (),
    alike: float = ALIKE,
) -> list[Question]:
    """Questions expected to fill the budget, best first and one to a sentence: words, or timed stretches."""
    beliefs, allowed = replace(beliefs, timed=budget.timed, prices=budget.prices), budget.left(Cost())
    chosen: dict[int, Question] = {}
    for question in chain(first, _varied(beliefs, rng, REACH * allowed, alike)):
        if question.sentence not in chosen:
            chosen[question.sentence] = question
            if (allowed := allowed - _cost(beliefs, question)) <= 0:
                break
    return list(chosen.values())


def _varied(beliefs: Beliefs, rng: np.random.Generator, reach: float, alike: float) -> Iterator[Question]:
    """The usual order, but one that is like an earlier one waits until `reach` has been gone through."""
    questions, waiting = types(beliefs, rng), []
    taken = np.zeros((0, beliefs.vectors.shape[1]), np.float32)
    for question in questions:
        direction = _direction(beliefs, question)
        if (taken @ direction).max(initial=-1) > alike:
            waiting.append(question)
        else:
            taken = np.vstack([taken, direction])
            yield question
        if (reach := reach - _cost(beliefs, question)) <= 0:
            break
    yield from chain(waiting, questions)


def _direction(beliefs: Beliefs, question: Question) -> Floats:
    """The unit vector of its most doubtful word."""
    words = question.words(beliefs.pool)
    vector = beliefs.vectors[words][least_confidence(beliefs.marginals[words]).argmax()].astype(np.float32)
    return vector / max(np.linalg.norm(vector), 1e-9)


def _cost(beliefs: Beliefs, question: Question) -> float:
    words = question.words(beliefs.pool)
    return float(beliefs.costs(np.array([words.start]), np.array([words.stop]))[0])
