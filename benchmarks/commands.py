"""The time and memory of each command, and the time of its Python call, on a small and a large input.

    python benchmarks/commands.py --source MODEL [--training] [--only tag status]

A command is a new process, with its imports. Calls share one process that has done them. The texts are
pairs of the sample's sentences, joined at random.
"""

import argparse
import json
import logging
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import psutil
from sessions import XLAL

import xlal
from xlal.packets.packet import Packet
from xlal.project.folder import Project
from xlal.text.tags import spans_in

TYPES = "PER,ORG,LOC,DATE"
# Words in the text, and in the shorter one of commands that have the model read all that they are given.
SIZES = {"small": (500, 500), "large": (100_000, 10_000)}


@dataclass(frozen=True)
class Step:
    """Later steps need what those `needed` make."""

    name: str
    arguments: str
    call: Callable[[], object] | None
    needed: bool = False
    before: Callable[[], object] = lambda: None


def steps(source: str, training: bool) -> Iterator[Step]:
    def simulate(out: str, **options: bool) -> Callable[[], object]:
        data = {"pool": "short.conll", "test": "test.conll", "budget": "200w"}
        return lambda: xlal.simulate(**data, source=source, out=out, **options)

    def init() -> object:
        return xlal.init("p", text="text.txt", labels="test.conll", types=TYPES, source=source, adapt=False)

    simulation = "--pool short.conll --test test.conll --budget 200w --source MODEL"
    quick = simulate("quick", adapt=False, consolidate=False)
    yield from [
        Step("--help", "", None),
        Step("strategies", "", xlal.strategies),
        Step("convert", "text.conll a.jsonl", lambda: xlal.convert("text.conll", "a.jsonl")),
        Step("convert (raw text)", "text.txt a.conll", lambda: xlal.convert("text.txt", "a.conll")),
        Step("aggregate", "crowd.txt --out b.conll", lambda: xlal.aggregate("crowd.txt", "b.conll")),
        Step(
            "evaluate (a file)",
            "text.conll --predictions text.conll",
            lambda: xlal.evaluate("text.conll", predictions="text.conll"),
        ),
        Step("evaluate", "short.conll --model MODEL", lambda: xlal.evaluate("short.conll", model=source)),
        Step(
            "tag",
            "short.conll --model MODEL --out c.jsonl",
            lambda: xlal.tag("short.conll", source, "c.jsonl"),
        ),
        Step("simulate", f"{simulation} --no-adapt --no-consolidate --out quick", quick),
        Step(
            "init",
            f"p --text text.txt --labels test.conll --types {TYPES} --source MODEL --no-adapt",
            init,
            True,
        ),
        Step("annotate (first question)", "p --no-browser", None),
        Step("team", "p --add first", lambda: xlal.team("p", add="first")),
        Step("packet", "p --out a.html", lambda: xlal.packet("p", "a.html"), True),
        Step("import", "p answers.txt", lambda: xlal.import_answers("p", "answers.txt"), True, answer_packet),
        Step("names", "p names.txt", lambda: xlal.names("p", "names.txt")),
        Step("status (refresh)", "p --refresh", lambda: xlal.status("p", refresh=True)),
        Step("status", "p", lambda: xlal.status("p")),
        Step("export", "p --out d.jsonl", lambda: xlal.export("p", "d.jsonl")),
    ]
    if training:
        yield from [
            Step(
                "source",
                "--train short.conll --base MODEL",
                lambda: xlal.source(["short.conll"], base=source),
            ),
            Step("simulate (whole)", f"{simulation} --out whole", simulate("whole")),
            Step("train", "p", lambda: xlal.train("p")),
        ]


