"""Write a new project's folder, whole or not at all."""

import glob
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from xlal.learning.task import weaknesses
from xlal.model import origin, subwords
from xlal.model.adaptation import can_adapt
from xlal.model.source import keep_source
from xlal.model.tagger import Tagger
from xlal.project import store, types
from xlal.project.folder import GUIDELINES, SOURCE, STORE, TYPES, Project
from xlal.project.history import Kind, label_record
from xlal.project.intake import Intake
from xlal.project.store import Role
from xlal.project.types import EntityType
from xlal.query.beliefs import Question
from xlal.storage import new_folder, remove, remove_drafts, write_text
from xlal.text.layout import Layout
from xlal.text.segment import Conventions
from xlal.text.tags import TagSet

FIRST_GUIDELINES = """\
Label the whole name, and nothing round it: no titles, and no punctuation that is not part of it.

Go by this sentence. The same word can be a place in one sentence and a team in another.

A name inside a longer name is not labelled apart: "University of Nairobi" is one organisation.

When you are not sure, say so. A skipped word does no harm, and a wrong answer does.
"""


def create(
    folder: Path,
    intake: Intake,
    entity_types: Sequence[EntityType],
    conventions: Conventions,
    source: Tagger,
    *,
    adapt: bool,
) -> None:
    settings = {
        "id": uuid.uuid4().hex,
        "made_in": str(Path.cwd()),
        "conventions": asdict(conventions),
        "text": intake.counts(),
    }
    ranks = np.random.default_rng(0).permutation(len(intake.entries)).tolist()
    remove_drafts(folder.parent, glob.escape(folder.name))
    with new_folder(folder) as draft:
        store.create(draft / STORE, settings, intake.entries, ranks)
        write_text(draft / TYPES, types.as_toml(entity_types))
        write_text(draft / GUIDELINES, FIRST_GUIDELINES)
        keep_source(source, draft / SOURCE)
        if not (adapt and can_adapt(source)):
            remove(draft / SOURCE / origin.FILE)
        with Project.open(draft) as project, project.writing():
            for each in intake.labelled:
                label = label_record(Question(each.sentence, 0, len(each.tags)), each.tags)
                project.append(Kind.IMPORT, each.file, labels=[label], checked=each.checked)


def describe_coverage(intake: Intake, tagset: TagSet, source: Tagger) -> Iterator[str]:
    """How well the source reads this script, and what that means for the tagger."""
    pool = Layout(intake.sentences(Role.POOL))
    coverage = subwords.Coverage.of(pool, source.network.tokenizer)
    yield (
        f"Script coverage: the model knows every letter of {1 - coverage.unknown_share:.1%} of the words, "
        f"and cuts a word into {coverage.pieces:.1f} pieces on average."
    )
    if coverage.unknown_letters:
        yield f"  The commonest that it does not know: {' '.join(coverage.unknown_letters)}"
    yield from weaknesses(source, coverage, tagset)
