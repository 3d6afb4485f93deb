"""A strategy from its name and modifiers, or from a function of the user's."""

import inspect
import re
import runpy
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path

import numpy as np

from xlal.errors import XlalError
from xlal.query import selection
from xlal.query.beliefs import Beliefs, Question, Score, Strategy
from xlal.query.catalogue import MODIFIERS, SELECTIONS, STRATEGIES, WEIGHTINGS, Entry
from xlal.storage import digest

Given = str | Score | Strategy


@dataclass(frozen=True)
class Named:
    """A `Strategy` that checks its questions."""

    name: str
    entry: Entry
    modifiers: tuple[str, ...] = ()

    def __call__(self, beliefs: Beliefs, rng: np.random.Generator) -> Iterable[Question]:
        if self.entry.order and not self.modifiers:
            return (self._checked(beliefs, question) for question in self.entry.order(beliefs, rng))
        assert self.entry.score is not None
        candidates, select = selection.candidates_of(beliefs, self.entry.score(beliefs)), SELECTIONS["top"]
        for modifier in self.modifiers:
            if modifier in WEIGHTINGS:
                candidates = WEIGHTINGS[modifier](beliefs, candidates)
            else:
                select = SELECTIONS[modifier]
        return select(beliefs, candidates, rng)

    @property
    def code(self) -> str | None:
        """Tells apart the versions of a user's function: by its text, and the values bound to it."""
        function = self.entry.order or self.entry.score
        if function is None or self.entry.citation:
            return None
        inner = getattr(function, "func", function)
        cells = [cell.cell_contents for cell in getattr(inner, "__closure__", None) or ()]
        bound = [*getattr(function, "args", ()), *sorted(getattr(function, "keywords", {}).items()), *cells]
        try:
            text = inspect.getsource(inner)
        except (OSError, TypeError):
            text = ""
        return digest(text, re.sub(r" at 0x\w+", "", repr(bound)))

    def _checked(self, beliefs: Beliefs, question: object) -> Question:
        sentences = beliefs.pool.sentences
        if not (
            isinstance(question, Question)
            and 0 <= question.sentence < len(sentences)
            and 0 <= question.start < question.stop <= len(sentences[question.sentence])
        ):
            raise XlalError(f"{self.name} gave {question!r}, which is not a Question about the pool's words.")
        return Question(int(question.sentence), int(question.start), int(question.stop))


def strategy_of(given: Given, *modifiers: str) -> Named:
    """A name is one of xlal's, `module:function` or `file.py:function`, with any `+modifier`s after it."""
    if isinstance(given, Named):
        name, entry, modifiers = given.name.split("+")[0], given.entry, (*given.modifiers, *modifiers)
    elif isinstance(given, str):
        name, *typed = (part.strip() for part in given.split("+"))
        name, modifiers = name if ":" in name else name.lower(), (*map(str.lower, typed), *modifiers)
        entry = _own(_imported(name), name) if ":" in name else _listed(name)
    else:
        name = getattr(getattr(given, "func", given), "__name__", type(given).__name__).strip("<>")
        entry = _own(given, name)
    modifiers = tuple(dict.fromkeys(modifiers))
    if unknown := [each for each in modifiers if each not in MODIFIERS]:
        raise XlalError(f'"+{unknown[0]}" is not a modifier. Choose from +{", +".join(MODIFIERS)}.')
    if len(SELECTIONS.keys() & modifiers) > 1:
        raise XlalError(f"{name} can have only one of +{', +'.join(SELECTIONS)}.")
    if modifiers and entry.score is None:
        raise XlalError(f"{name} orders its own questions, and has no score for +{modifiers[0]} to work on.")
    return Named("+".join([name, *modifiers]), entry, modifiers)


def importable_name(given: Given) -> str:
    """A name under which another process finds the same strategy."""
    strategy = strategy_of(given)
    if isinstance(given, str):
        return strategy.name
    module = sys.modules.get(given.__module__)
    if given.__module__ == "__main__" or getattr(module, strategy.name, None) is not given:
        raise XlalError(
            f"A session's model runs in a process of its own, which cannot find {strategy.name}. "
            "Define it at the top level of a file that you import."
        )
    return f"{given.__module__}:{strategy.name}"


def _listed(name: str) -> Entry:
    if name not in STRATEGIES:
        guess = "".join(f" Did you mean {each}?" for each in get_close_matches(name, STRATEGIES, 1))
        raise XlalError(f'"{name}" is not a strategy.{guess} xlal strategies lists them.')
    return STRATEGIES[name]


def _imported(name: str) -> object:
    module, _, function = name.rpartition(":")
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, here)
    try:
        found = runpy.run_path(module) if module.endswith(".py") else vars(import_module(module))
    except (ImportError, OSError, SyntaxError, TypeError, ValueError) as error:
        raise XlalError(f"{module} cannot be imported for the strategy {name}: {error}.") from error
    if function not in found:
        raise XlalError(f"{module} has no function {function}.")
    return found[function]


def _own(function: object, name: str) -> Entry:
    if callable(function):
        parameters = inspect.signature(function).parameters.values()
        match sum(each.default is each.empty for each in parameters):
            case 1:
                return Entry(name, "", score=function)
            case 2:
                return Entry(name, "", order=function)
    raise XlalError(
        f"{name} must be a function: of (beliefs) to give scores, or (beliefs, rng) for questions."
    )
