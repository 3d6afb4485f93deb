"""Stand-ins for the linguist. They alone hold the pool's gold tags."""

import math
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from xlal.errors import XlalError
from xlal.learning.answers import Answer
from xlal.query.beliefs import Question
from xlal.query.costs import MODELLED, Prices
from xlal.text.tags import OUTSIDE, Span, completed, spans_in, tags_for, types_in

SETTING = re.compile(r"([a-z]+)=(\d*\.?\d+)(%|s?)")


@dataclass(frozen=True)
class Habits:
    """The shares of answers with a mistake and of questions skipped, and seconds for each part of a cost."""

    errors: float = 0.0
    skips: float = 0.0
    question: float = MODELLED.question
    word: float = MODELLED.word
    entity: float = MODELLED.entity

    @classmethod
    def parse(cls, text: str) -> "Habits":
        settings = {}
        for part in re.sub(r"\s*=\s*", "=", text.lower()).replace(",", " ").split():
            if match := SETTING.fullmatch(part):
                settings[match[1]] = float(match[2]) / (100 if match[3] == "%" else 1)
            if part != "perfect" and not (match and match[1] in asdict(cls())):
                raise XlalError(
                    f'"{part}" does not describe an annotator. Write perfect, or any of '
                    "errors=0.1,skips=0.05,question=2.5,word=0.35,entity=2."
                )
        habits = cls(**settings)
        if max(habits.errors, habits.skips) > 1 or not 0 < habits.question * habits.word < math.inf:
            raise XlalError(
                f'"{text}": errors and skips are shares up to 1, and question and word are over 0.'
            )
        return habits

    def __str__(self) -> str:
        usual = asdict(Habits())
        return ",".join(f"{k}={v:g}" for k, v in asdict(self).items() if v != usual[k]) or "perfect"

    @property
    def prices(self) -> Prices:
        return Prices(self.question, self.word, self.entity)


class GoldAnnotator:
    def __init__(self, tags: Sequence[tuple[str, ...]]) -> None:
        self._tags = tags

    def answer(self, question: Question) -> Answer:
        """The tags of the words asked about, and of the rest of any entity that the question cuts."""
        tags = self._tags[question.sentence]
        start, stop = completed(tags, question.start, question.stop)
        return Answer(question, start, tags[start:stop])


class ErringAnnotator(GoldAnnotator):
    """A wrong answer has one mistake: a name missed or mistyped, or else a false name.

    Its answer to a question is always the same, so that a run resumes as it would have gone on.
    """

    def __init__(self, tags: Sequence[tuple[str, ...]], habits: Habits, seed: int = 0) -> None:
        super().__init__(tags)
        self.habits, self._seed, self._types = habits, seed, types_in(tags)

    def answer(self, question: Question) -> Answer:
        right = super().answer(question)
        place = [self._seed, question.sentence, question.start, question.stop]
        if np.random.default_rng([*place, 1]).random() < self.habits.skips:
            return Answer(question, question.start, (None,) * (question.stop - question.start))
        rng = np.random.default_rng(place)
        if rng.random() >= self.habits.errors:
            return right
        words = range(len(right.tags))
        names = spans_in(right.tags)
        slips = names or [Span(word, word + 1, OUTSIDE) for word in words]
        slip = slips[rng.integers(len(slips))]
        label = str(rng.choice([each for each in (OUTSIDE, *self._types) if each != slip.type]))
        wrong = [Span(slip.start, slip.stop, label)] if label != OUTSIDE else []
        return Answer(question, right.start, tags_for([*(n for n in names if n != slip), *wrong], len(words)))
