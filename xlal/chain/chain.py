"""One object for every question about a distribution over tag paths."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlal.chain import kernels
from xlal.text.layout import Flags, Floats, Ints, openings


class Posterior(NamedTuple):
    log_partition: Floats  # [sentences]
    marginals: Floats  # [words, tags]
    moves: Floats  # [tags, tags]: the expected count of each transition, over all sentences


@dataclass(frozen=True)
class Chain:
    """Sentences laid end to end. A path scores the sum of its words' `scores` and its `transitions`.

    `scores` is `[words, tags]`, `transitions` is `[from, to]`, and minus infinity forbids.
    """

    scores: Floats
    transitions: Floats
    bounds: Ints

    @classmethod
    def bio(
        cls, scores: Floats, bounds: Ints, transitions: Floats | None = None, opening: Ints | None = None
    ) -> "Chain":
        """A chain over a `TagSet`'s numbers in which I- can only continue an entity of its type.

        `opening` lists the words that start a sentence, if `bounds` also cuts sentences into fragments.
        """
        before, after = np.indices((scores.shape[1],) * 2)
        inside = (after > 0) & (after % 2 == 0)
        illegal = inside & (before != after) & (before != after - 1)
        scores = scores.astype(np.float64)
        scores[openings(bounds) if opening is None else opening, 2::2] = -np.inf
        learnt = np.zeros(illegal.shape) if transitions is None else transitions.astype(np.float64)
        return cls(scores, np.where(illegal, -np.inf, learnt), bounds)

    def given(self, allowed: Flags) -> "Chain":
        """Only the paths within a `[words, tags]` mask."""
        return replace(self, scores=np.where(allowed, self.scores, -np.inf))

    def posterior(self) -> Posterior:
        return Posterior(*kernels.forward_backward(self.scores, self.transitions, self.bounds))

    def marginals(self) -> Floats:
        return self.posterior().marginals

    def best_path(self) -> Ints:
        return kernels.viterbi(self.scores, self.transitions, self.bounds)
