"""A packet as one HTML file: the live page's own modules, with offline.js in the place of request.js."""

import json
import re
from base64 import b64encode
from pathlib import Path

from xlal.annotation import PAGE
from xlal.errors import XlalError
from xlal.packets.packet import FORMAT, Item, Packet
from xlal.project import views
from xlal.project.cached import Proposal
from xlal.project.folder import Project
from xlal.project.history import History

MOST_BYTES = 2_000_000
# Sentences of context on each side: the most that fit.
REACHES = (2, 1, 0)
POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"
NOT_RUNNING = (
    "If no question appears here, this file is in a preview or an old browser. "
    "Open it with Chrome or Firefox, or ask for the packet as a spreadsheet."
)


def write(project: Project, packet: Packet, path: Path) -> None:
    about = {
        "format": FORMAT,
        "project": project.store.settings["id"],
        "id": packet.id,
        "name": project.name,
        "who": packet.who,
        "language": project.conventions.language,
        "types": [each.record() for each in project.history.types],
        "guidelines": project.guidelines(),
    }
    for reach in REACHES:
        content = _html(
            about | {"questions": [_view(project, item, reach) for item in packet.items]}
        ).encode()
        if len(content) < MOST_BYTES:
            path.write_bytes(content)
            return
    raise XlalError(
        f"The packet would be {len(content) / 10**6:.1f} MB, and the limit is {MOST_BYTES // 10**6}. "
        "Ask for fewer words, minutes or held-out sentences, or shorten the guidelines."
    )


def _view(project: Project, item: Item, reach: int) -> views.View:
    """With no one's answers, and no name of a file on the organiser's machine."""
    question = item.question
    proposal = (
        None if item.held_out else Proposal(question=question, guess_start=item.start, guess=item.guess)
    )
    view = views.question_view(project, question, proposal, timed=True, history=History())
    return {name: view[name] for name in view if name not in ("place", "known", "tags")} | {
        "excerpt": views.excerpt(project, question),
        "context": views.context_view(project, question.sentence, reach),
    }


def _html(packet: views.View) -> str:
    modules = {path.name: _address(path) for path in sorted(PAGE.glob("*.js"))}
    modules["request.js"] = modules["offline.js"]
    scripts = (
        f'<script type="application/json" id="packet">{_json(packet)}</script>\n'
        f'<script type="importmap">{_json({"imports": modules})}</script>\n'
        '<script type="module">import "sending.js"; import "main.js";</script>'
    )
    style = (
        f'<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
        f"<style>{(PAGE / 'style.css').read_text('utf-8')}</style>"
    )
    html = (PAGE / "index.html").read_text("utf-8").replace("Opening the project…", NOT_RUNNING)
    html = html.replace('<link rel="stylesheet" href="style.css">', style)
    return html.replace('<script type="module" src="main.js"></script>', scripts)


def _address(module: Path) -> str:
    """Nothing can be relative to a data: address, so its imports become names for the import map."""
    code = re.sub(r'^(import .* from ")\./', r"\1", module.read_text("utf-8"), flags=re.MULTILINE)
    return f"data:text/javascript;charset=utf-8;base64,{b64encode(code.encode()).decode()}"


def _json(value: object) -> str:
    """With no `<`, so that no text can end its script."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
