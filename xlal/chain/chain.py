"""One object for every question about a distribution over tag paths."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import entr

from xlal.chain import kernels
from xlal.chain.lanes import Lanes
from xlal.text.layout import Flags, Floats, Ints, openings, runs, sums

WORDS_AT_ONCE = 8192


class Posterior(NamedTuple):
    log_partition: Floats  # [sentences]
    marginals: Floats  # [words, tags]
    moves: Floats  # [tags, tags]: the expected count of each transition, over all sentences


class Paths(NamedTuple):
    tags: Ints  # [paths, words]
    probabilities: Floats  # [paths, sentences]: 0 for those that a sentence has too few paths to fill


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
        scores = scores.astype(np.result_type(scores, np.float32), order="C")
        scores[openings(bounds) if opening is None else opening, 2::2] = -np.inf
        learnt = np.zeros(illegal.shape) if transitions is None else transitions.astype(np.float64)
        return cls(scores, np.where(illegal, -np.inf, learnt), bounds)

    def given(self, allowed: Flags) -> "Chain":
        """Only the paths within a `[words, tags]` mask."""
        return replace(self, scores=np.where(allowed, self.scores, -np.inf))

    def tempered(self, temperature: float) -> "Chain":
        """Each path's probability to the power 1/T, and normalised again."""
        return Chain(self.scores / float(temperature), self.transitions / temperature, self.bounds)

    def posterior(self, dtype: type[np.floating] = np.float64) -> Posterior:
        """Worked out in double precision, whatever `dtype` the marginals are kept in."""
        log_partition, marginals = np.zeros(len(self.bounds) - 1), np.empty(self.scores.shape, dtype)
        moves = np.zeros(self.transitions.shape)
        for first, stop in runs(self.bounds, WORDS_AT_ONCE):
            lanes = Lanes(self.bounds[first : stop + 1])
            scores = self.scores.take(lanes.words, axis=0).T.astype(np.float64, order="C")
            logs, found, moved = lanes.posterior(scores, self.transitions)
            log_partition[first:stop] = np.bincount(lanes.sentences, logs, stop - first)
            marginals[lanes.words] = found.T
            moves += moved
        return Posterior(log_partition, marginals, moves)

    def marginals(self, dtype: type[np.floating] = np.float64) -> Floats:
        return self.posterior(dtype).marginals

    def best_path(self) -> Ints:
        return kernels.viterbi(self.scores, self.transitions, self.bounds)

    def best_paths(self, count: int) -> Paths:
        """Each sentence's likeliest paths, best first."""
        tags, totals = kernels.best_paths(self.scores, self.transitions, self.bounds, count)
        return Paths(tags, np.exp(totals - self.posterior().log_partition))

    def log_probabilities(self, paths: Ints) -> Floats:
        """From `[paths, words]` to `[paths, sentences]`."""
        words, totals = np.arange(len(self.scores)), []
        for path in paths:
            arrivals = self.transitions[np.roll(path, 1), path]
            arrivals[openings(self.bounds)] = 0
            totals.append(sums(self.scores[words, path] + arrivals, self.bounds))
        return np.array(totals) - self.posterior().log_partition

    def entropy(self) -> Floats:
        """`[sentences]`, over all paths: that of the first tag, and of each other given the one before."""
        marginals, (moves, onward, totals) = self.marginals(), self._steps()
        given = np.log(totals) + (onward @ entr(moves).T + entr(onward) @ moves.T) / totals
        words = np.roll(np.einsum("wt,wt->w", marginals, given), 1)
        words[openings(self.bounds)] = entr(marginals[openings(self.bounds)]).sum(axis=1)
        return np.maximum(sums(words, self.bounds), 0)

    def following(self, before: Ints, after: Ints) -> Floats:
        """`[words, pairs]`: if a word has tag `before`, the probability that its next word has `after`."""
        moves, onward, totals = self._steps()
        return moves[before, after] * onward[:, after] / totals[:, before]

    def _steps(self) -> tuple[Floats, Floats, Floats]:
        """P(`b` next | `a` at a word) is `moves[a, b] * onward[word, b] / totals[word, a]`."""
        moves = np.exp(self.transitions - self.transitions.max())
        onward = kernels.onward(self.scores, moves, self.bounds)
        totals = onward @ moves.T
        return moves, onward, np.where(totals > 0, totals, 1)
