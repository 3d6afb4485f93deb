"""Scores that add up over a word type, and ask about one or two of its occurrences."""

import numpy as np
from scipy.sparse import csr_array

from xlal.query.beliefs import ONCE_LABELLED, Beliefs, Candidates
from xlal.query.doubt import Doubt, least_confidence
from xlal.query.selection import best_in_groups
from xlal.text.layout import Floats, Ints
from xlal.text.mapped import gathered

SECOND_TAG_SHARE = 0.15
MOST_COMPARED = 200  # Of a word's occurrences, in finding a typical one.


def types(beliefs: Beliefs, doubt: Doubt = least_confidence, *, typical: bool = True) -> Candidates:
    """The word types with most doubt for what they cost, each at an occurrence typical of a predicted tag.

    One with a second predicted tag comes again, as far down as that tag's share of its doubt puts it.
    """
    doubts = np.maximum(doubt(beliefs.marginals), 1e-12) * beliefs.open
    worth, tags = type_worth(beliefs, doubts), beliefs.marginals.shape[1]
    groups = beliefs.pool.type_of * tags + beliefs.marginals.argmax(axis=1)
    totals = np.bincount(groups, doubts, len(worth) * tags).reshape(-1, tags)
    asked = np.flatnonzero(worth)
    shares = totals[asked] / totals[asked].sum(axis=1, keepdims=True)
    first, second = np.argsort(-shares, axis=1, kind="stable")[:, :2].T
    share = shares[np.arange(len(asked)), second]
    again = share > SECOND_TAG_SHARE
    chosen = np.r_[asked * tags + first, (asked * tags + second)[again]]
    words = np.flatnonzero(beliefs.open)
    members = csr_array((np.ones(len(words), bool), (groups[words], words)), (totals.size, len(groups)))

    def representative(number: int) -> int:
        group = _most_doubtful(members.indices[slice(*members.indptr[chosen[number] :][:2])], doubts)
        vectors, weights = gathered(beliefs.vectors, group).astype(np.float32), doubts[group]
        centre = np.einsum("w,wa->a", weights, vectors)
        lengths = np.sqrt(np.einsum("wa,wa->w", vectors, vectors))
        closeness = np.einsum("wa,a->w", vectors, centre) / np.maximum(lengths, 1e-9)
        return int(group[np.argmax(weights * closeness)])

    most_doubtful = best_in_groups(groups, doubts, totals.size)[chosen]
    scores = np.r_[worth[asked], (worth[asked] * share * ONCE_LABELLED)[again]]
    return Candidates(most_doubtful, most_doubtful + 1, scores, representative if typical else None)


def _most_doubtful(group: Ints, doubts: Floats) -> Ints:
    if len(group) <= MOST_COMPARED:
        return group
    return np.sort(group[np.argpartition(-doubts[group], MOST_COMPARED)[:MOST_COMPARED]])


def type_worth(beliefs: Beliefs, doubts: Floats) -> Floats:
    """Each word type's doubt, over the words that an answer is expected to be charged for."""
    # Squared, as a plain sum spends the first rounds on frequent function words.
    squares, type_of, words = doubts.astype(np.float64) ** 2, beliefs.pool.type_of, np.arange(len(doubts))
    totals = np.bincount(type_of, squares)
    charges = np.bincount(type_of, squares * beliefs.charged(words, words + 1))
    return totals * beliefs.novelty() / np.maximum(charges / np.where(totals > 0, totals, 1), 1)


def cral(beliefs: Beliefs) -> Candidates:
    """Word types by summed least confidence, each at an occurrence typical of the tag most confused."""
    words = np.flatnonzero(beliefs.open)
    type_of, doubts = beliefs.pool.type_of[words], least_confidence(beliefs.marginals)[words]
    places = best_in_groups(type_of, doubts, len(beliefs.pool.word_types))
    asked = np.flatnonzero(places >= 0)

    def representative(number: int) -> int:
        group: Ints = words[type_of == asked[number]]
        marginals = beliefs.marginals[group]
        passed_over = np.arange(marginals.shape[1]) != marginals.argmax(axis=1)[:, None]
        confused = (marginals * passed_over).sum(axis=0).argmax()
        scaled = gathered(beliefs.vectors, group) * marginals[:, confused, None]
        return int(group[np.linalg.norm(scaled - scaled.mean(axis=0), axis=1).argmin()])

    starts = words[places[asked]]
    return Candidates(starts, starts + 1, np.bincount(type_of, doubts)[asked].astype(float), representative)
