"""Keep the next question unlike the last few, so that a linguist does not start answering by habit."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from xlal.query.beliefs import Question
from xlal.text.sentence import Sentence
from xlal.text.spelling import folded

RECENT = 5
SHARED_WORDS = 0.6


@dataclass(frozen=True)
class Look:
    """What a question is like, to the person who reads it."""

    sentence: int
    about: frozenset[str]  # the words asked about, and the rest of their name
    context: frozenset[str]
    kind: str

    @classmethod
    def of(cls, sentence: Sentence, question: Question, name: slice) -> Self:
        asked = sentence.words[question.start : question.stop]
        letters = "".join(asked)
        kind = "word" if any(map(str.isalpha, letters)) else "number" if letters[0].isdigit() else "mark"
        about = frozenset(map(folded, (*asked, *sentence.words[name])))
        return cls(question.sentence, about, frozenset(sentence.words), kind)

    def sameness(self, recent: Sequence["Look"]) -> int:
        """0 if it is fresh; else higher the later the question that it repeats. `recent` is latest first."""
        for age, other in enumerate(recent):
            alike = len(self.context & other.context) > SHARED_WORDS * len(self.context | other.context)
            same_kind = self.kind == other.kind and (self.kind == "mark" or (self.kind, age) == ("number", 0))
            if self.sentence == other.sentence or self.about & other.about or alike or same_kind:
                return len(recent) - age
        return 0
