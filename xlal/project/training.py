"""A project's tagger: consolidated into `model/`, or until then the head."""

from dataclasses import replace
from pathlib import Path

from xlal.learning.consolidation import consolidate
from xlal.model import saved
from xlal.model.tagger import Tagger
from xlal.progress import log
from xlal.project import lists, scoring
from xlal.project.adapting import adapt
from xlal.project.cached import Scores
from xlal.project.folder import MODEL, Project
from xlal.project.history import Kind
from xlal.project.pupil import Pupil, rename_labels
from xlal.project.trained import Trained, changes_since
from xlal.storage import atomic, locked, remove, remove_drafts, write_text

# Consolidation learns from a sample of the pool, and this is enough to draw it from.
MOST_WORDS = 200_000
# An interrupted training is taken up where it stopped, unless there are this many more answers for each.
MOST_ADDED = 0.1
SNAPSHOT, BEGUN = "training.snapshot", "training.txt"


def train(project: Project) -> Path:
    """Train on the answers as they now stand. A session can go on meanwhile."""
    busy = f"{project.folder} is being trained already. Wait for that to end."
    with locked(project.folder / ".training.lock", busy):
        remove_drafts(project.folder, f"{MODEL}*")
        remove_drafts(project.cache, "training.*")
        trained = Trained.read(project)
        current = trained if trained and not changes_since(project, trained.through) else None
        if not (current and current.adapted):
            adapt(project)
        if current and (current.adapted or not project.adapted.exists()):
            log.info("The model has learnt every answer already.")
            rescore(project)
        else:
            through = _interrupted_at(project) or project.history.through
            write_text(project.cache / BEGUN, f"{through} {lists.stamp(project) or ''}")
            with Project(project.folder, through=through) as frozen:
                _train(frozen, project)
    return project.folder / MODEL


def tagger_of(project: Project) -> Tagger:
    """The trained model, if it has today's types. Otherwise the head, fitted now."""
    if trained := _usable(project):
        if changes := changes_since(project, trained.through):
            log.warning("%s: changes since it was trained: %d. See xlal train.", project.folder, changes)
        return _loaded(project, trained)
    log.warning(
        "%s is not trained for its types, so its quick model is used. See xlal train.", project.folder
    )
    return replace(Pupil.from_cache(project).loop().fit.tagger, description=project.name)


def rescore(project: Project) -> None:
    """Score the head, and any trained model, on today's held-out sentences."""
    scoring.scores(Pupil.from_cache(project, quick=True)).write(project)
    if trained := _usable(project):
        scored = scoring.on_held_out(project, _loaded(project, trained))
        if Trained.read(project) == trained:
            trained.model_copy(update=scored).write(project.folder / MODEL)


def _usable(project: Project) -> Trained | None:
    trained = Trained.read(project)
    return trained if trained and trained.types_now(project) == set(project.history.names) else None


def _loaded(project: Project, trained: Trained) -> Tagger:
    model = saved.load(project.folder / MODEL)
    rename_labels(model, model.network.labels, project, trained.through)
    return replace(model, tagset=project.tagset)


def _interrupted_at(project: Project) -> int | None:
    """The last entry of the log that a half-done training knew of, if that is worth finishing."""
    try:
        number, _, stamp = (project.cache / BEGUN).read_text("ascii").partition(" ")
        begun, _ = int(number), (project.cache / SNAPSHOT).stat()
    except (OSError, ValueError):
        return None
    if (stamp or None) != lists.stamp(project):
        return None
    with Project(project.folder, through=begun) as then:
        before, now = ({action.number for action in each.history.live()} for each in (then, project))
        answers = sum(1 for _ in then.history.live(Kind.ANSWER))
        same_types = then.history.names == project.history.names
    return begun if same_types and before <= now and len(now - before) <= MOST_ADDED * answers else None


def _train(project: Project, latest: Project) -> None:
    pupil, history = Pupil(project), project.history
    pupil.read_up_to(MOST_WORDS)
    stamp = lists.stamp(project)  # Before they are read, so that an edit meanwhile counts as a change.
    loop = pupil.loop()
    bad = [place for id, place in pupil.ids.items() if history.is_bad(id)]
    model = consolidate(loop, snapshot=project.cache / SNAPSHOT, without=bad)
    model = replace(model, description=f"{project.name} from {loop.spent.words:,} labelled words")
    trained = Trained(
        through=history.through,
        types=history.names,
        adapted=project.adapted.exists(),
        lists=stamp,
        **scoring.on_held_out(project, model),
    )
    facts = [f"Adapted from {pupil.source.description}."]
    if trained.f1:
        facts.append(f"Entity F1 is {trained.f1} on {trained.sentences:,} held-out sentences.")
    relisted = stamp != getattr(Trained.read(project), "lists", None)
    with atomic(project.folder / MODEL, over_folder=True) as draft:
        model.save(draft, facts)
        trained.write(draft)
    remove(project.cache / SNAPSHOT)
    if not (kept := Scores.read(latest)) or kept.through < history.through + relisted:
        scoring.scores(pupil).write(project)
