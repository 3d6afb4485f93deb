"""Calls that run simulations."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlal.api import projects, taggers
from xlal.api.arguments import Input, listed, shared, training_data
from xlal.errors import XlalError
from xlal.formats.published import corpus_of

if TYPE_CHECKING:
    from xlal.query.strategies import Given
    from xlal.simulation.recipes import Recipe

DEMO_PROJECT = "project"


def simulate(
    recipes: "str | Path | Recipe | Sequence[str | Path | Recipe]" = (),
    *,
    out: str | Path,
    pool: Input | None = None,
    test: Input | None = None,
    source: str | Path | None = None,
    train: Sequence[Input] = (),
    transfer: bool = True,
    adapt: bool = True,
    text: Input | Sequence[Input] = (),
    names: str | Path | Sequence[str | Path] = (),
    strategies: "Given | Sequence[Given]" = ("types",),
    annotators: str | Sequence[str] = ("perfect",),
    learner: str = "head",
    budget: str | None = None,
    seeds: int = 1,
    consolidate: bool = True,
    dev: bool = False,
    successor: str | Path | None = None,
    target: float | None = None,
    ray: str | bool | None = None,
    **reading: Any,
) -> dict[str, Any]:
    """Run recipes, or a `pool` and `test` set of your own, and return what is in `out`/results.json.

    Called again with the same `out`, it skips finished runs and goes on with interrupted ones.
    `ray` is the address of a cluster to run on, or `True` for a Ray on this machine.
    """
    from xlal.query.strategies import strategy_of
    from xlal.simulation.annotator import Habits
    from xlal.simulation.recipes import Recipe, load_recipe

    chosen = [item if isinstance(item, Recipe) else load_recipe(item) for item in listed(recipes)]
    if pool is not None and test is not None:
        own = corpus_of(pool, **reading)
        chosen.append(Recipe(Path(own.name).stem, own, corpus_of(test, **reading)))
    elif pool is not None or test is not None or not chosen:
        raise XlalError("Name a recipe, such as masakhaner1/yor, or give both --pool and --test.")
    if source and train:
        raise XlalError("--source is a trained tagger, and --train makes one. Give one or the other.")
    if train and not transfer:
        raise XlalError("--no-transfer trains on no labels, so it takes no --train.")
    if source or train or not transfer:
        data = tuple(training_data(item, shared(reading)) for item in listed(train))
        chosen = [replace(recipe, source=str(source) if source else None, train=data) for recipe in chosen]
    if extra := tuple(corpus_of(item, **shared(reading)) for item in listed(text)):
        if len(chosen) > 1 or not adapt:
            raise XlalError("--text is one language's text to adapt on. Give one recipe, and no --no-adapt.")
        chosen = [
            replace(recipe, name=f"{recipe.name} + text", text=recipe.text + extra) for recipe in chosen
        ]
    if lists := tuple(listed(names)):
        if len(chosen) > 1:
            raise XlalError("--names is one language's list. Give one recipe, or put `names` in each recipe.")
        chosen = [
            replace(recipe, name=f"{recipe.name} + names", names=recipe.names + lists) for recipe in chosen
        ]
    named = [strategy_of(each) for each in listed(strategies)]
    habits = [Habits.parse(each) for each in listed(annotators)]
    from xlal.simulation.study import Study

    study = Study(
        recipes=[replace(recipe, budget=budget or recipe.budget) for recipe in chosen],
        strategies=list({(each.name, each.code): each for each in named}.values()),
        annotators=list(dict.fromkeys(habits)),
        seeds=seeds,
        learner=learner,
        transfer=transfer,
        adapt=adapt,
        consolidate=consolidate,
        dev=dev,
        successor=str(successor) if successor else None,
        target=target,
        out=Path(out),
        encoding=reading.get("encoding", "utf-8"),
    )
    return study.run("local" if ray is True else ray or None)


def strategies() -> list[dict[str, str]]:
    """Each one's `name`, `kind`, `summary` and `citation`, and then the same of the modifiers."""
    from xlal.query.catalogue import MODIFIERS, UNITS

    kinds = UNITS | {"modifier": {f"+{name}": entry for name, entry in MODIFIERS.items()}}
    return [
        {"name": name, "kind": kind, "summary": entry.summary, "citation": entry.citation}
        for kind, entries in kinds.items()
        for name, entry in entries.items()
    ]


def demo(out: str | Path = "xlal-demo") -> dict[str, Any]:
    """The whole pipeline on a small model-written sample of English and Swahili, and a project to try."""
    from xlal.simulation.recipes import load_recipe

    results, recipe = simulate("sample/swa", out=out), load_recipe("sample/swa")
    if not (project := Path(out) / DEMO_PROJECT).exists():
        pool, test = recipe.splits()
        source = taggers.source(recipe.training_data(pool, test))
        text = replace(pool, tags=None)
        projects.init(project, text=text, types=["PER", "ORG", "LOC", "DATE"], language="swa", source=source)
    return results
