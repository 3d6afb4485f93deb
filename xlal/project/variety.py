"""Keep the next question unlike the last few, so that a linguist does not start answering by habit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from xlal.query.beliefs import Question
from xlal.text.sentence import Sentence
from xlal.text.spelling import folded
from xlal.text.tags import OUTSIDE, Tags

RECENT = 5
SHARED_WORDS = 0.6


@dataclass(frozen=True)
class Look:
    """What a question is like, to the person who reads it."""

    sentence: int
    about: frozenset[str]  # its names, and the word asked about if there is just one
    context: frozenset[str]
    kind: str

    @classmethod
    def of(cls, sentence: Sentence, question: Question, start: int, tags: Tags) -> Self:
        """`tags`, from word `start` on, are its answer or its guess."""
        asked = sentence.words[question.start : question.stop]
        letters = "".join(asked)
        kind = "word" if any(map(str.isalpha, letters)) else "number" if letters[0].isdigit() else "mark"
        names = (
            word for word, tag in zip(sentence.words[start:], tags, strict=False) if tag and tag != OUTSIDE
        )
        about = frozenset(map(folded, (*names, *(asked if len(asked) == 1 else ()))))
        return cls(question.sentence, about, frozenset(sentence.words), kind)

    def sameness(self, recent: Sequence["Look"]) -> int:
        """0 if it is fresh; else higher the later the question that it repeats. `recent` is latest first."""
        for age, other in enumerate(recent):
            alike = len(self.context & other.context) > SHARED_WORDS * len(self.context | other.context)
            same_kind = self.kind == other.kind and (self.kind == "mark" or (self.kind, age) == ("number", 0))
            if self.sentence == other.sentence or self.about & other.about or alike or same_kind:
                return len(recent) - age
        return 0
