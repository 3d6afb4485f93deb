"""The labelling page in a notebook's cell, served from a thread so that other cells still run."""

import secrets
import threading
from contextlib import ExitStack
from html import escape
from typing import Self

from xlal.annotation import serving
from xlal.annotation.server import make_app
from xlal.project.background import Background
from xlal.project.folder import Project
from xlal.project.session import Session

_running: dict[str, "Notebook"] = {}


class Notebook:
    """Its `link` is new each time, so the one saved in a notebook's output opens nothing later."""

    def __init__(self, project: Project, who: str, background: Background, height: int) -> None:
        # A cell that is run again would otherwise leave its last model in memory, and holding the lock.
        if earlier := _running.get(key := str(project.folder.resolve())):
            earlier.stop()
        self.height, secret = height, secrets.token_hex(16)
        with ExitStack() as stack:
            stack.enter_context(project)
            listener = stack.enter_context(serving.listening(0))
            stack.enter_context(background)
            self.link = f"http://{serving.HOST}:{listener.getsockname()[1]}/{secret}/"
            app = make_app(Session(project, who), secret, lambda: background.status, framed=True)
            self._server = serving.server_of(app)
            thread = threading.Thread(target=self._server.run, args=[[listener]], daemon=True)
            thread.start()
            stack.callback(thread.join)
            self._stack = stack.pop_all()
        _running[key] = self

    def stop(self) -> None:
        """Answers are saved as they are given, so this only frees the model's memory."""
        self._server.should_exit = True
        self._stack.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self.height:d}px; border: 1px solid #d1d5db; border-radius: 6px"
        return f'<iframe src="{escape(self.link)}" title="xlal" style="{style}"></iframe>'
