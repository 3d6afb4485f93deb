"""Methods that judge each word alone. Each gives `[words, tags]` marginals."""

import numpy as np

from xlal.aggregation.confusion import Confusion
from xlal.aggregation.votes import Votes, shares, softmax, totals
from xlal.text.layout import Flags, Floats

ROUNDS = 20
# A newcomer is taken to be right this often, as if on so many words.
USUAL_ACCURACY, PRIOR_WORDS = 0.9, 5.0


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


def two_coin(votes: Votes, belief: Floats | None = None, rounds: int = ROUNDS) -> Floats:
    """Dawid-Skene with two numbers a person, for few votes: their accuracy on O words, and on names.

    `belief` is `[words, tags]`: what is known of each word apart from its votes, such as a model's view.
    """
    marginals = np.ones((votes.text.size, len(votes.tagset))) if belief is None else belief.copy()
    voted, word = np.unique(votes.word, return_inverse=True)
    counted = checked(votes, marginals)[:, None]
    with np.errstate(divide="ignore"):
        prior = np.log(marginals[voted])
    allows, coin = votes.meanings[votes.label], np.minimum(np.arange(len(votes.tagset)), 1)
    accuracy, wrong_ways = np.full((len(votes.names), 2), USUAL_ACCURACY), max(len(votes.tagset.types), 1)
    for _ in range(rounds):
        chances = accuracy[:, coin][votes.who]
        likelihood = np.where(allows, chances, (1 - chances) / wrong_ways)
        posterior = softmax(prior + totals(word, np.log(likelihood), len(voted)))
        truths = counted * posterior[word]
        right, seen = (
            totals(votes.who, each @ np.eye(2)[coin], len(accuracy)) for each in (truths * allows, truths)
        )
        accuracy = (right + PRIOR_WORDS * USUAL_ACCURACY) / (seen + PRIOR_WORDS)
    marginals[voted] = posterior
    return shares(marginals)


def checked(votes: Votes, belief: Floats) -> Flags:
    """The votes that say something of their giver, as there is another vote or a belief to compare with."""
    return (votes.turnout[votes.word] > 1) | (np.ptp(belief[votes.word], axis=1) > 0)
