"""The call that keeps a project's name lists."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xlal.api.arguments import listed
from xlal.project.folder import Project

if TYPE_CHECKING:
    from xlal.lists.matching import Names
    from xlal.project.held_out import TestSet
    from xlal.text.layout import Layout

MOST_WORDS = 1_000_000


def names(
    project: str | Path,
    files: str | Path | Sequence[str | Path] = (),
    *,
    remove: str | Sequence[str] = (),
    encoding: str = "utf-8",
) -> dict[str, Any]:
    """Copy lists of names or patterns into a project, `remove` some by name, and report on all it has.

    It loads no model. docs/lists.md describes the fields.
    """
    from xlal.lists.matching import Names
    from xlal.project import lists
    from xlal.project.held_out import TestSet
    from xlal.project.store import Role
    from xlal.text.layout import Layout

    with Project.open(project) as opened:
        lists.change(opened, [Path(file) for file in listed(files)], listed(remove), encoding)
        kept, test = lists.kept(opened), TestSet.of(opened)
        sizes = opened.store.ranked(Role.POOL)
        totals = zip(sizes, accumulate(sizes.values()), strict=True)
        sample = opened.store.entries(id for id, total in totals if total <= MOST_WORDS)
        text, together = Layout([entry.sentence for entry in sample]), lists.usable(kept)
        return {
            "folder": str(opened.folder / lists.FOLDER),
            "words": text.size,
            "held_out_sentences": len(test.ids),
            "lists": [
                {"name": path.name, "used": bool(found), "notes": notes}
                | (_figures(Names((found,)), text, test) if found else {})
                for path, found, notes in kept
            ],
            "together": _figures(together, text, test) if len(together.lists) > 1 else None,
            **_models(opened),
        }


def _figures(names: "Names", text: "Layout", test: "TestSet") -> dict[str, Any]:
    from xlal.evaluation.scores import tally
    from xlal.lists.coverage import Coverage, tags_beside
    from xlal.text.layout import Layout
    from xlal.text.tags import UNTYPED

    held_out = None
    if test.ids:
        gold = test.corpus.with_types(test.types, only=True).full_tags()
        tags = tags_beside(names, Layout(test.corpus.sentences), gold, test.types)
        scores = test.levelled(tally(gold, tags)).scores()
        held_out = {"precision": scores.precision, "recall": scores.recall, "f1": scores.f1}
    types = Counter(entry.type or UNTYPED for each in names.lists for entry in each.entries)
    return asdict(Coverage.of(names, text)) | {"types": dict(sorted(types.items())), "held_out": held_out}


def _models(project: Project) -> dict[str, Any]:
    """Their F1 as it was last scored."""
    from xlal.project.cached import Scores
    from xlal.project.trained import Trained

    scores = Scores.read(project)
    return {
        name: {"f1": each.f1.value, "sentences": each.sentences} if each and each.f1 else None
        for name, each in (("head", scores and scores.held_out), ("model", Trained.read(project)))
    }
