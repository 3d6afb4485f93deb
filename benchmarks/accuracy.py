"""The tables of docs/results.md, from a simulation's results.

python benchmarks/accuracy.py runs/words/results.json
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

BUDGETS = (0, 400, 1000, 2000)


def at(run: dict[str, Any], words: int, figure: str) -> float:
    """Interpolated, as a round's last answer may overshoot its budget."""
    curve = run["curve"]
    return float(np.interp(words, [point["words"] for point in curve], [point[figure] for point in curve]))


def main() -> None:
    runs: dict[str, dict[str, list[dict[str, Any]]]] = defaultdict(lambda: defaultdict(list))
    for path in sys.argv[1:]:
        for run in json.loads(Path(path).read_bytes())["runs"]:
            runs[run["strategy"]][run["recipe"].split("/")[-1]].append(run)
    for strategy, languages in runs.items():
        print(f"\n| `{strategy}` | {' | '.join(languages)} | mean |\n|---|{'---:|' * (len(languages) + 1)}")
        reached = min(run["curve"][-1]["words"] for seeds in languages.values() for run in seeds)
        for figure, digits in (("f1", 1), ("ece", 3)):
            for words in (words for words in BUDGETS if words <= reached):
                table = np.array([[at(run, words, figure) for run in seeds] for seeds in languages.values()])
                cells = " | ".join(f"{value:.{digits}f}" for value in (*table.mean(axis=1), table.mean()))
                spread = (
                    f" ± {table.mean(axis=0).std(ddof=1):.{digits}f}" if words and table.shape[1] > 1 else ""
                )
                print(f"| {figure.upper()}, {words:,} words | {cells}{spread} |")
        every = [run for seeds in languages.values() for run in seeds]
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
