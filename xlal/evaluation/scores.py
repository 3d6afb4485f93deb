"""Entity-level precision, recall and F1, over the entities that seqeval finds in strict IOB2."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# This part of seqeval, unlike `seqeval.metrics`, does not import scikit-learn.
from seqeval.scheme import IOB2, Tokens

from xlal.errors import XlalError
from xlal.text.tags import OUTSIDE, Span

Counts = NDArray[Any]
"""`[..., 3]`: the numbers of correct, predicted and gold entities, or estimates of them."""


@dataclass(frozen=True)
class TypeScores:
    """Percentages, and the number of gold entities."""

    precision: float
    recall: float
    f1: float
    support: int


@dataclass(frozen=True)
class Scores(TypeScores):
    """The micro average, and each type that either side uses, in alphabetical order."""

    types: dict[str, TypeScores]


@dataclass(frozen=True)
class Tally:
    """Counts `[sentences, 3]`, over all types and for each."""

    overall: Counts
    types: dict[str, Counts]
    supports: dict[str, int]  # as labelled, whatever is made of the counts

    def scores(self) -> Scores:
        types = {
            name: TypeScores(*_summed(counts), self.supports[name]) for name, counts in self.types.items()
        }
        return Scores(*_summed(self.overall), sum(self.supports.values()), types)


def score(gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]) -> Scores:
    """Score IOB2 tags, a sequence a sentence. An entity is correct if its words and type both are."""
    return tally(gold, predicted).scores()


def tally(gold: Sequence[Sequence[str]], predicted: Sequence[Sequence[str]]) -> Tally:
    if list(map(len, gold)) != list(map(len, predicted)):
        raise XlalError("Gold and predicted tags differ in length. Give one tag a word on both sides.")
    overall = np.zeros((len(gold), 3), np.int64)
    types: dict[str, Counts] = defaultdict(lambda: np.zeros_like(overall))
    for sentence, (gold_tags, predicted_tags) in enumerate(zip(gold, predicted, strict=True)):
        wanted, found = entities(tuple(gold_tags)), entities(tuple(predicted_tags))
        for column, spans in enumerate((wanted & found, found, wanted)):
            overall[sentence, column] = len(spans)
            for span in spans:
                types[span.type][sentence, column] += 1
    return Tally(
        overall, dict(sorted(types.items())), {name: int(rows[:, 2].sum()) for name, rows in types.items()}
    )


# A simulation scores the same gold, and mostly the same predictions, after every round.
@lru_cache(maxsize=2**14)
def entities(tags: tuple[str, ...]) -> frozenset[Span]:
    """A sentence's entities, read strictly: an `I-` tag that continues nothing is no entity."""
    found = Tokens([_bracketed(tag) for tag in tags], IOB2).entities
    return frozenset(Span(entity.start, entity.end, entity.tag[1:-1]) for entity in found)


def percentages(counts: Counts) -> NDArray[np.float64]:
    """Precision, recall and F1 along the last axis; 0 where there is nothing to divide by."""
    correct, predicted, gold = np.moveaxis(counts, -1, 0)
    totals = np.stack([predicted, gold, (predicted + gold) / 2], axis=-1)
    return np.clip(100 * correct[..., None] / np.maximum(totals, 1), 0, 100)


def _summed(counts: Counts) -> tuple[float, float, float]:
    precision, recall, f1 = percentages(counts.sum(axis=0)).tolist()
    return precision, recall, f1


def _bracketed(tag: str) -> str:
    """seqeval strips hyphens from the ends of a type, and would read a bare `ORG` as `O`."""
    if tag == OUTSIDE:
        return tag
    if not tag.startswith(("B-", "I-")):
        raise XlalError(f'"{tag}" is not an IOB2 tag. Write O, or B- or I- before the type.')
    return f"{tag[:2]}[{tag[2:]}]"
