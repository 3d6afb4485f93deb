"""A project's own source, adapted to its text. Until that is made, the project uses the shared one."""

import shutil
import threading

from xlal.errors import XlalError, told
from xlal.model import masked_lm, saved
from xlal.model.adaptation import Adaptation
from xlal.model.hardware import release_memory
from xlal.model.tagger import Tagger
from xlal.progress import log
from xlal.project.encodings import leading
from xlal.project.folder import SOURCE, Project
from xlal.project.pupil import Pupil
from xlal.project.store import Role
from xlal.storage import remove, write_text

# The adapted source, and two snapshots of its training, each about as large as the shared source.
COPIES = 4


def adapt(project: Project, prepared: Adaptation | None = None) -> None:
    """Make it, if it is due. A project works without it, so a failure is only noted."""
    if not project.awaits_adapting:
        return
    try:
        needed = COPIES * sum(file.stat().st_size for file in (project.folder / SOURCE).iterdir())
        if needed > shutil.disk_usage(project.folder).free:
            raise XlalError(f"That needs {needed / 1e9:.1f} GB free on the project's disk.")
        (prepared or _prepare(project, saved.load(project.folder / SOURCE))).make(project.adapted)
        remove(project.adapting_note)
    except (XlalError, OSError, RuntimeError, MemoryError) as error:
        log.warning("The source is not adapted to the text, which costs accuracy. %s", told(error))
        write_text(project.adapting_note, told(error))


def _prepare(project: Project, source: Tagger) -> Adaptation:
    sample = project.store.entries(leading(project.store.ranked(Role.POOL), masked_lm.SUBWORDS))
    adaptation = Adaptation(source, [entry.sentence for entry in sample])
    source.network.rest()
    return adaptation


class Adapting(threading.Thread):
    """Adapts beside a session, and encodes as much as its `pupil` has, so that the swap is quick."""

    def __init__(self, pupil: Pupil) -> None:
        super().__init__(daemon=True)
        self.folder, self.words = pupil.project.folder, pupil.words
        self.adaptation = _prepare(pupil.project, pupil.source)

    def run(self) -> None:
        with Project(self.folder) as project:
            adapt(project, self.adaptation)
            release_memory()
            if project.adapted.exists():
                pupil = Pupil(project, quick=True)
                pupil.read_up_to(self.words)
                pupil.actions()
