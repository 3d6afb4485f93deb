"""A question cut into the pieces that a report shows."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby
from typing import Literal
from unicodedata import bidirectional

from xlal.evaluation.results import Question
from xlal.text.tags import Tags, spans_in

CONTEXT_WORDS = 25
Role = Literal["asked", "revealed", "context"]


@dataclass(frozen=True)
class Excerpt:
    """`pieces` pairs stretches of the sentence with roles; `guess` and `answer` pair types with words."""

    pieces: list[tuple[Role, str]]
    direction: Literal["ltr", "rtl"]
    guess: list[tuple[str, str]]
    answer: list[tuple[str, str]]
    confirmed: bool
    skipped: bool


def excerpt(question: Question) -> Excerpt:
    words, asked = question.words, range(question.start, question.stop)
    revealed = dict(enumerate(question.answer, question.answer_start))
    first = max(min([*asked, *revealed]) - CONTEXT_WORDS, 0)
    last = min(max([*asked, *revealed]) + 1 + CONTEXT_WORDS, len(words))

    def role(word: int) -> Role:
        return "asked" if word in asked else "revealed" if word in revealed else "context"

    pieces = [(name, " ".join(words[i] for i in run)) for name, run in groupby(range(first, last), role)]
    cut: list[tuple[Role, str]] = [("context", "…")]
    # A browser would go by the first letter, which in Arabic text may belong to a Latin name.
    letters = Counter(map(bidirectional, "".join(words)))
    return Excerpt(
        pieces=cut * (first > 0) + pieces + cut * (last < len(words)),
        direction="rtl" if letters["R"] + letters["AL"] > letters["L"] else "ltr",
        guess=_entities(words[question.start :], question.guess),
        answer=_entities(words[question.answer_start :], question.answer),
        confirmed=question.guess == tuple(map(revealed.get, asked)),
        skipped=not any(question.answer),
    )


def _entities(words: tuple[str, ...], tags: Tags) -> list[tuple[str, str]]:
    """An entity that began before these words starts with an ellipsis."""
    return [
        (span.type, "… " * str(tags[span.start]).startswith("I") + " ".join(words[span.start : span.stop]))
        for span in spans_in(tags)
    ]
