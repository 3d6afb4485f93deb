"""Progress with time left, on standard error, shown when the `xlal` logger is at INFO."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

log = logging.getLogger("xlal")

SECONDS_BETWEEN_LINES = 20
_within = ContextVar("within a task", default=False)


@contextmanager
def progress(task: str, total: int, done: int = 0) -> Iterator[Callable[[int], None]]:
    """Yield a function that adds to the work done. A task that is part of another shows nothing."""
    if _within.get():
        yield lambda amount: None
        return
    outside = _within.set(True)
    try:
        with _shown(task, total, done) as advance:
            yield advance
    finally:
        _within.reset(outside)


@contextmanager
def _shown(task: str, total: int, done: int) -> Iterator[Callable[[int], None]]:
    """A terminal gets a bar; a log, a line now and then."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    began = told = time.monotonic()
    added = 0
    with Progress(
        console=console, transient=True, disable=not (console.is_terminal and log.isEnabledFor(logging.INFO))
    ) as bars:
        bar = bars.add_task(task, total=total, completed=done)

        def advance(amount: int) -> None:
            nonlocal added, told
            added += amount
            bars.advance(bar, amount)
            now = time.monotonic()
            if not console.is_terminal and added and now - told > SECONDS_BETWEEN_LINES:
                told = now
                left = timedelta(seconds=round((now - began) * max(total - done - added, 0) / added))
                log.info("%s: %.0f%%, %s left", task, 100 * (done + added) / total, left)

        yield advance
