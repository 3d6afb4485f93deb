"""A session in the terminal: what is on the screen. Marks say all that styles do."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from prompt_toolkit.formatted_text import StyleAndTextTuples, fragment_list_to_text
from prompt_toolkit.utils import get_cwidth

from xlal.annotation.draft import Draft
from xlal.project.views import View
from xlal.text.tags import OUTSIDE, UNTYPED, spans_in

Fragments = StyleAndTextTuples

NEARBY_WORDS = 40
IN_VIEW = ("[SetCursorPosition]", "")


@dataclass
class Row:
    text: Fragments
    value: Any = None
    ticked: bool | None = None


@dataclass
class Panel:
    """A list over the question. With `typed` it takes text, and calls `changed` at each key."""

    title: str
    rows: list[Row] = field(default_factory=list)
    keys: str = "↑↓ scroll · Enter close"
    at: int = 0
    typed: str | None = None
    enter: "Callable[[Panel], None] | None" = None
    toggle: "Callable[[Panel], None] | None" = None
    changed: "Callable[[Panel], None] | None" = None


def named(label: str) -> str:
    return {OUTSIDE: "not a name", UNTYPED: "name, type unknown"}.get(label, label)


def heading(state: View, held: bool, alert: str | None) -> Fragments:
    count = f"held-out sentences: {state['answers']:,}" if held else f"answers: {state['answers']:,}"
    text: Fragments = [("bold", state["name"]), ("", f" · {count}")]
    text += [("", f" · saved: {_summary(state['last'])}")] if state["last"] else []
    return text + ([("ansired bold", f"\n! {alert}")] if alert else [])


def waiting(state: View, doing: str | None) -> Fragments:
    return [
        ("", "There is nothing left to label here." if state["finished"] else f"{doing or 'Getting ready'}…")
    ]


def question(draft: Draft, context: View | None, note: str) -> Fragments:
    asked, words, gaps = draft.question, draft.question["words"], draft.question["gaps"]
    prompt = f"Is »{' '.join(words[slice(*draft.asked)])}« a name, or part of one?"
    if draft.several:
        where = "this sentence" if draft.whole else "the »marked words«"
        checking = f"Are the names in {where} right? Correct them, then accept."
        prompt = checking if asked["guess"] else f"Label every name in {where}, then finish."
    prompt += f" Looking for examples of {asked['seeking']}." * bool(asked["seeking"])
    text: Fragments = [("bold", "Answered before. " * bool(asked["replaces"]) + prompt + "\n\n")]
    text += [("italic", f"{line}\n") for line in (context["before"] if context else ())]
    known = [None if own or draft.whole else tag for own, tag in zip(draft.tags, asked["known"], strict=True)]
    endings = {word: "/no" for word, tag in enumerate(draft.tags) if tag == OUTSIDE and not draft.several}
    openings = set()
    for tags, mark in ((known, ""), (draft.tags, ""), (draft.suggested if draft.several else (), "?")):
        for span in spans_in(tags):
            openings.add(span.start)
            endings[span.stop - 1] = f"/{span.type}{mark}}}"
    # Finishing speaks of every asked word, so all are shown.
    start, stop = (
        (min(draft.start, draft.asked[0]), max(draft.stop, draft.asked[1]))
        if draft.several
        else (draft.start, draft.stop)
    )
    first, last = max(start - NEARBY_WORDS, 0), stop + NEARBY_WORDS
    text.append(("", "… " * (first > 0)))
    for place, (word, gap) in list(enumerate(zip(words, gaps, strict=True)))[first:last]:
        style = "reverse" if draft.start <= place < draft.stop else ""
        pointed = not draft.whole and draft.asked[0] <= place < draft.asked[1]
        text += [IN_VIEW, (style, "[")] * (place == draft.start) + [(style, "{")] * (place in openings)
        marked = "»" * (place == draft.asked[0]) + word + "«" * (place == draft.asked[1] - 1)
        text.append((f"{style} bold", marked) if pointed else (style, word))
        text += [(style, endings.get(place, "")), (style, "]" * (place == draft.stop - 1))]
        text.append((style if place < draft.stop - 1 else "", " " * bool(gap)))
    text.append(("", "…" * (last < len(words))))
    text += [("italic", f"\n{line}") for line in ([*context["after"], asked["place"]] if context else ())]
    return text + ([("", f"\n\nNote: {note}")] if note else [])


def keys(state: View, draft: Draft | None) -> Fragments:
    lines = []
    if draft:
        enter = {
            "finish": "accept as shown"
            if draft.question["guess"]
            else "finish: the other words are not names",
            "keep": "save as shown",
            "return": "back to the question",
            "guess": f"accept the guess: {named(str(draft.guess))}",
        }
        lines = [
            {"Enter": enter[draft.accepting]} if draft.accepting else {},
            {each["key"].upper(): each["name"] for each in state["types"]},
            {"0": "not a name", "N": "name, type unsure", "U": "unsure", "B": "bad text"},
            {
                "←→": "widen",
                "Shift ←→": "narrow",
                "↑↓": "other words",
                "X": "clear",
                "W": "context",
                "K": "note",
            },
        ]
    lines += [
        {"Z": "undo", "A": "other occurrences", "F": "search", "R": "history"},
        {"G": "guidelines", "V": "progress", "T": "held-out or questions", "Q": "quit"},
    ]
    text: Fragments = []
    for line in lines:
        for key, meaning in line.items():
            text += [("bold", key), ("", f" {meaning}   ")]
        text.append(("", "\n"))
    return text[:-1]


def panel(shown: Panel) -> Fragments:
    text: Fragments = [
        ("bold", shown.title),
        ("", "\n\n" if shown.typed is None else f": {shown.typed}▏\n\n"),
    ]
    for place, row in enumerate(shown.rows):
        tick = "" if row.ticked is None else "[x] " if row.ticked else "[ ] "
        text += [IN_VIEW, ("bold", "> ")] if place == shown.at else [("", "  ")]
        text += [("", tick), *row.text, ("", "\n")]
    return text + [("", "Nothing was found.")] * bool(shown.changed and shown.typed and not shown.rows)


def wrapped(text: Fragments, width: int) -> Fragments:
    """With lines broken between words. prompt_toolkit would break them anywhere."""
    chunks: list[Fragments] = [[]]
    for style, content, *_ in text:
        for piece in re.split(r"(?<=[ \n])", content):
            chunks[-1].append((style, piece))
            chunks += [[]] * piece.endswith((" ", "\n"))
    lines: Fragments = []
    column = 0
    for chunk in chunks:
        content = fragment_list_to_text(chunk)
        if column and column + get_cwidth(content) >= width:
            lines.append(("", "\n"))
            column = 0
        lines += chunk
        column = 0 if content.endswith("\n") else column + get_cwidth(content)
    return lines


def result(found: View) -> Fragments:
    remark = "may be part of a longer name" if found.get("doubtful") else named(found.get("label") or "")
    marked: Fragments = [("", found["before"]), ("bold", f"»{found['text']}«"), ("", found["after"])]
    return [*marked, ("italic", f"  ({remark})" * bool(remark))]


def entry(past: View) -> Fragments:
    facts = [_summary(past), past["state"] * (past["state"] != "live"), past["who"], past["note"]]
    return [*result(past["excerpt"]), ("italic", "\n      " + " · ".join(filter(None, facts)))]


def guidelines(state: View) -> list[Row]:
    rows = [
        Row(
            [
                ("bold", each["name"]),
                ("", f"  {each['definition']}  "),
                ("italic", " · ".join(each["examples"])),
            ]
        )
        for each in state["types"]
    ]
    return rows + [Row([("", line)]) for line in ["", *state["guidelines"].splitlines()]]


def _summary(past: View) -> str:
    said = [f"{each['text']} → {named(each['label'])}" for each in past["said"]]
    said += [past["verdict"]] * (past["verdict"] in ("unsure", "bad text"))
    return ("; ".join(said) or "no names") + f" (other occurrences: {past['count']})" * (
        past["kind"] == "spread"
    )
