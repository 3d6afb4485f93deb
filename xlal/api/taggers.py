"""Calls on corpora and taggers."""

import shutil
from collections.abc import Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlal import formats
from xlal.api.arguments import Input, check_output, listed, packaged, shared, training_data
from xlal.errors import XlalError
from xlal.formats import brat
from xlal.formats.published import Data, corpus_of
from xlal.formats.stream import Stream
from xlal.formats.writing import PART_WRITERS, Written, write_parts
from xlal.progress import log
from xlal.project.folder import Project, is_project
from xlal.storage import check_unused, new_folder
from xlal.text.sentence import Corpus
from xlal.text.tags import TagSet

if TYPE_CHECKING:
    from xlal.evaluation.summary import Evaluation
    from xlal.model.tagger import Prediction, Tagger


def convert(input: Input, output: str | Path, *, to: str | None = None, **reading: Any) -> Corpus:
    """Write a corpus or a text in another format. `reading` goes to `xlal.read`."""
    check_output(input, output, to)
    corpus = corpus_of(input, **reading)
    formats.write(corpus, output, format=to)
    return corpus


def convert_file(input: Input, output: str | Path, *, to: str | None = None, **reading: Any) -> Written:
    """Like `convert`, but for a corpus of any size, as it keeps none of it."""
    return write_parts(_stream(input, output, to, reading).parts, output, format=to)


def load(model: "str | Path | Tagger", *, types: Sequence[str] | None = None, fast: bool = False) -> "Tagger":
    """Open a folder, project or Hub name once, for many calls. With `types`, its other types count as O.

    If `fast`, a model from xlal 0.3 tags with just its head, in half the time and a little less well.
    """
    from xlal.model import saved
    from xlal.simulation.journal import delivered

    if isinstance(model, str | Path) and is_project(model):
        from xlal.project.training import tagger_of

        with Project.open(model) as project:
            model = tagger_of(project)
    loaded = model if not isinstance(model, str | Path) else saved.load(delivered(Path(model)) or model)
    loaded = loaded.fast() if fast else loaded
    return loaded.only(types) if types else loaded


def tag(
    input: Input,
    model: "str | Path | Tagger",
    out: str | Path | None = None,
    *,
    types: Sequence[str] | None = None,
    fast: bool = False,
    to: str | None = None,
    **reading: Any,
) -> Corpus:
    """Tag a file or corpus, and write it to `out` if given. Tags in the input are ignored."""
    if out is not None:
        check_output(input, out, to)
    stream = Stream.of(corpus_of(input, **_conventions(model) | reading))
    from xlal.tagging import job

    with job.tagged(stream, load(model, types=types, fast=fast), out) as parts:
        tagged = Corpus.joined(parts)
        if out is not None:
            formats.write(tagged, out, format=to)
    return tagged


