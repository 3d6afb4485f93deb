"""What a project's `model/` was trained on."""

from pathlib import Path

from pydantic import BaseModel

from xlal.project import lists
from xlal.project.cached import Estimate
from xlal.project.folder import MODEL, Project
from xlal.storage import read_versioned, write_json

FORMAT = 1
FILE = "project.json"


class Trained(BaseModel):
    """It learnt the log up to entry `through`, and `f1` is on that day's held-out `sentences`."""

    through: int
    types: tuple[str, ...]
    f1: Estimate | None
    sentences: int
    adapted: bool = False  # Whether its source was.
    lists: str | None = None  # The stamp of its name lists.

    @classmethod
    def read(cls, project: Project) -> "Trained | None":
        path = project.folder / MODEL / FILE
        mend = f"Delete {path.parent}, and run xlal train again."
        return read_versioned(path, FORMAT, cls.model_validate, mend) if path.is_file() else None

    def write(self, folder: Path) -> None:
        write_json(folder / FILE, {"format": FORMAT} | self.model_dump())

    def types_now(self, project: Project) -> set[str]:
        return {project.history.name_now(name, self.through) for name in self.types}


def changes_since(project: Project, through: int) -> int:
    """Entries of the log after `through` that change what there is to learn, and one if the lists have."""
    trained = Trained.read(project)
    relisted = trained is not None and trained.lists != lists.stamp(project)
    return sum(number > through for number in project.history.lessons) + relisted
