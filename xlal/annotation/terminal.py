"""A session in the terminal: what each key does."""

import math
import re
import time
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from prompt_toolkit import Application
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.keys import Keys
from prompt_toolkit.layout import FormattedTextControl, HSplit, Layout, Window

from xlal.annotation import drawing
from xlal.annotation.draft import Draft
from xlal.annotation.drawing import Fragments, Panel, Row
from xlal.errors import XlalError
from xlal.project import status, views
from xlal.project.session import Session
from xlal.project.views import View
from xlal.query.beliefs import Question
from xlal.text.tags import OUTSIDE, UNTYPED

DOUBLE_PRESS_SECONDS = 0.25
# A terminal does not say that a key is held. Its first repeat is slow enough to pass for an answer, and is
# undone when the quick ones that follow give it away.
FIRST_REPEAT_SECONDS, REPEAT_SECONDS = 0.8, 0.1
LONGEST_PAUSE = 30.0
NAMES = {"c-m": "enter", "c-j": "enter", "c-h": "backspace", " ": "space", "<bracketed-paste>": "paste"}


class Terminal:
    def __init__(
        self, session: Session, model_status: Callable[[], View], clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.session, self.model_status, self.clock = session, model_status, clock
        self.held = False
        self.panel: Panel | None = None
        self.message = ""
        self.seconds, self._touched = 0.0, clock()
        self._last_sent = ("", -DOUBLE_PRESS_SECONDS)
        self._maybe_repeat = False
        self._advance()

    def press(self, key: str, text: str = "") -> None:
        """`key` is as prompt_toolkit names it, and `text` is what it would type."""
        now, key, revision = self.clock(), NAMES.get(key, key), self.state["revision"]
        self.seconds += min(now - self._touched, LONGEST_PAUSE) if self.draft or self.panel else 0
        self._touched, self.message = now, ""
        gap = now - self._last_sent[1] if key == self._last_sent[0] else math.inf
        try:
            if gap < DOUBLE_PRESS_SECONDS:
                if self._maybe_repeat and gap < REPEAT_SECONDS:
                    self._undo_last()
                self._last_sent, self._maybe_repeat = (key, now), False
                return
            if panel := self.panel:
                self._in_panel(panel, key, text)
            elif command := self._commands().get(_plain(key)):
                command()
        except (XlalError, OSError) as error:
            self.message = f"Not saved. {error} Press the key again to try once more."
            return
        answered = self.state["last"] and self.state["last"]["number"] > revision
        self._maybe_repeat = bool(answered) and gap < FIRST_REPEAT_SECONDS
        guarded = self.state["revision"] != revision or (panel and not self.panel)
        self._last_sent = key if guarded else "", now

    def screen(self) -> tuple[Fragments, Fragments, Fragments]:
        """The top, the part that scrolls, and the bottom."""
        if self.draft is None:
            self._advance()
            self._touched = self._touched if self.panel else self.clock()
        model = self.model_status()
        top = drawing.heading(self.state, self.held, self.message or self.state["problem"] or model["error"])
        if self.panel:
            return top, drawing.panel(self.panel), [("", self.panel.keys)]
        if self.draft is None:
            return top, drawing.waiting(self.state, model["doing"]), drawing.keys(self.state, None)
        return (
            top,
            drawing.question(self.draft, self.context, self.note),
            drawing.keys(self.state, self.draft),
        )

    def _commands(self) -> dict[str, Callable[[], object]]:
        commands: dict[str, Callable[[], object]] = {
            **dict.fromkeys(("z", "backspace"), self._undo),
            "a": self._occurrences,
            "f": self._search,
            "r": self._history,
            "g": lambda: self._show(Panel("Guidelines", drawing.guidelines(self.state))),
            "v": self._progress,
            "t": self._switch,
        }
        if (draft := self.draft) is None:
            return commands

        def label(name: str) -> None:
            if draft.label(name):
                self._submit(draft)

        def accept() -> None:
            if draft.accept():
                self._submit(draft)

        def unsure() -> None:
            draft.unsure()
            self._submit(draft)

        return {
            **commands,
            **{each["key"]: partial(label, each["name"]) for each in self.state["types"]},
            **dict.fromkeys(("enter", "space"), accept),
            "0": partial(label, OUTSIDE),
            "n": partial(label, UNTYPED),
            "u": unsure,
            "b": partial(self._submit, draft, bad_text=True),
            "x": draft.clear,
            "left": partial(draft.move_edge, "left", 1),
            "right": partial(draft.move_edge, "right", 1),
            "s-left": partial(draft.move_edge, "right", -1),
            "s-right": partial(draft.move_edge, "left", -1),
            "up": partial(draft.step, -1),
            "down": partial(draft.step, 1),
            "w": partial(self._widen, draft),
            "k": lambda: self._show(Panel("Note", typed=self.note, enter=self._keep_note)),
            "escape": partial(self._leave, draft),
        }

    def _in_panel(self, panel: Panel, key: str, text: str) -> None:
        if key == "escape":
            self.panel = None
        elif key in ("up", "down"):
            panel.at = max(min(panel.at + (1 if key == "down" else -1), len(panel.rows) - 1), 0)
        elif key == "enter":
            (panel.enter or (lambda _: self._show(None)))(panel)
        elif panel.typed is not None:
            addition = text if key in ("space", "paste") or len(key) == 1 else ""
            panel.typed = (
                panel.typed[:-1] if key == "backspace" else panel.typed + " ".join(addition.splitlines())
            )
            if panel.changed:
                panel.changed(panel)
        elif key == "space" and panel.rows and panel.toggle:
            panel.toggle(panel)

    def _show(self, panel: Panel | None) -> None:
        self.panel = panel

    def _ask(self, question: View | None) -> None:
        self.draft = Draft(question) if question else None
        self.note: str = question["note"] if question else ""
        self.context: View | None = None
        self._reach = 0

    def _advance(self) -> None:
        self.state = self.session.state(held=self.held)
        self._ask(self.state["question"])

    def _switch(self) -> None:
        self.held = not self.held
        self._advance()

    def _submit(self, draft: Draft, *, bad_text: bool = False) -> None:
        said: dict[str, Any] = {
            "bad_text": bad_text,
            "note": self.note,
            "replaces": draft.question["replaces"],
        }
        self.session.answer(None, _place(draft.question), draft.tags, seconds=self.seconds, **said)
        self.seconds = 0
        self._advance()

    def _undo(self) -> None:
        if self.draft and self.draft.past:
            self.draft.back()
        else:
            self._undo_last()

    def _undo_last(self) -> None:
        if last := self.state["last"]:
            self.session.undo(None, last["number"])
            self._advance()
            if last["kind"] != "spread":
                self._open(last["question"])

    def _open(self, place: View) -> None:
        self.panel = None
        self._ask(self.session.view(_place(place)))

    def _widen(self, draft: Draft) -> None:
        self._reach = min(2 * self._reach or 2, 50)
        self.context = views.context_view(self.session.project, draft.question["sentence"], self._reach)

    def _leave(self, draft: Draft) -> None:
        """Close the context; or else a question with no work in it."""
        if self.context:
            self.context, self._reach = None, 0
        elif not (draft.past or self.note):
            self._advance()

    def _keep_note(self, panel: Panel) -> None:
        self.note, self.panel = panel.typed or "", None

    def _progress(self) -> None:
        rows = status.as_rows(status.status(self.session.project))
        self._show(Panel("Progress", [Row([("bold", f"{name:<11}"), ("", text)]) for name, text in rows]))

    def _search(self) -> None:
        def look(panel: Panel) -> None:
            found = self.session.search(panel.typed or "")["results"]
            panel.rows, panel.at = [Row(drawing.result(each), each) for each in found], 0

        def choose(panel: Panel) -> None:
            if panel.rows:
                self._open(panel.rows[panel.at].value)

        keys = "Type to search · ↑↓ choose · Enter label it · Esc close"
        self._show(Panel("Search", keys=keys, typed="", changed=look, enter=choose))

    def _history(self, at: int = 0, before: int | None = None) -> None:
        past = self.session.past(before)
        rows = [Row(drawing.entry(each), each) for each in past["entries"]]
        rows += [Row([("", "Earlier answers…")])] * past["more"]

        def choose(panel: Panel) -> None:
            if rows and rows[panel.at].value:
                self._open(rows[panel.at].value["question"])
            elif rows:
                self._history(0, past["entries"][-1]["number"])

        def toggle(panel: Panel) -> None:
            if (entry := rows[panel.at].value) and entry["state"] != "corrected":
                self.session.undo(None, entry["number"], restore=entry["state"] == "undone")
                self.state = self.session.state(held=self.held)
                self._history(panel.at, before)

        keys = "↑↓ choose · Enter correct it · Space undo or restore it · Esc close"
        self._show(Panel("History", rows, keys, at, enter=choose, toggle=toggle))

    def _occurrences(self) -> None:
        if not ((last := self.state["last"]) and last["spreadable"]):
            return
        found = self.session.occurrences(last["number"])
        rows = [Row(drawing.result(each), each, not each["doubtful"]) for each in found["occurrences"]]

        def apply(_: Panel) -> None:
            if places := [(row.value["sentence"], row.value["start"]) for row in rows if row.ticked]:
                self.session.spread(None, last["number"], places, seconds=self.seconds)
                self.seconds = 0
                self._advance()
            self.panel = None

        def toggle(panel: Panel) -> None:
            rows[panel.at].ticked = not rows[panel.at].ticked

        title = f"Other occurrences of {found['text']}: {len(rows)}"
        keys = (
            f"↑↓ choose · Space tick · Enter label the ticked as {drawing.named(found['label'])} · Esc close"
        )
        self._show(Panel(title, rows, keys, enter=apply, toggle=toggle))


def run(session: Session, model_status: Callable[[], View]) -> None:
    """Until Q or Ctrl+C."""
    terminal, bindings = Terminal(session, model_status), KeyBindings()
    parts: list[Fragments] = []

    @bindings.add(Keys.Any)
    @bindings.add(Keys.BracketedPaste)
    def pressed(event: KeyPressEvent) -> None:
        key = str(getattr(key := event.key_sequence[0].key, "value", key))
        if key in ("c-c", "c-d") or (_plain(key) == "q" and not terminal.panel):
            event.app.exit()
        else:
            terminal.press(key, event.data)

    def draw(app: Application[None]) -> None:
        parts[:] = (drawing.wrapped(part, app.output.get_size().columns) for part in terminal.screen())

    windows = [
        Window(
            FormattedTextControl(partial(parts.__getitem__, part)),
            wrap_lines=True,
            dont_extend_height=part != 1,
            always_hide_cursor=True,
        )
        for part in range(3)
    ]
    app: Application[None] = Application(
        Layout(HSplit(windows, padding=1)),
        key_bindings=bindings,
        full_screen=True,
        refresh_interval=0.5,
        before_render=draw,
    )
    app.ttimeoutlen = 0.1
    with suppress(EOFError, KeyboardInterrupt):
        app.run()


def _plain(key: str) -> str:
    """Any script's digits count, and Ctrl with a letter, which terminals send by the key's place."""
    if len(key) == 1:
        return str(unicodedata.digit(key, key.lower()))
    return key[2:] if re.fullmatch("c-[a-z]", key) and key != "c-i" else key


def _place(view: View) -> Question:
    return Question(view["sentence"], view["start"], view["stop"])
