"""The methods by name, and the tags that they lead to."""

from collections.abc import Callable

import numpy as np

from xlal.aggregation import hmm, independent
from xlal.aggregation.votes import Votes
from xlal.errors import XlalError
from xlal.text.layout import Floats
from xlal.text.tags import Tags

METHODS: dict[str, Callable[[Votes], Floats]] = {
    "majority": independent.majority,
    "dawid-skene": independent.dawid_skene,
    "two-coin": independent.two_coin,
    "hmm-crowd": hmm.hmm_crowd,
    "hmm-context": hmm.hmm_context,
}
DEFAULT = "hmm-context"
LEAST = 1e-12


def method_named(name: str) -> Callable[[Votes], Floats]:
    if name not in METHODS:
        raise XlalError(f'"{name}" is not an aggregation method. Choose from {", ".join(METHODS)}.')
    return METHODS[name]


def deferring(votes: Votes, marginals: Floats) -> Floats:
    """A word keeps the tag that all its votes give it: a method settles disputes, and starts none."""
    cast = independent.majority(votes)
    return np.where(cast.max(axis=1, keepdims=True) == 1, cast, marginals)


def decoded(votes: Votes, marginals: Floats) -> list[Tags]:
    """The legal IOB2 path with the largest product of `deferring` marginals; `None` where nobody voted."""
    from xlal.chain import Chain

    path = Chain.bio(np.log(deferring(votes, marginals) + LEAST), votes.text.bounds).best_path()
    tags = np.array([*votes.tagset.tags, None])[np.where(votes.turnout > 0, path, -1)]
    return list(votes.text.split(tags.tolist()))