def write_inputs(words: int, short: int) -> None:
    pool, test = xlal.load_recipe("sample/swa").splits()
    rng, rows, count = random.Random(0), [], 0
    while count < words:
        one, other = rng.choices(range(len(pool)), k=2)
        joined = xlal.Sentence(pool.sentences[one].words[:-1] + pool.sentences[other].words)
        rows.append((joined, (*pool.tags[one][:-1], *pool.tags[other])))
        count += len(joined)
    for name, kept in (("text", rows), ("short", rows[: len(rows) * short // words])):
        xlal.write(xlal.Corpus(*map(list, zip(*kept, strict=True))), f"{name}.conll")
    xlal.write(test, "test.conll")
    names = {f"{each.phrase(n.start, n.stop)}\t{n.type}" for each, tags in rows for n in spans_in(tags)}
    crowd = []
    for sentence, tags in rows:  # Of three annotators, one marks nothing in a third of the sentences.
        careless = ["O"] * len(tags) if rng.random() < 1 / 3 else tags
        crowd += [*map(" ".join, zip(sentence.words, tags, tags, careless, strict=True)), ""]
    text = [" ".join(sentence.words) for sentence, _ in rows]
    for name, lines in (("text", text), ("names", sorted(names)), ("crowd", crowd)):
        Path(f"{name}.txt").write_text("\n".join(lines), "utf-8")


def answer_packet() -> None:
    """Accept each guess."""
    with Project("p") as project:
        (packet,) = map(Packet.of, project.history.packets.values())
        about = {"xlal": "answers", "format": 1, "project": project.store.settings["id"], "packet": packet.id}
    changes = [
        {"kind": "answer", "id": str(n), "at": n, "question": n, "start": item.start, "tags": item.guess}
        for n, item in enumerate(packet.items)
        if item.guess
    ]
    Path("answers.txt").write_text(json.dumps(about | {"changes": changes}), "utf-8")


def time_command(step: Step, source: str) -> tuple[float, float]:
    """Seconds, and the most MB that it held with its child processes."""
    words = [step.name.split()[0], *(source if word == "MODEL" else word for word in step.arguments.split())]
    peak, session = 0, words[0] == "annotate"
    with (
        Path("printed.txt").open("wb") as printed,
        httpx.Client(trust_env=False, timeout=60) as client,
        psutil.Popen([*XLAL, "--quiet", *words], stdout=printed, stderr=subprocess.STDOUT) as process,
    ):
        began = time.perf_counter()
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *(process.children(recursive=True) if session else ())]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.1 if session else 0.01)
            if session and has_question(client):
                process.terminate()
                return time.perf_counter() - began, peak / 1e6
    if process.returncode:
        raise SystemExit(f"xlal {' '.join(words)} failed:\n{Path('printed.txt').read_text('utf-8')}")
    return time.perf_counter() - began, peak / 1e6


def has_question(client: httpx.Client) -> bool:
    links = [word for word in Path("printed.txt").read_text("utf-8").split() if word.startswith("http://")]
    return bool(links and client.get(f"{links[0]}api/state").json()["question"])


def time_call(step: Step) -> float:
    began = time.perf_counter()
    step.call()
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--source", required=True, type=os.path.abspath, help="A source's folder.")
    parser.add_argument("--training", action="store_true", help="Also those that train the encoder.")
    parser.add_argument("--only", nargs="+", metavar="COMMAND", help="These, and any that they need.")
    options = parser.parse_args()
    logging.getLogger("xlal").setLevel(logging.ERROR)
    chosen = list(steps(options.source, options.training))
    if options.only:
        wanted = [step for step in chosen if step.name.split()[0] in options.only]
        chosen = [step for step in chosen[: chosen.index(wanted[-1]) + 1] if step.needed or step in wanted]
    cells: dict[str, list[str]] = {step.name: [] for step in chosen}
    xlal.evaluate("sample/swa", model=options.source)  # The calls' imports.
    for size in SIZES.values():
        for as_call in (False, True):
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
                os.environ["XLAL_CACHE"] = str(Path(folder, "cache"))
                write_inputs(*size)
                for step in chosen:
                    step.before()
                    if as_call:
                        cells[step.name].append(f"{time_call(step):.2f}" if step.call else "")
                    else:
                        seconds, megabytes = time_command(step, options.source)
                        cells[step.name] += [f"{seconds:.2f}", f"{megabytes:,.0f}"]
    heads = [f"{name}: {what}" for name in SIZES for what in ("command, s", "MB", "call, s")]
    print(f"| Command | {' | '.join(heads)} |\n|---|{'---:|' * len(heads)}")
    for name, row in cells.items():
        print(f"| {name} | {' | '.join(row)} |")
    print()
    for name, (words, short) in SIZES.items():
        print(f"{name}: {words:,} words; {short:,} for tag, simulate, source and evaluating a model.")


if __name__ == "__main__":
    main()
