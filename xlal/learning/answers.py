"""Answers, and the mask of allowed tags that they fold into."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlal.errors import XlalError
from xlal.query.beliefs import Question
from xlal.query.costs import Cost
from xlal.text.layout import Flags, Ints, Layout
from xlal.text.tags import OUTSIDE, TagSet, spans_in


@dataclass(frozen=True)
class Answer:
    """IOB2 tags for the sentence's words from `start` on; `None` where the annotator cannot tell.

    It may reach past the question, to complete an entity. Unless `confirmed` is off, it also says that its
    entities stop where it stops them.
    """

    question: Question
    start: int
    tags: tuple[str | None, ...]
    confirmed: bool = True

    @property
    def cost(self) -> Cost:
        return Cost(1, sum(tag is not None for tag in self.tags), len(spans_in(self.tags)))

    @property
    def stretch(self) -> Question:
        """The words that it speaks of."""
        return Question(self.question.sentence, self.start, self.start + len(self.tags))

    def check(self, pool: Layout, tagset: TagSet) -> None:
        sentence = self.question.sentence
        if not 0 <= sentence < len(pool.sentences):
            raise XlalError(f"The pool has no sentence {sentence}.")
        place, length = pool.sentences[sentence].place(), len(pool.sentences[sentence])
        if not all(0 <= part.start <= part.stop <= length for part in (self.question, self.stretch)):
            raise XlalError(f"{place}: the answer reaches outside its sentence, which has {length} words.")
        for before, tag in zip((None, *self.tags), self.tags, strict=False):
            if tag is not None and tag not in tagset.index:
                raise XlalError(f'{place}: "{tag}" is not a tag here. Use {", ".join(tagset.tags)}.')
            if tag and tag.startswith("I-") and (before or "")[2:] != tag[2:]:
                raise XlalError(f"{place}: {tag} continues nothing. Start the answer at the entity's B- tag.")

    def claims(self) -> Iterator[slice]:
        """The parts of `tags` that stand or fall together: each entity, and each O."""
        yield from (slice(span.start, span.stop) for span in spans_in(self.tags))
        yield from (slice(word, word + 1) for word, tag in enumerate(self.tags) if tag == OUTSIDE)


@dataclass(frozen=True)
class Evidence:
    """What the answers say of each word of the pool."""

    allowed: Flags  # [words, tags]: unasked words allow every tag
    asked: Flags  # [words]: in a question, as opposed to completing an entity

    @classmethod
    def of(cls, answers: Sequence[Answer], pool: Layout, tagset: TagSet) -> "Evidence":
        """A later claim overrules, whole, any earlier one that it overlaps, so that some path is allowed."""
        one_hot = np.eye(len(tagset), dtype=bool)
        allowed = np.ones((pool.size, len(tagset)), bool)
        asked, claimed = np.zeros((2, pool.size), bool)
        for answer in reversed(answers):
            asked[answer.question.words(pool)] = True
            first, end = answer.stretch.words(pool).start, pool.bounds[answer.question.sentence + 1]
            for claim in answer.claims():
                start, stop = first + claim.start, first + claim.stop
                if not claimed[start:stop].any():
                    claimed[start:stop] = True
                    allowed[start:stop] = one_hot[[tagset.index[str(tag)] for tag in answer.tags[claim]]]
                    if answer.confirmed and stop < end:
                        allowed[stop, 2::2] = False
        return cls(allowed, asked)

    @cached_property
    def known(self) -> Flags:
        return self.allowed.sum(axis=1) == 1

    @cached_property
    def told(self) -> Ints:
        """The words for which some tag is ruled out."""
        return np.flatnonzero(~self.allowed.all(axis=1))
