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
    "hmm-crowd": hmm.hmm_crowd,
    "hmm-context": hmm.hmm_context,
}
DEFAULT = "hmm-context"
LEAST = 1e-12


def method_named(name: str) -> Callable[[Votes], Floats]:
    if name not in METHODS:
        raise XlalError(f'"{name}" is not an aggregation method. Choose from {", ".join(METHODS)}.')
    return METHODS[name]


def decoded(votes: Votes, marginals: Floats) -> list[Tags]:
    """The legal IOB2 path with the largest product of marginals, and `None` where nobody voted.

    A word keeps the tag that all its votes give it: the spelling settles disputes, and overrules no one.
    """
    from xlal.chain import Chain

    cast = independent.majority(votes)
    agreed = cast.max(axis=1, keepdims=True) == 1
    path = Chain.bio(np.log(np.where(agreed, cast, marginals) + LEAST), votes.text.bounds).best_path()
    tags = np.where(votes.turnout > 0, np.array(votes.tagset.tags, object)[path], None)
    return list(votes.text.split(tags.tolist()))
