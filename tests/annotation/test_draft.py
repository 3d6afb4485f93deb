"""The page's draft and the terminal's must agree, on these cases and on random keys."""

import random

import pytest

from xlal.annotation.draft import Draft

PLAY = """async (plays) => {
  const { Draft } = await import("./draft.js");
  return plays.map(([question, moves]) => {
    const draft = new Draft(question);
    return moves.map(([name, ...values]) => {
      const done = draft[name.replace("_e", "E")](...values);
      return [Boolean(done), draft.start, draft.stop, [...draft.tags], draft.accepting];
    });
  });
}"""
LEFT, RIGHT, NARROW = ("move_edge", "left", 1), ("move_edge", "right", 1), ("move_edge", "left", -1)
UP, DOWN, ACCEPT = ("step", -1), ("step", 1), ("accept",)
PER, LOC, OUT = (("label", label) for label in ("PER", "LOC", "O"))


def spelt(text):
    return [None if tag == "_" else tag for tag in text.split()]


def question(guess="_ B-PER I-PER _ _", tags="_ _ _ _ _", known="_ _ _ _ _", **more):
    layers = {"guess": guess and spelt(guess), "tags": spelt(tags), "known": spelt(known)}
    return {"start": 2, "stop": 3, "whole": False, "rtl": False, "several": "stop" in more} | layers | more


WHOLE = question(None, start=0, stop=5, whole=True)
STRETCH = question("B-PER I-PER O B-LOC _", start=1, stop=4)
CASES = [
    (question(), [ACCEPT], "_ B-PER I-PER _ _"),
    (question(), [LOC], "_ B-LOC I-LOC _ _"),
    (question(), [OUT], "_ _ O _ _"),
    (question(), [RIGHT, NARROW, ACCEPT], "_ _ B-PER I-PER _"),
    (question(), [LEFT, LEFT, OUT], "O O O _ _"),
    (question(rtl=True), [LEFT, PER], "_ B-PER I-PER I-PER _"),
    (question(), [DOWN, PER, PER], "_ B-PER I-PER B-PER _"),
    (question(), [UP, OUT, ("label", "?")], "O B-? I-? _ _"),
    (question("_ _ O _ _"), [ACCEPT], "_ _ O _ _"),
    (question("_ _ O _ _"), [RIGHT, ACCEPT, LOC], "_ _ B-LOC I-LOC _"),
    (question(tags="O B-LOC I-LOC I-LOC _"), [OUT], "O _ O _ _"),
    (question(tags="O _ B-LOC _ _"), [DOWN, PER, ACCEPT], "O _ B-LOC B-PER _"),
    (WHOLE, [DOWN, RIGHT, PER, LOC, ACCEPT], "O B-PER I-PER B-LOC O"),
    (WHOLE, [PER, LOC, ("back",), ACCEPT], "B-PER O O O O"),
    (WHOLE, [PER, UP, ("clear",), ACCEPT], "O O O O O"),
    (STRETCH, [ACCEPT], "B-PER I-PER O B-LOC _"),
    (STRETCH, [LOC, PER, ACCEPT], "B-LOC I-LOC O B-PER _"),
    (STRETCH, [OUT, RIGHT, LOC, ACCEPT], "O O O B-LOC I-LOC"),
    (STRETCH, [NARROW, PER, ACCEPT], "_ B-PER O B-LOC _"),
    (STRETCH, [DOWN, UP, LOC, ("back",), ACCEPT], "B-PER I-PER O B-LOC _"),
    (STRETCH | {"known": spelt("_ _ _ B-ORG _")}, [ACCEPT], "B-PER I-PER O _ _"),
    (question("_ O O O _", start=1, stop=4), [DOWN, PER, ACCEPT], "_ O B-PER O _"),
    (question(None, start=1, stop=4), [PER, ACCEPT], "_ B-PER I-PER I-PER _"),
    (question(several=True), [LOC, ACCEPT], "_ B-LOC I-LOC _ _"),
    (question(several=True), [OUT, ACCEPT], "_ O O _ _"),
    (question(None, "_ B-LOC I-LOC O _", start=1, stop=4), [PER, ACCEPT], "_ B-PER I-PER O _"),
    (question("O B-PER I-PER O O", start=0, stop=5, whole=True), [LOC, ACCEPT], "O B-LOC I-LOC O O"),
]


def play(asked, moves):
    draft = Draft(asked)
    return [
        [bool(getattr(draft, name)(*values)), draft.start, draft.stop, list(draft.tags), draft.accepting]
        for name, *values in moves
    ]


@pytest.mark.parametrize(("asked", "moves", "expected"), CASES)
def test_the_last_key_alone_answers(asked, moves, expected):
    steps = play(asked, moves)
    assert [step[0] for step in steps] == [*[False] * (len(moves) - 1), True]
    assert steps[-1][3] == spelt(expected)


def test_the_page_agrees(planned, serve, visit):
    rng = random.Random(0)
    keys = [
        LEFT,
        RIGHT,
        NARROW,
        ("move_edge", "right", -1),
        UP,
        DOWN,
        ACCEPT,
        PER,
        LOC,
        OUT,
        ("clear",),
        ("back",),
        ("unsure",),
    ]
    plays = [(asked, moves) for asked, moves, _ in CASES]
    plays += [
        (asked | {"known": spelt("_ _ B-LOC I-LOC O")}, rng.choices(keys, k=12)) for asked, _ in plays * 5
    ]
    plays += [(asked, rng.choices(keys, k=12)) for asked, _, _ in CASES * 10]
    assert visit(serve(planned())).evaluate(PLAY, plays) == [play(*each) for each in plays]
