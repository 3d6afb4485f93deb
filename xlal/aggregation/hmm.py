"""Methods with a hidden chain of tags, which emits the words and the votes. Each gives marginals."""

from collections.abc import Callable, Sequence

import numpy as np

from xlal.aggregation.confusion import Confusion
from xlal.aggregation.independent import majority
from xlal.aggregation.votes import Votes, shares, totals
from xlal.text.layout import Floats, Ints, Layout, openings
from xlal.text.spelling import folded, shape

# Run for long, EM starts to sort words by their spelling rather than by their votes.
ROUNDS = 5
MOVE_PRIOR, EMISSION_PRIOR = 0.1, 1.0
ENDING = 3  # Letters.


def hmm_crowd(votes: Votes, rounds: int = ROUNDS) -> Floats:
    """Dawid-Skene with a tag chain and word emissions (Nguyen et al. 2017)."""
    return _fitted(votes, Confusion(votes), [votes.text.type_of], rounds)


def hmm_context(votes: Votes, rounds: int = ROUNDS) -> Floats:
    """HMM-Crowd where a label also depends on the person's last one, and tags emit more than the word."""
    text = votes.text
    opens = np.isin(np.arange(text.size), text.bounds)
    # A capital says little at the start of a sentence, or in a headline.
    lower = np.array([word.islower() for word in text.word_types])[text.type_of]
    headline = (text.sums(lower) == 0)[text.sentence_of]
    shapes = 4 * _numbered(text, shape) + 2 * headline + opens
    words, endings = _numbered(text, folded), _numbered(text, lambda word: folded(word)[-ENDING:])
    emissions = [words, endings, shapes, np.where(opens, -1, np.roll(words, 1))]
    return _fitted(votes, Confusion(votes, in_context=True), emissions, rounds)


def _fitted(votes: Votes, confusion: Confusion, emissions: Sequence[Ints], rounds: int) -> Floats:
    """EM from the majority vote. A word that nobody labelled emits nothing, and just carries the chain."""
    from xlal.chain import Chain  # numba is slow to import, and exports need only the other methods.

    first, voted = openings(votes.text.bounds), np.flatnonzero(votes.turnout)
    emitted = [np.unique(each[voted], return_inverse=True) for each in emissions]
    marginals = majority(votes)
    pairs = np.setdiff1d(np.intersect1d(voted, voted + 1), first)
    moves = marginals[pairs - 1].T @ marginals[pairs]
    for _ in range(rounds):
        scores = confusion.scores(marginals)
        for forms, form in emitted:
            counts = totals(form, marginals[voted], len(forms))
            scores[voted] += np.log(shares(counts + EMISSION_PRIOR, axis=0))[form]
        scores[first] += np.log(shares(marginals[np.intersect1d(first, voted)].sum(axis=0) + MOVE_PRIOR))
        _, marginals, moves = Chain.bio(
            scores, votes.text.bounds, np.log(shares(moves + MOVE_PRIOR))
        ).posterior()
    return marginals


def _numbered(text: Layout, form: Callable[[str], str]) -> Ints:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(form(word), len(numbers)) for word in text.word_types])[text.type_of]
