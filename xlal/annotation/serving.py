"""Serve a session on this machine alone, behind a secret link."""

import secrets
import socket
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

import uvicorn
from fastapi import FastAPI

from xlal.annotation.server import make_app
from xlal.errors import XlalError
from xlal.project.background import Background
from xlal.project.folder import Project
from xlal.project.session import Session
from xlal.project.team import Team
from xlal.storage import atomic, cache_folder, digest

HOST = "127.0.0.1"


def serve(session: Session, background: Background, *, port: int | None, browser: bool) -> None:
    """Until it is interrupted. The link is the same as last time if it can be, so an open page carries on."""
    last_port, secret = _remembered(memory := _memory_of(session.project))
    with listening(port, last_port) as listener:
        port = listener.getsockname()[1]
        _remember(memory, port, secret)
        link = f"http://{HOST}:{port}/{secret}/"
        print(
            f"Open {link}\nKeep the link secret. Answers are saved as they are given; Ctrl+C stops.",
            flush=True,
        )
        if browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        if (team := Team.of(session.project.history)).size and port != last_port:
            print(f"The team's {'proxy' if team.url else 'links'} must now use port {port}.", flush=True)
        with suppress(KeyboardInterrupt):
            server_of(make_app(session, secret, lambda: background.status)).run([listener])


def server_of(app: FastAPI) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=2
    )
    return uvicorn.Server(config)


def local_address(project: Project) -> str:
    """Where its session is, or where the next will be if that port is still free."""
    port, secret = _remembered(memory := _memory_of(project))
    if not port:
        with listening(None) as listener:
            _remember(memory, port := listener.getsockname()[1], secret)
    return f"http://{HOST}:{port}/"


def listening(port: int | None, last_port: int = 0) -> socket.socket:
    try:
        listener = socket.create_server((HOST, last_port if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None and last_port:
            return listening(None)
        raise XlalError(f"Port {port} is in use, or not allowed. Give another --port, or none.") from error
    # Accepted connections inherit it. Without it, a reply's second packet is held back for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _memory_of(project: Project) -> Path:
    return cache_folder() / "links" / digest(project.store.settings["id"], str(project.folder.resolve()))


def _remembered(memory: Path) -> tuple[int, str]:
    try:
        port, secret = memory.read_text("ascii").split()
        return int(port), secret
    except (OSError, ValueError):
        return 0, secrets.token_hex(16)


def _remember(memory: Path, port: int, secret: str) -> None:
    # A full disk must not keep the page from opening and saying so.
    with suppress(OSError), atomic(memory, private=True) as draft:
        draft.touch(0o600)
        draft.write_text(f"{port} {secret}", "ascii")
