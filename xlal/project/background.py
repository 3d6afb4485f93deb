"""Start the model's process for a session, and know what it is doing."""

import json
import os
import subprocess
import sys
import threading
from collections import deque
from pathlib import Path
from typing import Self

RESTART_SECONDS = 10


class Background:
    """If the process dies, as it may when memory runs out, it is started again, and then does not adapt."""

    def __init__(self, folder: Path, *, strategy: str = "types", single_words: bool = False) -> None:
        self.status: dict[str, str | None] = {"doing": None, "error": None}
        self._command = [sys.executable, "-P", "-m", "xlal.project.worker", str(folder.absolute())]
        self._command += [strategy, *["single-words"] * single_words]
        # A user's own strategy is found where their program found it.
        self._path = {"PYTHONPATH": os.pathsep.join(sys.path)} if ":" in strategy else {}
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._process = self._start()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()
        while self._thread.is_alive():
            self._process.kill()
            self._thread.join(0.1)

    def _start(self) -> subprocess.Popen[str]:
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # Threads that spin while they wait would starve the page, and any training beside this.
            env={"OMP_WAIT_POLICY": "PASSIVE"} | os.environ | self._path,
            text=True,
            errors="replace",
        )

    def _follow(self) -> None:
        while True:
            last_words = deque([""], maxlen=1)
            with self._process as process:
                for line in process.stdout or ():
                    if line.startswith('{"doing"'):
                        self.status = json.loads(line)
                    else:
                        last_words.append(line.strip())
            error = f"The model's process ended with code {process.returncode}. {last_words[0]}".strip()
            self.status = {"doing": None, "error": error}
            if self._stopped.wait(RESTART_SECONDS):
                return
            self._command += ["no-adapting"] * ("no-adapting" not in self._command)
            self._process = self._start()
