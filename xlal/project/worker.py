"""The model's side of a session, in a process of its own, so that no answer ever waits for it.

It only reads the store. It reports on standard output, and ends when standard input closes, which happens
however its parent ends.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path
from typing import NoReturn

from filelock import FileLock

from xlal.errors import XlalError
from xlal.project.cached import Plan, Scores
from xlal.project.folder import Project
from xlal.storage import remove_drafts

CHANGES_PER_REFIT = 10
# Fewer changes are learnt too, but only as often as keeps refits to this share of the time.
IDLE_SHARE = 0.2
POLL_SECONDS = 0.05
RETRY_SECONDS = 5


def work(project: Project) -> NoReturn:
    report("Loading the model")
    from xlal.project import planning, scoring
    from xlal.project.examples import Seeker
    from xlal.project.pupil import MOST_WORDS, Pupil

    remove_drafts(project.cache)
    pupil, history = Pupil.from_cache(project), project.history
    seeker, total = Seeker(pupil), min(pupil.words + sum(pupil.unread.values()), MOST_WORDS)
    through, words, rested = -CHANGES_PER_REFIT, 0, 0.0
    while True:
        project.sync()
        reading = pupil.words < total
        grown = pupil.words > (2 * words if reading else words)
        lost = not all((project.cache / kind.FILE).exists() for kind in (Plan, Scores))
        changes = history.through - through
        if changes >= CHANGES_PER_REFIT or lost or ((changes or grown) and time.monotonic() > rested):
            began = time.monotonic()
            report("Learning")
            planning.plan(pupil, seeker).write(project)
            scoring.scores(pupil).write(project)
            through, words = history.through, pupil.words
            rested = began + (time.monotonic() - began) / IDLE_SHARE
            report(None)
        elif not reading:
            time.sleep(POLL_SECONDS)
        if reading:
            report(f"Reading the text: {pupil.words / total:.0%}")
            pupil.read_on()
            if pupil.words >= total:
                report(None)


def report(doing: str | None, error: str | None = None) -> None:
    print(json.dumps({"doing": doing, "error": error}), flush=True)


def main(folder: Path) -> NoReturn:
    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    while True:
        try:
            # A second session on the project uses the first one's plans, and takes over when that ends.
            with FileLock(folder / ".model.lock"), Project(folder) as project:
                work(project)
        except (XlalError, OSError) as error:
            report(None, str(error))
            time.sleep(RETRY_SECONDS)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
