"""Start `xlal annotate` as a user would."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

XLAL = [sys.executable, "-m", "xlal"]


@contextmanager
def annotating(project: Path) -> Iterator[tuple[int, str]]:
    """The server's process id and link."""
    command = [*XLAL, "annotate", str(project), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.pid, server.stdout.readline().split()[-1]
        finally:
            server.terminate()
