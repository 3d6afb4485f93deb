"""A run's folder: what it has been told so far, so that it can go on after an interruption."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file

from xlal.errors import XlalError
from xlal.evaluation.results import Run
from xlal.learning.answers import Answer
from xlal.learning.loop import Loop
from xlal.query.beliefs import Question
from xlal.storage import atomic, read_versioned, write_json, write_text
from xlal.text.layout import Floats

FORMAT = 1
METHOD = 5  # Raise it when runs would come out differently, so that old and new are never mixed.
SETTINGS = "settings.json"
PROGRESS = "progress.safetensors"
RESULT = "run.json"
_RUN = TypeAdapter(Run)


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
        found = read_versioned(begun.with_name(SETTINGS), FORMAT, mend=_again(begun.parent))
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
    text = json.dumps(state)
    with atomic(folder / PROGRESS) as draft:
        save_file({"guesses": loop.guesses}, draft, {"state": text, "sha256": _checksum(text, loop.guesses)})
    lines = (json.dumps(_described(answer, loop), ensure_ascii=False) + "\n" for answer in loop.answers)
    write_text(folder / "answers.jsonl", "".join(lines))


def restore(folder: Path) -> Progress:
    if not (folder / PROGRESS).exists():
        return Progress()
    damaged = f"{folder / PROGRESS} is damaged. {_again(folder)}"
    try:
        with safe_open(folder / PROGRESS, "numpy") as stored:
            noted, guesses = stored.metadata() or {}, stored.get_tensor("guesses")
        state, checksum = json.loads(noted["state"]), _checksum(noted["state"], guesses)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise XlalError(damaged) from error
    if noted.get("sha256", checksum) != checksum:  # Older runs have none.
        raise XlalError(damaged)
    answers = [
        Answer(Question(**answer["question"]), answer["start"], tuple(answer["tags"]), answer["confirmed"])
        for answer in state["answers"]
    ]
    return Progress(answers, guesses, state["curve"], state.get("passed", 0))


def finish(folder: Path, result: dict[str, Any]) -> None:
    write_json(folder / RESULT, {"format": FORMAT, "run": result})


def result(folder: Path) -> dict[str, Any] | None:
    def checked(content: Any) -> Any:
        _RUN.validate_python(content["run"])
        return content["run"]

    path, mend = folder / RESULT, "Delete it, and run the simulation again, which keeps its answers."
    return read_versioned(path, FORMAT, checked, mend) if path.exists() else None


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


def _again(folder: Path) -> str:
    return f"Delete {folder}, and that run starts again."


def _checksum(state: str, guesses: Floats) -> str:
    return hashlib.sha256(state.encode() + guesses.tobytes()).hexdigest()


def _described(answer: Answer, loop: Loop) -> dict[str, Any]:
    """One of `answers.jsonl`'s lines, which read back as partly labelled sentences."""
    sentence, stretch = loop.pool.sentences[answer.question.sentence], answer.stretch
    return {
        "tokens": sentence.words,
        "tags": [*[None] * stretch.start, *answer.tags, *[None] * (len(sentence) - stretch.stop)],
        "question": asdict(answer.question),
        "guess": loop.guess(answer.question),
    }
