"""The parts of a simulation's results.json that its report reads."""

from dataclasses import dataclass, field

from xlal.evaluation.reliability import Reliability
from xlal.evaluation.scores import TypeScores


@dataclass(frozen=True)
class Point:
    words: int
    questions: int
    minutes: float
    f1: float
    ece: float | None
    seconds: float


@dataclass(frozen=True)
class Calibration:
    temperature: float
    before: Reliability
    after: Reliability


@dataclass(frozen=True)
class Question:
    """`guess` tags the words from `start` to `stop`; `answer` tags those from `answer_start` on."""

    words: tuple[str, ...]
    start: int
    stop: int
    guess: tuple[str, ...]
    answer_start: int
    answer: tuple[str | None, ...]


@dataclass(frozen=True)
class Run:
    recipe: str
    strategy: str
    learner: str
    seed: int
    budget: str
    source: str
    note: str | None
    curve: list[Point]
    final: Point
    consolidated: bool
    types: dict[str, TypeScores]
    calibration: Calibration
    first_questions: list[Question]
    annotator: str = "perfect"
    successors: dict[str, float] = field(default_factory=dict)  # F1, by model

    @property
    def zero_shot(self) -> Point:
        return self.curve[0]

    @property
    def end(self) -> Point:
        return self.curve[-1]
