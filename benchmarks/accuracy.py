"""The tables of docs/results.md, from a simulation's results.

python benchmarks/accuracy.py runs/words/results.json
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

BUDGETS = {"words": (0, 400, 1000, 2000), "minutes": (15, 30, 60)}


def at(run: dict[str, Any], unit: str, amount: int, figure: str) -> float:
    """Interpolated, as a round's last answer may overshoot its budget."""
    curve = run["curve"]
    return float(np.interp(amount, [point[unit] for point in curve], [point[figure] for point in curve]))


def main() -> None:
    runs: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for path in sys.argv[1:]:
        for run in json.loads(Path(path).read_bytes())["runs"]:
            runs[run["strategy"]][run["recipe"].split("/")[-1]].append(run)
    for strategy, languages in runs.items():
        print(f"\n| `{strategy}` | {' | '.join(languages)} | mean |\n|---|{'---:|' * (len(languages) + 1)}")
        every = [run for seeds in languages.values() for run in seeds]
        unit = "minutes" if every[0]["budget"].endswith("m") else "words"
        reached = min(run["curve"][-1][unit] for run in every)
        for figure, digits in (("f1", 1), ("ece", 3)):
            for amount in (amount for amount in BUDGETS[unit] if amount <= reached):
                table = np.array(
                    [[at(run, unit, amount, figure) for run in seeds] for seeds in languages.values()]
                )
                cells = " | ".join(f"{value:.{digits}f}" for value in (*table.mean(axis=1), table.mean()))
                spread = (
                    f" ± {table.mean(axis=0).std(ddof=1):.{digits}f}" if amount and table.shape[1] > 1 else ""
                )
                print(f"| {figure.upper()}, {amount:,} {unit} | {cells}{spread} |")
        before, after = (
            np.mean([run["calibration"][when]["ece"] for run in every]) for when in ("before", "after")
        )
        gain = min(run["final"]["f1"] - run["curve"][0]["f1"] for run in every)
        print(
            f"\nAt the end: ECE {before:.3f} uncalibrated, {after:.3f} calibrated. "
            f"Least gain of a run: {gain:+.1f}."
        )


if __name__ == "__main__":
    main()
