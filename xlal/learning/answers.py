"""Answers, and the mask of allowed tags that they fold into."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache

import numpy as np

from xlal.errors import XlalError
from xlal.query.beliefs import Question
from xlal.query.costs import Cost
from xlal.text.layout import Flags, Floats, Ints, Layout
from xlal.text.sentence import Sentence
from xlal.text.tags import OUTSIDE, UNTYPED, TagSet, spans_in

UNTYPED_TAGS = (f"B-{UNTYPED}", f"I-{UNTYPED}")


@dataclass(frozen=True)
class Answer:
    """IOB2 tags for the sentence's words from `start` on; `None` where the annotator cannot tell.

    It may reach past the question, to complete an entity. Unless `confirmed` is off, it also says that its
    entities stop where it stops them. `B-?` and `I-?` spell a name of unknown type. Its O words may still be
    of the types in `unchecked`, which the annotator was not looking for. If it says `who` gave it, it is one
    vote among a team's, and otherwise it is taken as true.
    """

    question: Question
    start: int
    tags: tuple[str | None, ...]
    confirmed: bool = True
    unchecked: tuple[str, ...] = ()
    who: str = ""

    @property
    def cost(self) -> Cost:
        return Cost(1, sum(tag is not None for tag in self.tags), len(spans_in(self.tags)))

    @property
    def stretch(self) -> Question:
        """The words that it speaks of."""
        return Question(self.question.sentence, self.start, self.start + len(self.tags))

    def moved_to(self, sentence: int) -> "Answer":
        """The same, where its sentence has another number."""
        return replace(self, question=replace(self.question, sentence=sentence))

    def check(self, pool: Layout, tagset: TagSet) -> None:
        sentence = self.question.sentence
        if not 0 <= sentence < len(pool.sentences):
            raise XlalError(f"The pool has no sentence {sentence}.")
        self.check_against(pool.sentences[sentence], tagset)

    def check_against(self, sentence: Sentence, tagset: TagSet) -> None:
        place, length = sentence.place(), len(sentence)
        if not all(0 <= part.start <= part.stop <= length for part in (self.question, self.stretch)):
            raise XlalError(f"{place}: the answer reaches outside its sentence, which has {length} words.")
        for before, tag in zip((None, *self.tags), self.tags, strict=False):
            if tag is not None and tag not in tagset.index and tag not in UNTYPED_TAGS:
                raise XlalError(f'{place}: "{tag}" is not a tag here. Use {", ".join(tagset.tags)}.')
            if tag and tag.startswith("I-") and (before or "")[2:] != tag[2:]:
                raise XlalError(f"{place}: {tag} continues nothing. Start the answer at the entity's B- tag.")

    def claims(self) -> tuple[slice, ...]:
        """The parts of `tags` that stand or fall together: each entity, and each O."""
        return _claims(tuple(self.tags))


@lru_cache(4096)
def _claims(tags: tuple[str | None, ...]) -> tuple[slice, ...]:
    entities = (slice(span.start, span.stop) for span in spans_in(tags))
    return *entities, *(slice(word, word + 1) for word, tag in enumerate(tags) if tag == OUTSIDE)


def standing(answers: Sequence[Answer]) -> Iterator[tuple[int, slice]]:
    """The claims that hold, latest first, each with its answer's number.

    A later claim overrules, whole, any earlier one that it overlaps, so that some path is always allowed.
    """
    claimed: defaultdict[int, set[int]] = defaultdict(set)
    for number in reversed(range(len(answers))):
        answer = answers[number]
        taken = claimed[answer.question.sentence]
        for claim in answer.claims():
            if taken.isdisjoint(words := range(answer.start + claim.start, answer.start + claim.stop)):
                taken.update(words)
                yield number, claim


@cache
def meaning(tagset: TagSet, tag: str, unchecked: tuple[str, ...] = ()) -> tuple[bool, ...]:
    """Whether a word that was given this tag may have each of the tag set's."""
    if tag in UNTYPED_TAGS:
        return tuple(each[:2] == tag[:2] for each in tagset.tags)
    return tuple(each == tag or (tag == OUTSIDE and each[2:] in unchecked) for each in tagset.tags)


@dataclass(frozen=True)
class Evidence:
    """What the answers say of each word of the pool. Votes must be aggregated first: see `team`."""

    allowed: Flags  # [words, tags]: unasked words allow every tag
    asked: Flags  # [words]: in a question, as opposed to completing an entity
    held_out: Floats | None = None  # [words, tags]: out-of-fold marginals, if they are fitted already

    @classmethod
    def of(cls, answers: Sequence[Answer], pool: Layout, tagset: TagSet) -> "Evidence":
        allowed = np.ones((pool.size, len(tagset)), bool)
        asked = np.zeros(pool.size, bool)
        sentences = np.array([answer.question.sentence for answer in answers], int)
        firsts, ends = pool.bounds[sentences].tolist(), pool.bounds[sentences + 1].tolist()
        for first, answer in zip(firsts, answers, strict=True):
            asked[first + answer.question.start : first + answer.question.stop] = True
        said: defaultdict[tuple[str, tuple[str, ...]], list[int]] = defaultdict(list)
        stops = []
        for number, claim in standing(answers):
            answer = answers[number]
            first, tags = firsts[number] + answer.start, answer.tags[claim]
            for word, tag in enumerate(tags, first + claim.start):
                said[str(tag), answer.unchecked].append(word)
            closed = answer.confirmed and not (tags[0] == OUTSIDE and answer.unchecked)
            if closed and first + claim.stop < ends[number]:
                stops.append(first + claim.stop)
        for (tag, unchecked), words in said.items():
            allowed[words] = meaning(tagset, tag, unchecked)
        allowed[stops, 2::2] = False
        return cls(allowed, asked)

    @cached_property
    def known(self) -> Flags:
        return self._choices == 1

    @cached_property
    def told(self) -> Ints:
        """The words for which some tag is ruled out."""
        return np.flatnonzero(self._choices < self.allowed.shape[1])

    @cached_property
    def _choices(self) -> Ints:
        return np.einsum("wt->w", self.allowed, dtype=np.int16)
