"""Calls on a linguist's project."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlal import formats
from xlal.api.arguments import Input, listed, names_in
from xlal.api.taggers import load
from xlal.errors import XlalError
from xlal.progress import log
from xlal.project import types as entity_types
from xlal.project.background import Background
from xlal.project.folder import TYPES, Project, check_not_a_projects, is_project, user_name
from xlal.storage import check_unused
from xlal.text.segment import Conventions
from xlal.text.sentence import Corpus
from xlal.text.tags import TagSet

if TYPE_CHECKING:
    from xlal.query.strategies import Given

PREVIEWED, SHOWN = 20, 3


def init(
    project: str | Path,
    *,
    text: Input | Sequence[Input] = (),
    types: str | Sequence[str],
    labels: Input | Sequence[Input] = (),
    language: str | None = None,
    source: str | Path | None = None,
    adapt: bool = True,
    held_out: float = 0.1,
    abbreviations: str | Sequence[str] = (),
    joiners: str | None = None,
    stops: str = "",
    preview: bool = False,
    **reading: Any,
) -> str:
    """Make a project from files or folders of text, and report on them. A `preview` makes nothing."""
    from xlal.project import intake

    folder = Path(project)
    if is_project(folder) and not preview:
        raise XlalError(
            f"{folder} is a project already. Go on with xlal annotate {folder}, or name a new folder."
        )
    if not preview:
        check_unused(folder)
    if not 0 <= held_out <= 0.5:
        raise XlalError("--held-out is a share of the text, from 0 to 0.5, such as 0.1.")
    if not listed(text) + listed(labels):
        raise XlalError("Give the text to learn from, as --text FILE or --text FOLDER.")
    defined = entity_types.named(names_in(types))
    tagset = TagSet.of(each.name for each in defined)
    conventions = Conventions.of(language, names_in(abbreviations), joiners, stops)
    taken = intake.take_in(
        listed(text), listed(labels), tagset, held_out, reading | {"conventions": conventions}
    )
    report = ["How the text is cut into words:", *intake.preview(taken, PREVIEWED if preview else SHOWN), ""]
    report += intake.describe(taken)
    if not preview:
        from xlal.model.source import make_source
        from xlal.project import creation

        tagger = load(source or make_source()).alone()
        report += creation.describe_coverage(taken, tagset, tagger)
        creation.create(folder, taken, defined, conventions, tagger, adapt=adapt)
        if bare := [each.name for each in defined if not each.examples]:
            report.append(f"Give {', '.join(bare)} a definition and some examples in {folder / TYPES}.")
    return "\n".join(report)


def annotate(
    project: str | Path,
    *,
    terminal: bool = False,
    port: int | None = None,
    browser: bool = True,
    name: str | None = None,
    strategy: "Given | None" = None,
    single_words: bool = False,
) -> None:
    """Run a session until it is interrupted. `name` is kept with each answer; by default it is the login."""
    from xlal.project.session import Session

    if terminal and not sys.stdin.isatty():
        raise XlalError(
            "--terminal needs a keyboard. Over SSH, use ssh -t. From a program, use the HTTP API."
        )
    with Project.open(project) as opened, background_for(opened.folder, strategy, single_words) as background:
        session = Session(opened, name or user_name())
        if terminal:
            from xlal.annotation.terminal import run

            run(session, lambda: background.status)
        else:
            from xlal.annotation.serving import serve

            serve(session, background, port=port, browser=browser)


def background_for(folder: Path, strategy: "Given | None", single_words: bool) -> Background:
    if strategy is None:
        return Background(folder, single_words=single_words)
    from xlal.query.strategies import importable_name

    return Background(folder, strategy=importable_name(strategy), single_words=single_words)


def status(project: str | Path, *, refresh: bool = False) -> dict[str, Any]:
    """Progress, with the scores that the last session left. To `refresh` them takes the model."""
    from xlal.project import status

    with Project.open(project) as opened:
        if refresh:
            from xlal.project.training import rescore

            rescore(opened)
        return status.status(opened)


def train(project: str | Path) -> Path:
    """Consolidate the answers into an ordinary checkpoint, and return its folder. Call it again to resume."""
    with Project.open(project) as opened:
        if not any(any(action.labels[0].tags) for action in opened.history.live()):
            raise XlalError(
                f"{project} has no labels to learn from yet. Give some with xlal annotate {project}"
            )
        from xlal.project import training

        return training.train(opened)


def export(
    project: str | Path,
    out: str | Path,
    *,
    held_out: bool = False,
    labelled: bool = False,
    predicted: bool = False,
    names: bool = False,
    to: str | None = None,
) -> Corpus:
    """Write the pool, or the `held_out` text, with its labels; or with `names`, just a list of those."""
    from xlal.project import export
    from xlal.project.votes import settle

    target = Path(out)
    with Project.open(project) as opened:
        check_not_a_projects(target)
        if opened.came_from(target):
            raise XlalError(f"{out} is one of the project's own files of text. Give the export another name.")
        if names and (to or target.suffix[1:]).lower() not in ("csv", "tsv", "txt"):
            raise XlalError("A name list is a table. End its name in .csv, .tsv or .txt.")
        format = formats.check_writable(target, to)
        chosen = export.chosen(opened, held_out=held_out, labelled=labelled)
        settle(opened)
        corpus = export.corpus(opened, chosen, load(project) if predicted else None)
        if names:
            export.write_names(corpus, target, "," if format == "csv" else "\t")
        else:
            formats.write(corpus, target, format=format)
        if held_out and any(action.odds != 1 for action in opened.history.live(held_out=True)):
            log.warning(
                "Hard sentences were drawn more often. For a fair score, run xlal evaluate %s.", project
            )
        if not held_out and any(opened.history.live(held_out=True)):
            log.info("The held-out sentences are kept apart. Export them with --held-out.")
        return corpus
