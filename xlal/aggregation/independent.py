"""Methods that judge each word alone. Each gives `[words, tags]` marginals."""

import numpy as np

from xlal.aggregation.confusion import Confusion
from xlal.aggregation.votes import Votes, shares, softmax
from xlal.text.layout import Floats

ROUNDS = 20


def majority(votes: Votes) -> Floats:
    """Each tag's share of the word's votes."""
    return shares(votes.by_word(votes.meanings[votes.label]) + (votes.turnout == 0)[:, None])


def dawid_skene(votes: Votes, rounds: int = ROUNDS) -> Floats:
    """EM over a confusion matrix for each person (Dawid and Skene 1979)."""
    confusion, marginals = Confusion(votes), majority(votes)
    for _ in range(rounds):
        usual = shares(marginals[votes.turnout > 0].sum(axis=0) + 1)
        marginals = softmax(np.log(usual) + confusion.scores(marginals))
    return marginals
