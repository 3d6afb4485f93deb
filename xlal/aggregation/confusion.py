"""How likely each person is to give each label to a word of each tag."""

import numpy as np
from scipy.sparse import csr_array

from xlal.aggregation.votes import Votes, shares
from xlal.text.layout import Floats

# Pseudo-counts of each label for each tag, and more for the right label: a newcomer is mostly right.
ANY, RIGHT = 0.3, 30.0


class Confusion:
    """A matrix for each person or, `in_context`, for each person and label that they gave the word before."""

    def __init__(self, votes: Votes, *, in_context: bool = False) -> None:
        labels = len(votes.meanings)
        matrices, matrix = np.unique(votes.who * labels + in_context * votes.before, return_inverse=True)
        self._prior = ANY + RIGHT * votes.meanings
        self._cast = csr_array(
            (np.ones(len(matrix)), (votes.word, matrix * labels + votes.label)),
            shape=(votes.text.size, len(matrices) * labels),
        )

    def scores(self, marginals: Floats) -> Floats:
        """`[words, tags]`: log P(the word's votes | tag), with matrices fitted to these marginals."""
        counts = (self._cast.T @ marginals).reshape(-1, *self._prior.shape)
        return self._cast @ np.log(shares(counts + self._prior, axis=1)).reshape(-1, marginals.shape[1])