def tag_file(
    input: Input,
    model: "str | Path | Tagger",
    out: str | Path,
    *,
    types: Sequence[str] | None = None,
    fast: bool = False,
    to: str | None = None,
    ray: bool | str = False,
    **reading: Any,
) -> Written:
    """Like `tag`, but for a corpus of any size, as it keeps none of it.

    `ray` is the address of a cluster to run on, or `True` for a Ray on this machine.
    """
    stream = _stream(input, out, to, _conventions(model) | reading)
    from xlal.model import remote
    from xlal.tagging import job

    if address := remote.LOCAL if ray is True else ray or None:
        remote.imported_ray(address)
    with job.tagged(stream, load(model, types=types, fast=fast), out, address) as parts:
        return write_parts(parts, out, format=to)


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

    `gold` may name a packaged recipe, for its test set, or a project, for its held-out text and by default
    its own model. With `types`, any others count as O on both sides.
    """
    from xlal.evaluation import summary

    scored, test = types, None
    if isinstance(gold, str | Path) and is_project(gold):
        from xlal.project.held_out import TestSet

        model = gold if model is None and predictions is None else model
        with Project.open(gold) as project:
            test = TestSet.required(project)
            gold, scored = test.corpus, types or test.types
            if unscored := set(project.history.names) - set(test.types):
                log.warning(
                    "Not scored, as some held-out answers are older: %s.", ", ".join(sorted(unscored))
                )
    if (model is None) == (predictions is None):
        hint = f", and {gold} is not one." if model is None and not isinstance(gold, Corpus) else "."
        raise XlalError(
            f"Give one thing to score: --model or --predictions. Only a project needs neither{hint}"
        )
    recipe = packaged(gold)

    def limited(corpus: Corpus) -> Corpus:
        return corpus.with_types(TagSet.of(scored).types, only=True) if scored else corpus

    truth = limited(corpus_of(recipe.test if recipe else gold, **reading))
    gold_tags = truth.full_tags()
    guesses: list[Prediction | None] = [None, None]

    def tagged(place: int, tagger: "str | Path | Tagger") -> "Prediction":
        guesses[place] = whole = load(tagger, types=types).predict((test or truth).sentences)
        return whole.first(len(truth))

    other, reliability = None, None
    if isinstance(against, Corpus) or (isinstance(against, str | Path) and _holds_tags(Path(against))):
        other = limited(corpus_of(against, **shared(reading)))
    elif against is not None:
        other = limited(tagged(1, against).corpus(_name(against)))
    if predictions is not None:
        own = corpus_of(predictions, **shared(reading))
    else:
        from xlal.evaluation.predictions import reliability_of

        assert model is not None
        predicted = tagged(0, model)
        own, reliability = predicted.corpus(_name(model)), reliability_of(predicted, gold_tags)
    levellers = [partial(test.levelled, prediction=guess) if test else copy for guess in guesses]
    return summary.evaluate(truth, limited(own), other=other, reliability=reliability, levellers=levellers)


def source(
    train: Sequence[Data] = (),
    *,
    base: str | Path | None = None,
    epochs: int | None = None,
    transfer: bool = True,
    text: Input | Sequence[Input] = (),
    out: str | Path | None = None,
    **reading: Any,
) -> Path:
    """The folder of a source tagger, trained unless cached: on English, or on files or recipes' pools.

    Without `transfer` it is trained on nothing. With `text`, it is then adapted to that raw text's language.
    """
    if out is not None:
        check_unused(Path(out))
    if train and not transfer:
        raise XlalError("--no-transfer trains on no labels, so it takes no --train.")
    data = [training_data(item, reading) for item in listed(train)]
    sentences = [each for item in listed(text) for each in corpus_of(item, **shared(reading)).sentences]
    from xlal.model.adaptation import Adaptation
    from xlal.model.source import blank_source, make_source

    folder = make_source(data, base, epochs) if transfer else blank_source(base)
    if listed(text):
        folder = Adaptation(load(folder), sentences).make()
    if out is None:
        return folder
    with new_folder(Path(out)) as draft:
        shutil.copytree(folder, draft, dirs_exist_ok=True)
    return Path(out)


def _stream(input: Input, out: str | Path, to: str | None, reading: dict[str, Any]) -> Stream:
    """An output that must be made whole keeps the limit on what is read."""
    if check_output(input, out, to) in PART_WRITERS and not isinstance(input, Corpus):
        return Stream.read(input, **reading)
    return Stream.of(corpus_of(input, **reading))


def _conventions(model: "str | Path | Tagger") -> dict[str, Any]:
    """A project's model is given text cut as its own was."""
    if not (isinstance(model, str | Path) and is_project(model)):
        return {}
    with Project(model) as project:
        return {"conventions": project.conventions}


def _holds_tags(path: Path) -> bool:
    """As opposed to naming a model."""
    return path.is_file() or (path / "dataset_info.json").is_file() or bool(brat.documents(path))


def _name(model: "str | Path | Tagger") -> str:
    return str(model) if isinstance(model, str | Path) else model.description
