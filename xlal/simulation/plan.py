"""What decides a run: its plan, and the source that it starts from."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.lists.matching import Names
from xlal.model import saved
from xlal.model.adaptation import Adaptation
from xlal.model.source import keep_source
from xlal.model.tagger import Tagger
from xlal.query.costs import Budget
from xlal.query.strategies import Named
from xlal.simulation.annotator import Habits
from xlal.storage import remove_drafts
from xlal.text.sentence import Corpus

SOURCES = "sources"


@dataclass(frozen=True)
class Plan:
    """It names no file, so any machine can carry it out."""

    recipe: str
    note: str | None
    pool: Corpus
    test: Corpus
    types: tuple[str, ...]
    transfer: bool
    budget: Budget
    strategy: Named
    learner: str
    annotator: Habits
    seed: int
    names: Names = field(default_factory=Names)

    @property
    def folder(self) -> Path:
        """Within the study's."""
        unusual = [self.learner] * (self.learner != "head") + ["no-transfer"] * (not self.transfer)
        unusual += [str(self.annotator)] * (self.annotator != Habits())
        way = re.sub(r"[^\w+.=,-]+", "-", "-".join([self.strategy.name, *unusual])).strip(".-")
        return Path(slug(self.recipe), way, f"seed-{self.seed}")

    def identity(self) -> dict[str, Any]:
        identity = {
            "recipe": self.recipe,
            "strategy": self.strategy.name,
            "learner": self.learner,
            "seed": self.seed,
            "budget": str(self.budget),
        }
        return identity | ({"annotator": str(self.annotator)} if self.annotator != Habits() else {})


@dataclass(frozen=True)
class Start:
    """A recipe's source, before any adapting."""

    source: Tagger
    adaptation: Adaptation | None = None

    def ready(self) -> Tagger:
        try:
            return saved.load(self.adaptation.make()) if self.adaptation else self.source
        except XlalError as error:
            raise XlalError(
                f"{error}\nAdapting the source needs that. To go without, add --no-adapt."
            ) from error


def share_source(source: Tagger, out: Path) -> Path:
    """The copy that a study's heads are saved over."""
    if not (folder := out / SOURCES / source.network.fingerprint()).exists():
        remove_drafts(folder.parent)
        keep_source(source, folder)
    return folder


def slug(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-") or "recipe"
