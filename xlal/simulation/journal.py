"""A run's folder: what it has been told so far, so that it can go on after an interruption."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from xlal.errors import XlalError
from xlal.learning.answers import Answer
from xlal.learning.loop import Loop
from xlal.query.beliefs import Question
from xlal.storage import atomic, read_versioned, write_json, write_text
from xlal.text.layout import Floats

FORMAT = 1
METHOD = 3  # Raise it when runs would come out differently, so that old and new are never mixed.
SETTINGS = "settings.json"
PROGRESS = "progress.safetensors"
RESULT = "run.json"


@dataclass
class Progress:
    """The loop's state before a refit, and the curve up to it."""

    answers: list[Answer] = field(default_factory=list)
    guesses: Floats | None = None
    curve: list[dict[str, Any]] = field(default_factory=list)
    passed: int = 0


def claim(runs: dict[Path, dict[str, Any]], data: dict[str, Any]) -> None:
    """Start a recipe's runs with these settings, unless others have begun there, or on other `data`."""
    wanted = {"format": FORMAT, "xlal's method": METHOD, **data}
    for begun in sorted(next(iter(runs)).parents[1].glob(f"*/*/{PROGRESS}")):
        found = read_versioned(begun.with_name(SETTINGS), FORMAT)
        shared = wanted | runs.get(begun.parent, {})
        if changed := [key for key in shared if found.get(key) != shared[key]]:
            raise XlalError(
                f"{begun.parent} holds a run that differs from this one in: {', '.join(changed)}. "
                "Choose another --out, or delete that folder."
            )
    for folder, settings in runs.items():
        write_json(folder / SETTINGS, wanted | settings)


def save(folder: Path, loop: Loop, curve: list[dict[str, Any]]) -> None:
    state = {
        "answers": [asdict(answer) for answer in loop.answers],
        "curve": curve,
        "passed": int(loop.passed),
    }
    with atomic(folder / PROGRESS) as draft:
        save_file({"guesses": loop.guesses}, draft, {"state": json.dumps(state)})
    lines = (json.dumps(_described(answer, loop), ensure_ascii=False) + "\n" for answer in loop.answers)
    write_text(folder / "answers.jsonl", "".join(lines))


def restore(folder: Path) -> Progress:
    if not (folder / PROGRESS).exists():
        return Progress()
    try:
        with safe_open(folder / PROGRESS, "numpy") as stored:
            state, guesses = json.loads(stored.metadata()["state"]), stored.get_tensor("guesses")
    except SafetensorError as error:
        raise XlalError(f"{folder / PROGRESS} is damaged. Delete it, and the run starts again.") from error
    answers = [
        Answer(Question(**answer["question"]), answer["start"], tuple(answer["tags"]), answer["confirmed"])
        for answer in state["answers"]
    ]
    return Progress(answers, guesses, state["curve"], state.get("passed", 0))


def finish(folder: Path, result: dict[str, Any]) -> None:
    write_json(folder / RESULT, {"format": FORMAT, "run": result})


def result(folder: Path) -> dict[str, Any] | None:
    return read_versioned(folder / RESULT, FORMAT)["run"] if (folder / RESULT).exists() else None


def is_finished(folder: Path, consolidate: bool) -> bool:
    """Whether the run has its result, and still has the tagger that was asked for, or a consolidated one."""
    earlier = result(folder)
    if earlier is None or earlier["consolidated"]:
        return earlier is not None and (folder / "model").exists()
    has_head = earlier["learner"] == "head" and earlier["final"]["words"] > 0
    return not consolidate and (not has_head or (folder / "head").exists())


def finished_runs(out: Path) -> list[Path]:
    return sorted(path.parent for path in out.glob(f"*/*/seed-*/{RESULT}"))


def delivered(folder: Path) -> Path | None:
    """The tagger of a run's folder, or of a simulation's only run. `None` for any other folder."""
    first, *others = finished_runs(folder) or [folder]
    if others:
        raise XlalError(f"{folder} holds {1 + len(others)} runs. Name the folder of one, such as {first}.")
    run = result(first)
    return first / ("model" if run["consolidated"] else "head") if run else None


def _described(answer: Answer, loop: Loop) -> dict[str, Any]:
    """One of `answers.jsonl`'s lines, which read back as partly labelled sentences."""
    sentence, stretch = loop.pool.sentences[answer.question.sentence], answer.stretch
    return {
        "tokens": sentence.words,
        "tags": [*[None] * stretch.start, *answer.tags, *[None] * (len(sentence) - stretch.stop)],
        "question": asdict(answer.question),
        "guess": loop.guess(answer.question),
    }
