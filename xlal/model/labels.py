"""Map a checkpoint's labels to a task's tags, by name."""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from xlal.errors import XlalError
from xlal.formats import schemes
from xlal.text.layout import Flags, Floats, Ints, openings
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


def _parsed(label: str) -> tuple[str, str] | None:
    """(B or I, type) of a label in any common scheme; `None` for O, and for the likes of `[PAD]`."""
    if label.startswith(("B-", "I-")):
        return label[0], label[2:]
    typed = schemes.parse(label)
    return typed and ("B" if typed.opens else "I", typed.type)


def _common_name(name: str) -> str:
    return SYNONYMS.get(name.upper(), name.upper())


def own_tags(labels: Sequence[str], model: str) -> TagSet:
    """The tag set that a checkpoint's labels spell."""
    if OUTSIDE not in map(str.upper, labels):
        raise XlalError(
            f"{model} is not a named-entity tagger: its labels ({', '.join(labels[:4])}) include no O. "
            "Name them in its config.json, or train a tagger from it with `xlal source --base`."
        )
    return TagSet.of(label[1] for label in map(_parsed, labels) if label)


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


def starting_mix(labels: Sequence[str], tagset: TagSet) -> tuple[Floats, Flags]:
    """`[tags, labels]`: which of a last layer's rows to average for each of the task's tags.

    A missing B- or I- starts from the other. Tags of a new type, which are flagged, start from O.
    """
    mix = np.arange(len(tagset))[:, None] == tag_numbers(labels, tagset)
    mix[0] = [label.upper() == OUTSIDE for label in labels]
    partner = [0, *(tagset.index[f"{prefix}-{name}"] for name in tagset.types for prefix in "IB")]
    mix = np.where(mix.any(axis=1, keepdims=True), mix, mix[partner])
    new = mix.sum(axis=1) == 0
    mix[new] = mix[0]
    return (mix / mix.sum(axis=1, keepdims=True)).astype(np.float32), new


def log_probabilities(
    logits: Floats, bounds: Ints, labels: Sequence[str], tagset: TagSet, *, iob2: bool = False
) -> Floats:
    """`[words, tags]` for the task, from a checkpoint's `[words, labels]`."""
    merge = np.eye(len(tagset), dtype=np.float32)[tag_numbers(labels, tagset)]
    probabilities = softmax(logits, axis=1) @ merge
    # Labels alone do not tell IOB1 from IOB2, so I- may open an entity unless the checkpoint says not.
    if not iob2:
        _mark_beginnings(probabilities, bounds)
    unseen = merge.sum(axis=0)[1:].reshape(-1, 2).sum(axis=1) == 0
    scores = np.log(np.maximum(probabilities, 1e-12))
    scores[:, 1:][:, np.repeat(unseen, 2)] = scores[:, :1] - UNSEEN_TYPE_GAP
    return scores


def _mark_beginnings(probabilities: Floats, bounds: Ints) -> None:
    """An I- is a B-, so far as the word before is not of its type."""
    begin, inside = probabilities[:, 1::2], probabilities[:, 2::2]
    continued = np.roll(begin + inside, 1, axis=0)
    continued[openings(bounds)] = 0
    begin += inside * (1 - continued)
    inside *= continued
