"""A crowd's labels aggregated, with what that says of each person."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from xlal.aggregation.agreement import Agreement, Overlap, agreement
from xlal.aggregation.methods import DEFAULT, decoded, deferring, method_named
from xlal.aggregation.reading import Crowd
from xlal.aggregation.votes import Votes, totals
from xlal.text.sentence import Corpus


@dataclass(frozen=True)
class Annotator:
    """Of their `words`, those that someone else labelled too give an estimate of the share that are right.

    `f1` is their span F1 against the result.
    """

    words: int
    accuracy: float | None
    f1: float | None


@dataclass(frozen=True)
class Aggregation:
    corpus: Corpus
    agreement: Agreement
    annotators: dict[str, Annotator]

    @classmethod
    def of(cls, crowd: Crowd, method: str = DEFAULT) -> "Aggregation":
        votes = Votes.of(crowd.sentences, crowd.labellings)
        marginals = method_named(method)(votes)
        tags = decoded(votes, marginals)
        overlaps: defaultdict[str, Overlap] = defaultdict(Overlap)
        for labellings, result in zip(crowd.labellings, tags, strict=True):
            for name, given in labellings.items():
                overlaps[name] += Overlap.of(given, result)
        shared = votes.turnout[votes.word] > 1
        support = votes.support(deferring(votes, marginals))
        sums = totals(votes.who, np.c_[support * shared, shared], len(votes.names)).tolist()
        annotators = {
            name: Annotator(overlaps[name].words, right / count if count else None, overlaps[name].f1)
            for name, (right, count) in zip(votes.names, sums, strict=True)
        }
        return cls(Corpus(crowd.sentences, tags), agreement(crowd.labellings), annotators)
