"""The model's side of a session, in a process of its own, so that no answer ever waits for it.

It only reads the store. It reports on standard output, and ends when standard input closes, which happens
however its parent ends.
"""

import json
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from xlal.errors import XlalError, told
from xlal.process import spare_the_collector
from xlal.project.cached import Cached, Plan, Scores
from xlal.project.folder import Project
from xlal.storage import locked, remove_drafts, write_text

CHANGES_PER_REFIT = 10
# Otherwise each chore is done only as often as keeps it to this share of the time.
IDLE_SHARE = 0.15
POLL_SECONDS = 0.05
RETRY_SECONDS = 5
# The rest waits for the adapted source, which would have to read it again.
WORDS_BEFORE_ADAPTING = 40_000


@dataclass
class Chore:
    """A file to keep up to date, and how things stood when it was last written."""

    kind: type[Cached]
    make: Callable[[], Cached]
    urgent: float = math.inf  # So many changes cut its rest short.
    through: int = 0
    words: int = 0
    rested: float = 0.0


def work(project: Project, strategy: str, options: Collection[str]) -> None:
    """It returns when there is a better source to start again with."""
    report("Loading the model")
    from xlal.model.hardware import release_memory, trim_heap
    from xlal.project import planning, scoring
    from xlal.project.adapting import Adapting
    from xlal.project.examples import Seeker
    from xlal.project.pupil import MOST_WORDS, Pupil
    from xlal.query.strategies import strategy_of

    release_memory()
    due = project.awaits_adapting
    if due and "no-adapting" in options:
        due = False
        write_text(project.adapting_note, "The model's process ended, perhaps for want of memory.")
    pupil = Pupil.from_cache(project, quick=True, words=WORDS_BEFORE_ADAPTING if due else MOST_WORDS)
    seeker, total = Seeker(pupil), min(pupil.words + sum(pupil.unread.values()), MOST_WORDS)
    # One may have outlived an error here.
    adapting = next((thread for thread in threading.enumerate() if isinstance(thread, Adapting)), None)
    chooser, timed = strategy_of(strategy), "single-words" not in options
    chores = [
        Chore(Plan, lambda: planning.plan(pupil, seeker, timed=timed, strategy=chooser), CHANGES_PER_REFIT),
        Chore(Scores, lambda: scoring.scores(pupil)),
    ]
    for chore in chores:
        remove_drafts(project.cache, chore.kind.FILE)
    while True:
        if adapting and not adapting.is_alive():
            if project.adapted.exists():
                return
            adapting, due = None, False
        reading = pupil.words < (min(total, WORDS_BEFORE_ADAPTING) if due else total)
        for chore in chores:
            project.sync()
            changes = project.history.through - chore.through
            stale = changes or pupil.words > (2 * chore.words if reading else chore.words)
            lost = not (chore.words and (project.cache / chore.kind.FILE).exists())
            if lost or changes >= chore.urgent or (stale and time.monotonic() > chore.rested):
                began = time.monotonic()
                report("Learning")
                chore.make().write(project)
                chore.through, chore.words = project.history.through, pupil.words
                chore.rested = began + (time.monotonic() - began) / IDLE_SHARE
                report(None)
        if reading:
            report(f"Reading the text: {pupil.words / total:.0%}")
            pupil.read_on()
            trim_heap()
            if pupil.words >= total:
                report(None)
        elif due and not adapting:
            report(None)
            (adapting := Adapting(pupil)).start()
        else:
            if adapting:  # A search or a held-out answer may have woken it.
                pupil.source.network.rest()
            time.sleep(POLL_SECONDS)


def report(doing: str | None, error: str | None = None) -> None:
    print(json.dumps({"doing": doing, "error": error}), flush=True)


def main(folder: Path, strategy: str, options: Collection[str]) -> NoReturn:
    spare_the_collector()
    # On Windows, libraries that look at standard input as they load would hang while it is being read.
    parent = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def end_with_parent() -> None:
        os.read(parent, 1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    while True:
        try:
            # A second session on the project uses the first one's plans, and takes over when that ends.
            with locked(folder / ".model.lock"), Project(folder) as project:
                work(project, strategy, options)
        except (XlalError, OSError) as error:
            report(None, told(error))
            time.sleep(RETRY_SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
