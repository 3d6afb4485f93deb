"""Each command as a Python call. Models are imported late, so that calls without one start at once."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlal import formats
from xlal.errors import XlalError
from xlal.formats.published import Data, Published, corpus_of
from xlal.storage import check_unused, new_folder
from xlal.text.sentence import Corpus
from xlal.text.tags import TagSet

if TYPE_CHECKING:
    from xlal.evaluation.summary import Evaluation
    from xlal.model.tagger import Tagger
    from xlal.simulation.recipes import Recipe

Input = str | Path | Corpus
"""Anything that `xlal.read` takes, or what it gave."""


def convert(input: Input, output: str | Path, *, to: str | None = None, **reading: Any) -> Corpus:
    """Write a corpus or a text in another format. `reading` goes to `xlal.read`."""
    _check_output(input, output, to)
    corpus = corpus_of(input, **reading)
    formats.write(corpus, output, format=to)
    return corpus


def load(model: "str | Path | Tagger", *, types: Sequence[str] | None = None) -> "Tagger":
    """Open a folder or Hub name once, for many calls. With `types`, its other types count as O."""
    from xlal.model import tagger
    from xlal.simulation.journal import delivered

    loaded = model if isinstance(model, tagger.Tagger) else tagger.load(delivered(Path(model)) or model)
    return loaded.only(types) if types else loaded


def tag(
    input: Input,
    model: "str | Path | Tagger",
    out: str | Path | None = None,
    *,
    types: Sequence[str] | None = None,
    to: str | None = None,
    **reading: Any,
) -> Corpus:
    """Tag a file or corpus, and write it to `out` if given. Tags in the input are ignored."""
    if out is not None:
        _check_output(input, out, to)
    corpus = corpus_of(input, **reading)
    tagged = load(model, types=types).predict(corpus.sentences).corpus(corpus.name)
    if out is not None:
        formats.write(tagged, out, format=to)
    return tagged


def evaluate(
    gold: Input,
    *,
    model: "str | Path | Tagger | None" = None,
    predictions: Input | None = None,
    against: "Input | Tagger | None" = None,
    types: Sequence[str] | None = None,
    **reading: Any,
) -> "Evaluation":
    """Score a model or a file of predictions, and compare it with `against`, which may be either.

    `gold` may name a packaged recipe, for its test set. With `types`, any others count as O on both sides.
    """
    from xlal.evaluation import summary

    if (model is None) == (predictions is None):
        raise XlalError("Give one thing to score: --model or --predictions.")
    recipe = _packaged(gold)

    def limited(corpus: Corpus) -> Corpus:
        return corpus.with_types(TagSet.of(types).types, only=True) if types else corpus

    truth = limited(corpus_of(recipe.test if recipe else gold, **reading))
    gold_tags = truth.full_tags()
    other = None
    if isinstance(against, Corpus) or (isinstance(against, str | Path) and _holds_tags(Path(against))):
        other = limited(corpus_of(against, **_shared(reading)))
    elif against is not None:
        other = load(against, types=types).predict(truth.sentences).corpus(_name(against))
    if predictions is not None:
        return summary.evaluate(truth, limited(corpus_of(predictions, **_shared(reading))), other=other)
    assert model is not None
    from xlal.evaluation.predictions import reliability_of

    predicted = load(model, types=types).predict(truth.sentences)
    reliability = reliability_of(predicted, gold_tags)
    return summary.evaluate(truth, predicted.corpus(_name(model)), other=other, reliability=reliability)


def source(
    train: Sequence[Data] = (),
    *,
    base: str | Path | None = None,
    epochs: int | None = None,
    out: str | Path | None = None,
    **reading: Any,
) -> Path:
    """The folder of a source tagger, trained unless cached: on English, or on files or recipes' pools."""
    if out is not None:
        check_unused(Path(out))
    data = [_training_data(item, reading) for item in _listed(train)]
    from xlal.model.source import make_source

    folder = make_source(data, base, epochs)
    if out is None:
        return folder
    with new_folder(Path(out)) as draft:
        shutil.copytree(folder, draft, dirs_exist_ok=True)
    return Path(out)


def simulate(
    recipes: "str | Path | Recipe | Sequence[str | Path | Recipe]" = (),
    *,
    out: str | Path,
    pool: Input | None = None,
    test: Input | None = None,
    source: str | Path | None = None,
    train: Sequence[Input] = (),
    strategies: Sequence[str] = ("types",),
    learner: str = "head",
    budget: str | None = None,
    seeds: int = 1,
    consolidate: bool = True,
    dev: bool = False,
    **reading: Any,
) -> dict[str, Any]:
    """Run recipes, or a `pool` and `test` set of your own, and return what is in `out`/results.json.

    Called again with the same `out`, it skips finished runs and goes on with interrupted ones.
    """
    from xlal.simulation.recipes import Recipe, load_recipe

    chosen = [item if isinstance(item, Recipe) else load_recipe(item) for item in _listed(recipes)]
    if pool is not None and test is not None:
        own = corpus_of(pool, **reading)
        chosen.append(Recipe(Path(own.name).stem, own, corpus_of(test, **reading)))
    elif pool is not None or test is not None or not chosen:
        raise XlalError("Name a recipe, such as masakhaner1/yor, or give both --pool and --test.")
    if source and train:
        raise XlalError("--source is a trained tagger, and --train makes one. Give one or the other.")
    if source or train:
        data = tuple(_training_data(item, _shared(reading)) for item in _listed(train))
        chosen = [replace(recipe, source=str(source) if source else None, train=data) for recipe in chosen]
    from xlal.simulation.study import run_study

    return run_study(
        [replace(recipe, budget=budget or recipe.budget) for recipe in chosen],
        Path(out),
        strategies=list(dict.fromkeys(_listed(strategies))),
        learner=learner,
        seeds=seeds,
        consolidate=consolidate,
        dev=dev,
    )


def demo(out: str | Path = "xlal-demo") -> dict[str, Any]:
    """The whole pipeline on a small model-written sample of English and Swahili."""
    return simulate("sample/swa", out=out)


def _packaged(name: Data) -> "Recipe | None":
    if not isinstance(name, str) or Path(name).exists():
        return None
    from xlal.simulation import recipes

    return recipes.load_recipe(name) if name in recipes.packaged_names() else None


def _training_data(item: Data, reading: dict[str, Any]) -> Data:
    if recipe := _packaged(item):
        return recipe.pool
    return item if isinstance(item, Published) else corpus_of(item, **reading)


def _shared(reading: dict[str, Any]) -> dict[str, Any]:
    """The options that hold for all of a command's files. `format` and `column` are for its main input."""
    return {key: reading[key] for key in ("encoding", "tag_names") if key in reading}


def _check_output(input: Input, output: str | Path, to: str | None) -> None:
    formats.check_writable(output, to)
    if (
        not isinstance(input, Corpus)
        and Path(input).exists()
        and Path(output).exists()
        and Path(input).samefile(output)
    ):
        raise XlalError(f"That would overwrite the input, {input}. Give the output another name.")


def _holds_tags(path: Path) -> bool:
    """As opposed to naming a model."""
    return path.is_file() or (path / "dataset_info.json").is_file()


def _name(model: "str | Path | Tagger") -> str:
    return str(model) if isinstance(model, str | Path) else model.description


def _listed(items: Any) -> list[Any]:
    return list(items) if isinstance(items, list | tuple) else [items]
