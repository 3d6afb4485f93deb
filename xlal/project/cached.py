"""What the model leaves in a project's cache for the rest of xlal: its next questions, and its scores."""

import time
from typing import ClassVar, Self

from pydantic import BaseModel, ValidationError

from xlal.project.folder import Project
from xlal.query.beliefs import Question
from xlal.storage import write_text


class Cached(BaseModel):
    """`through` is the last entry of the log that it knows of."""

    FILE: ClassVar[str]
    through: int

    @classmethod
    def read(cls, project: Project) -> Self | None:
        """`None` if it is missing or damaged, or is from after the copy that the store was restored from."""
        try:
            found = cls.model_validate_json((project.cache / cls.FILE).read_bytes())
        except (OSError, ValidationError):
            return None
        project.sync()
        return found if found.through <= project.history.through else None

    def write(self, project: Project) -> None:
        try:
            write_text(project.cache / self.FILE, self.model_dump_json())
        except PermissionError:  # Windows cannot replace a file in the moment that it is being read.
            time.sleep(0.1)
            write_text(project.cache / self.FILE, self.model_dump_json())


class Proposal(BaseModel):
    """A question, the model's tags from word `guess_start` on, and the type that it is seeking, if any."""

    question: Question
    guess_start: int
    guess: tuple[str, ...]
    seeking: str | None = None


class Plan(Cached):
    """Questions, best first. It is `final` if there are no more in the whole text; if `timed`, stretches."""

    FILE = "questions.json"
    proposals: list[Proposal]
    final: bool
    timed: bool = False
    doubted: list[int] = []  # The answers that the model finds least likely, worst first.
    accuracies: dict[str, float] = {}  # By member, as are
    paces: dict[str, float] = {}  # their seconds an answer.
    risks: dict[int, float] = {}  # That each vote is wrong, by its number.


class Estimate(BaseModel):
    value: float
    interval: tuple[float, float]

    def __format__(self, sign: str) -> str:
        """With its 95% interval. The format `+` gives each figure a sign."""
        return "{:{sign}.1f} ({:{sign}.1f} to {:{sign}.1f})".format(self.value, *self.interval, sign=sign)


class Point(BaseModel):
    """The head as it would be with only the answers up to here."""

    words: int
    minutes: float
    f1: Estimate | None


class HeldOutScores(BaseModel):
    sentences: int
    names: int
    types: tuple[str, ...]
    f1: Estimate
    zero_shot: Estimate
    gain: Estimate
    recent_gain: Estimate  # from the second half of the answers
    gain_per_hour: float | None


class Scores(Cached):
    """`stability` is the F1 between the names that the head finds now and those it found at half way."""

    FILE = "scores.json"
    curve: list[Point]
    held_out: HeldOutScores | None
    stability: float | None
    chances: dict[int, float] = {}  # of being drawn next, for held-out sentences
