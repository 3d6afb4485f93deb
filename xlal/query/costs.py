"""What answers cost, in words and in modelled time, and budgets for them."""

import re
from dataclasses import dataclass

from xlal.errors import XlalError

# The words that completing a cut name is expected to add on that side.
OVERHANG = 1.5

BUDGET = re.compile(r"(\d+(?:,\d{3})*(?:\.\d+)?) *(w|words?|m|mins?|minutes?|h|hours?)", re.IGNORECASE)
# By unit: how often to refit, and the point after which it is half as often.
REFITS = {"w": (100, 1000), "m": (2.5, 30)}


@dataclass(frozen=True)
class Cost:
    """Every word whose tag is revealed is charged."""

    questions: int = 0
    words: int = 0
    entities: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(
            self.questions + other.questions, self.words + other.words, self.entities + other.entities
        )

    @property
    def minutes(self) -> float:
        return MODELLED.seconds(self) / 60


@dataclass(frozen=True)
class Prices:
    """Seconds for each part of a `Cost`."""

    question: float
    word: float
    entity: float

    def seconds(self, cost: Cost) -> float:
        return self.question * cost.questions + self.word * cost.words + self.entity * cost.entities


MODELLED = Prices(2.5, 0.35, 2.0)  # An assumption, not a measurement of any linguist.


@dataclass(frozen=True)
class Budget:
    """An amount of words (`w`) or of modelled minutes (`m`)."""

    amount: float
    unit: str
    prices: Prices = MODELLED

    @classmethod
    def parse(cls, text: str) -> "Budget":
        match = BUDGET.fullmatch(text.strip())
        if match is None or (match[2][0] in "wW" and "." in match[1]):
            raise XlalError(f'"{text}" is not a budget. Write words or minutes, such as 1000w or 60m.')
        amount, unit = float(match[1].replace(",", "")), match[2][0].lower()
        return cls(amount * 60, "m") if unit == "h" else cls(amount, unit)

    def __str__(self) -> str:
        return f"{self.amount:.10g}{self.unit}"

    @property
    def timed(self) -> bool:
        return self.unit == "m"

    def used(self, cost: Cost) -> float:
        return self.prices.seconds(cost) / 60 if self.timed else cost.words

    def left(self, cost: Cost) -> float:
        """In words, or in seconds."""
        return (self.amount - self.used(cost)) * (60 if self.timed else 1)

    def next_refit(self, cost: Cost) -> float:
        """How much will have been used when the model is next refitted."""
        step, slower_after = REFITS[self.unit]
        step *= 2 if self.used(cost) >= slower_after else 1
        return min((self.used(cost) // step + 1) * step, self.amount)
