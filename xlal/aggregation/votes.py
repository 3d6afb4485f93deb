"""Who gave which label to which word."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlal.text.layout import Flags, Floats, Ints, Layout
from xlal.text.sentence import Sentence
from xlal.text.tags import Tags, TagSet, types_in

Labellings = Mapping[str, Tags]
"""One sentence's tags, by the name of who gave them."""


@dataclass(frozen=True)
class Votes:
    """`word`, `who` and `label` hold a number for each vote, in order of person and then word.

    `meanings` is `[labels, tags]`: the tags that each label allows, of which a vague one has several.
    """

    text: Layout
    tagset: TagSet
    names: tuple[str, ...]
    meanings: Flags
    word: Ints
    who: Ints
    label: Ints

    @classmethod
    def of(cls, sentences: Sequence[Sentence], labellings: Sequence[Labellings]) -> "Votes":
        text = Layout(sentences)
        tagset = TagSet(types_in(tags for each in labellings for tags in each.values()))
        names = {name: number for number, name in enumerate(sorted(set().union(*labellings)))}
        rows = [
            (names[name], word, tagset.index[tag])
            for start, each in zip(text.bounds.tolist(), labellings, strict=False)
            for name, tags in each.items()
            for word, tag in enumerate(tags, start)
            if tag is not None
        ]
        who, word, label = np.array(sorted(rows), np.int64).reshape(-1, 3).T
        return cls(text, tagset, tuple(names), np.eye(len(tagset), dtype=bool), word, who, label)

    @cached_property
    def turnout(self) -> Ints:
        """How many people labelled each word."""
        return np.bincount(self.word, minlength=self.text.size)

    @cached_property
    def before(self) -> Ints:
        """For each vote, the same person's label for the word before it in the sentence, or else O."""
        sentence = self.text.sentence_of[self.word]
        follows = (np.diff(self.word) == 1) & (np.diff(self.who) == 0) & (np.diff(sentence) == 0)
        return np.r_[0, self.label[:-1] * follows][: len(self.word)]

    def by_word(self, values: Floats | Flags) -> Floats:
        """`[votes, tags]` added up to `[words, tags]`."""
        return totals(self.word, values, self.text.size)

    def support(self, marginals: Floats) -> Floats:
        """The probability that each vote is right."""
        return np.einsum("vt,vt->v", marginals[self.word], self.meanings[self.label])


def totals(groups: Ints, values: Floats | Flags, count: int) -> Floats:
    """The rows of `values` added up for each of `count` groups."""
    return np.stack([np.bincount(groups, column, count) for column in values.T], axis=1, dtype=np.float64)


def shares(counts: Floats, axis: int = -1) -> Floats:
    return counts / counts.sum(axis=axis, keepdims=True)


def softmax(scores: Floats) -> Floats:
    return shares(np.exp(scores - scores.max(axis=1, keepdims=True)))
