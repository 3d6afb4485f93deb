"""Labelling inside Jupyter."""

from pathlib import Path
from typing import TYPE_CHECKING

from xlal.api.projects import background_for
from xlal.project.folder import Project, user_name

if TYPE_CHECKING:
    from xlal.annotation.notebook import Notebook
    from xlal.query.strategies import Given


def notebook(
    project: str | Path,
    *,
    name: str | None = None,
    strategy: "Given | None" = None,
    single_words: bool = False,
    height: int = 560,
) -> "Notebook":
    """Start a session that shows its page as a cell's output. It runs until its `stop()`."""
    from xlal.annotation.notebook import Notebook

    background = background_for(Path(project), strategy, single_words)
    return Notebook(Project.open(project), name or user_name(), background, height)
