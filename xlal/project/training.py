"""A project's tagger: consolidated into `model/`, or until then the head."""

from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from xlal.errors import XlalError
from xlal.learning.consolidation import consolidate
from xlal.model import tagger
from xlal.model.tagger import Tagger
from xlal.progress import log
from xlal.project import scoring
from xlal.project.cached import Scores
from xlal.project.folder import MODEL, Project
from xlal.project.held_out import TestSet
from xlal.project.pupil import Pupil, rename_labels
from xlal.project.trained import Trained, changes_since
from xlal.storage import atomic, remove, remove_drafts, write_text

# Consolidation learns from a sample of the pool, and this is enough to draw it from.
MOST_WORDS = 200_000
# An interrupted training is taken up where it stopped, unless this share of the answers has changed since.
MOST_CHANGED = 0.1


def train(project: Project) -> Path:
    """Train on the answers as they now stand. A session can go on meanwhile."""
    try:
        with FileLock(project.folder / ".training.lock", timeout=0):
            remove_drafts(project.folder, f"{MODEL}*")
            remove_drafts(project.cache, "training.*")
            trained = Trained.read(project)
            if trained and not changes_since(project, trained.through):
                log.info("The model has learnt every answer already.")
            else:
                with Project(project.folder, through=_starting_point(project)) as frozen:
                    _train(frozen, project)
    except Timeout as error:
        raise XlalError(f"{project.folder} is being trained already. Wait for that to end.") from error
    return project.folder / MODEL


def tagger_of(project: Project) -> Tagger:
    """The trained model, if it has today's types. Otherwise the head, fitted now."""
    history, trained = project.history, Trained.read(project)
    if trained and trained.types_now(project) == set(history.names):
        if changes := changes_since(project, trained.through):
            log.warning(
                "%s: changes since it was trained: %d. xlal train takes them in.", project.folder, changes
            )
        model = tagger.load(project.folder / MODEL)
        rename_labels(model, model.network.labels, project, trained.through)
        return replace(model, tagset=project.tagset)
    log.warning(
        "%s has no trained model for its types, so its quick one is used. See xlal train.", project.folder
    )
    return replace(Pupil.from_cache(project).loop().fit.tagger, description=project.name)


def _starting_point(project: Project) -> int:
    """The entry of the log to train up to: that of an interrupted training, if little has changed."""
    mark, history = project.cache / "training.txt", project.history
    begun = int(text) if mark.is_file() and (text := mark.read_text("ascii", "replace")).isdecimal() else 0
    most = MOST_CHANGED * sum(1 for _ in history.live())
    if not history.types_since <= begun <= history.through or changes_since(project, begun) > most:
        begun = history.through
    write_text(mark, str(begun))
    return begun


def _train(project: Project, latest: Project) -> None:
    pupil, history, snapshot = Pupil(project), project.history, project.cache / "training.snapshot"
    pupil.read_up_to(MOST_WORDS)
    loop = pupil.loop()
    bad = [place for id, place in pupil.ids.items() if history.is_bad(id)]
    model = consolidate(loop, snapshot=snapshot, without=bad)
    model = replace(model, description=f"{project.name} from {loop.spent.words:,} labelled words")
    facts = [f"Adapted from {pupil.source.description}."]
    test, f1 = TestSet.of(project), None
    if test.ids:
        f1 = scoring.estimate(scoring.counts_on(test, model.predict(test.corpus.sentences).tags))
        facts.append(f"Entity F1 is {f1} on {len(test.ids):,} held-out sentences.")
    folder = project.folder / MODEL
    # The old model goes only when the new one is whole.
    with atomic(folder) as draft:
        model.save(draft, facts)
        Trained(through=history.through, types=history.names, f1=f1, sentences=len(test.ids)).write(draft)
        remove(folder)
    if not (kept := Scores.read(latest)) or kept.through < history.through:
        scoring.scores(pupil).write(project)
    remove(snapshot)
    remove(project.cache / "training.txt")
