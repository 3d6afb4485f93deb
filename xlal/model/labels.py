"""Map a checkpoint's labels to a task's tags, by name."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from xlal.errors import XlalError
from xlal.text.layout import Floats, Ints
from xlal.text.tags import OUTSIDE, TagSet

# How far below O's log-probability a type starts when the checkpoint has never heard of it.
UNSEEN_TYPE_GAP = 7.5
SYNONYMS = {
    "PERSON": "PER",
    "PERS": "PER",
    "LOCATION": "LOC",
    "PLACE": "LOC",
    "GPE": "LOC",
    "ORGANIZATION": "ORG",
    "ORGANISATION": "ORG",
}
PREFIXES = {"B": "B", "S": "B", "U": "B", "I": "I", "E": "I", "L": "I", None: "I"}
LABEL = re.compile(r"(?:([BIESLU])[-_])?(.+)", re.DOTALL)


def _parsed(label: str) -> tuple[str, str] | None:
    """(B or I, type) of a label in any common scheme; `None` for O."""
    match = LABEL.fullmatch(label)
    if match is None or label.upper() == OUTSIDE:
        return None
    return PREFIXES[match[1]], match[2]


def _common_name(name: str) -> str:
    return SYNONYMS.get(name.upper(), name.upper())


def own_tags(labels: Sequence[str], model: str) -> TagSet:
    """The tag set that a checkpoint's labels spell."""
    parsed = [_parsed(label) for label in labels]
    if None not in parsed:
        raise XlalError(
            f"{model} is not a named-entity tagger: its labels ({', '.join(labels[:4])}) include no O. "
            "Name them in its config.json, or train a tagger from it with `xlal source --base`."
        )
    return TagSet.of(label[1] for label in parsed if label)


def matching_type(name: str, tagset: TagSet) -> str | None:
    """The task's type of this name, failing that of another case or spelling of it."""
    if name in tagset.types:
        return name
    return next((other for other in tagset.types if _common_name(other) == _common_name(name)), None)


def tag_numbers(labels: Sequence[str], tagset: TagSet) -> list[int]:
    """The task's tag for each label. Types that the task lacks become O."""
    numbers = []
    for label in map(_parsed, labels):
        name = label and matching_type(label[1], tagset)
        numbers.append(tagset.index[f"{label[0]}-{name}"] if label and name else 0)
    return numbers


def log_probabilities(logits: Floats, bounds: Ints, labels: Sequence[str], tagset: TagSet) -> Floats:
    """`[words, tags]` for the task, from a checkpoint's `[words, labels]`."""
    merge = np.eye(len(tagset), dtype=np.float32)[tag_numbers(labels, tagset)]
    probabilities = softmax(logits, axis=1) @ merge
    has_begin, has_inside = merge.sum(axis=0)[1:].reshape(-1, 2).T > 0
    if (has_inside & ~has_begin).any():
        _mark_beginnings(probabilities, bounds)
    scores = np.log(np.maximum(probabilities, 1e-12))
    scores[:, 1:][:, np.repeat(~has_begin & ~has_inside, 2)] = scores[:, :1] - UNSEEN_TYPE_GAP
    return scores


def _mark_beginnings(probabilities: Floats, bounds: Ints) -> None:
    """For checkpoints in IO or IOB1: an I- is a B-, so far as the word before is not of its type."""
    begin, inside = probabilities[:, 1::2], probabilities[:, 2::2]
    continued = np.roll(begin + inside, 1, axis=0)
    continued[bounds[:-1][np.diff(bounds) > 0]] = 0
    begin += inside * (1 - continued)
    inside *= continued
