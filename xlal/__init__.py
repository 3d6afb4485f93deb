"""Named-entity taggers for low-resource languages, from an English model and a few well-chosen questions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from xlal.api import (
        aggregate,
        annotate,
        convert,
        convert_file,
        demo,
        evaluate,
        export,
        import_answers,
        init,
        load,
        names,
        notebook,
        packet,
        simulate,
        source,
        status,
        strategies,
        tag,
        tag_file,
        team,
        train,
    )
    from xlal.errors import XlalError
    from xlal.formats import read, write
    from xlal.learning.answers import Answer
    from xlal.learning.consolidation import consolidate
    from xlal.learning.loop import Loop
    from xlal.learning.stream import stream
    from xlal.learning.task import Task
    from xlal.query.beliefs import Question
    from xlal.simulation.recipes import Recipe, load_recipe
    from xlal.text.sentence import Corpus, Sentence

__all__ = [
    "Answer",
    "Corpus",
    "Loop",
    "Question",
    "Recipe",
    "Sentence",
    "Task",
    "XlalError",
    "aggregate",
    "annotate",
    "consolidate",
    "convert",
    "convert_file",
    "demo",
    "evaluate",
    "export",
    "import_answers",
    "init",
    "load",
    "load_recipe",
    "names",
    "notebook",
    "packet",
    "read",
    "simulate",
    "source",
    "status",
    "strategies",
    "stream",
    "tag",
    "tag_file",
    "team",
    "train",
    "write",
]

# Names are imported on first use, so that work without a model never waits for torch.
_HOMES = {
    "Answer": "learning.answers",
    "Corpus": "text.sentence",
    "Loop": "learning.loop",
    "Question": "query.beliefs",
    "Recipe": "simulation.recipes",
    "Sentence": "text.sentence",
    "Task": "learning.task",
    "XlalError": "errors",
    "consolidate": "learning.consolidation",
    "load_recipe": "simulation.recipes",
    "read": "formats",
    "stream": "learning.stream",
    "write": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'xlal' has no attribute {name!r}")
    return getattr(import_module(f"xlal.{_HOMES.get(name, 'api')}"), name)


def __dir__() -> list[str]:
    return __all__
