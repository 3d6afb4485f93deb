"""The tables of docs/results.md, and the README's learning curve, from a simulation's results.

python benchmarks/accuracy.py runs/words/results.json [--picture docs/images/curve.png]
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

BUDGETS = {"words": (0, 400, 1000, 2000), "minutes": (15, 30, 60)}


def at(run: dict[str, Any], unit: str, amount: int, figure: str) -> float:
    """Interpolated, as a round's last answer may overshoot its budget."""
    curve = run["curve"]
    return float(np.interp(amount, [point[unit] for point in curve], [point[figure] for point in curve]))


def draw(runs: dict[str, dict[str, list[dict[str, Any]]]], path: Path) -> None:
    figure = Figure(figsize=(4.6, 3.6), dpi=150, layout="constrained")
    axes, words = figure.add_subplot(xlabel="Words labelled"), range(0, BUDGETS["words"][-1] + 1, 100)
    for strategy, languages in runs.items():
        every = [run for seeds in languages.values() for run in seeds]
        curve = [np.mean([at(run, "words", amount, "f1") for run in every]) for amount in words]
        label = "xlal's questions" if strategy == "types" else strategy.replace("-", " ").capitalize()
        axes.plot(words, curve, label=label, linewidth=2.5 if strategy == "types" else 1.5)
        axes.set_ylabel(f"Test F1, mean of {len(languages)} languages")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="#e8eaed")
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path)


def report(strategy: str, languages: dict[str, list[dict[str, Any]]]) -> None:
    """The head's figures along the curve, and then any consolidated model's."""
    every = [run for seeds in languages.values() for run in seeds]
    unit = "minutes" if every[0]["budget"].endswith("m") else "words"
    reached = min(run["curve"][-1][unit] for run in every)

    def row(name: str, digits: int, value: Callable[[dict[str, Any]], float]) -> None:
        table = np.array([[value(run) for run in seeds] for seeds in languages.values()])
        cells = " | ".join(f"{mean:.{digits}f}" for mean in (*table.mean(axis=1), table.mean()))
        spread = f" ± {table.mean(axis=0).std(ddof=1):.{digits}f}" if table.shape[1] > 1 else ""
        print(f"| {name} | {cells}{spread} |")

    print(f"\n| `{strategy}` | {' | '.join(languages)} | mean |\n|---|{'---:|' * (len(languages) + 1)}")
    for figure, digits in (("f1", 1), ("ece", 3)):
        for amount in (amount for amount in BUDGETS[unit] if amount <= reached):
            row(
                f"{figure.upper()}, {amount:,} {unit}",
                digits,
                partial(at, unit=unit, amount=amount, figure=figure),
            )
        if all(run.get("consolidated") for run in every):
            row(f"{figure.upper()}, delivered", digits, lambda run, figure=figure: run["final"][figure])
    row("ECE of the last head, uncalibrated", 3, lambda run: run["calibration"]["before"]["ece"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("results", nargs="+", type=Path, help="All with the same budget.")
    parser.add_argument("--picture", type=Path)
    options = parser.parse_args()
    runs: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for path in options.results:
        for run in json.loads(path.read_bytes())["runs"]:
            runs[run["strategy"]][run["recipe"].split("/")[-1]].append(run)
    if options.picture:
        draw(runs, options.picture)
    for strategy, languages in runs.items():
        report(strategy, languages)


if __name__ == "__main__":
    main()
