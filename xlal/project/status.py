"""A project's progress, as data and as text. It needs no model: scores are those last left in the cache."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple
from functools import lru_cache
from typing import Any

from xlal.project.advice import advice
from xlal.project.cached import Estimate, Scores
from xlal.project.folder import MODEL, Project
from xlal.project.history import History, Kind
from xlal.project.trained import Trained, changes_since

VERDICTS = ("name", "not a name", "untyped name", "unsure", "bad text")
SOURCES = {
    "adapted": "Adapted to this text",
    "waiting": "Not adapted to this text yet. A session or xlal train does that, in some minutes",
    "shared": "Used as it was given",
}


def status(project: Project) -> dict[str, Any]:
    """docs/projects.md describes the fields."""
    project.sync()
    scores, trained, history = Scores.read(project), Trained.read(project), project.history
    # Two tabs may answer one question. It counts once, and a skip takes nothing from the other's label.
    given = sorted(history.live(Kind.ANSWER), key=lambda action: (action.verdict != "unsure", action.number))
    answers = {action.labels[0].question: action for action in given}
    verdicts = Counter(action.verdict for action in answers.values())
    words, names = _labelled(history, history.through)
    text, missing = project.store.settings["text"], [name for name in history.names if not names[name]]
    minutes, held_out_minutes = (history.minutes(held_out=held_out) for held_out in (False, True))
    return {
        "name": project.name,
        "language": project.conventions.language,
        "text": text,
        "types": list(history.names),
        "source": _source(project),
        "answers": len(answers),
        "verdicts": {verdict: verdicts[verdict] for verdict in VERDICTS},
        "words": words[Kind.ANSWER],
        "imported_words": words[Kind.IMPORT],
        "propagated_words": words[Kind.SPREAD],
        "names": {name: names[name] for name in history.names},
        "held_out_answers": len({each.labels[0].question for each in history.live(held_out=True)}),
        "minutes": minutes,
        "held_out_minutes": held_out_minutes,
        "answers_per_minute": len(answers) / minutes if minutes else None,
        "annotators": dict(
            Counter(
                who for who, _ in sorted({(each.who, astuple(each.labels[0].question)) for each in given})
            )
        ),
        "scores": scores
        and scores.model_dump(exclude={"through", "chances"}) | {"behind": history.through - scores.through},
        "advice": advice(scores, words[Kind.ANSWER], missing, complete=words.total() == text["words"]),
        "model": trained
        and trained.model_dump(include={"f1", "sentences"})
        | {"folder": str(project.folder / MODEL), "behind": changes_since(project, trained.through)},
    }


def _source(project: Project) -> dict[str, Any]:
    state = "adapted" if project.adapted.exists() else "waiting" if project.awaits_adapting else "shared"
    failed = state == "waiting" and project.adapting_note.is_file()
    return {"state": state, "problem": project.adapting_note.read_text("utf-8") if failed else None}


@lru_cache(1)  # The page asks every second, and imports can be large.
def _labelled(history: History, through: int) -> tuple[Counter[Kind], Counter[str]]:
    """Words by where their label came from, and names by type."""
    words, names = Counter[Kind](), Counter[str]()
    for id in {label.question.sentence for action in history.live() for label in action.labels}:
        for action, label, claim in history.claims(id):
            words[action.kind] += claim.stop - claim.start
            names[str(label.tags[claim.start])[2:]] += action.kind != Kind.SPREAD
    return words, names


def as_rows(status: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """For a person: a heading and a line of text, for the page, the terminal and `xlal status` alike."""

    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{name} {count:,}" for name, count in counts.items())

    text, scores, model = status["text"], status["scores"], status["model"]
    held_out = scores and scores["held_out"]
    yield "Text", f"{text['words']:,} words in {text['sentences']:,} sentences"
    problem = status["source"]["problem"]
    yield "Source", f"Not adapted to this text. {problem}" if problem else SOURCES[status["source"]["state"]]
    yield "Answers", f"{status['answers']:,} ({listed(status['verdicts'])})"
    others = {"imported": status["imported_words"], "propagated": status["propagated_words"]}
    more = "".join(f", {count:,} {kind}" for kind, count in others.items() if count)
    yield "Words", f"{status['words']:,} labelled{more}"
    yield "Names", listed(status["names"])
    if pace := status["answers_per_minute"]:
        yield "Pace", f"{pace:,.1f} answers a minute, over {status['minutes']:,.1f} active minutes"
    yield "Held out", f"{status['held_out_answers']:,} of {text['held_out_sentences']:,} sentences answered"
    if held_out:
        f1, zero_shot, gain = (Estimate(**held_out[name]) for name in ("f1", "zero_shot", "gain"))
        left_out = ", ".join(name for name in status["types"] if name not in held_out["types"])
        yield "F1", f"{f1} on {held_out['names']:,} names" + f"; {left_out} not scored yet" * bool(left_out)
        yield "Zero-shot", f"{zero_shot}; the answers add {gain:+}"
        if held_out["gain_per_hour"] is not None:
            yield "Gain", f"{held_out['gain_per_hour']:+.1f} F1 an hour, over the second half of the answers"
    if scores and scores["stability"] is not None:
        yield "Stability", f"{scores['stability']:.0f}% agreement with the model at half way"
    if model:
        f1_then = (
            f"; F1 {Estimate(**model['f1'])} on {model['sentences']:,} held-out sentences"
            if model["f1"]
            else ""
        )
        yield (
            "Trained",
            model["folder"] + f1_then + f"; changes since: {model['behind']:,}" * bool(model["behind"]),
        )
    yield "Advice", f"{status['advice']['verdict'].capitalize()}. {status['advice']['reason']}"
