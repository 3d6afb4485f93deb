"""Peak memory and CPU time of `xlal tag`, for a text and for ten times as much.

python benchmarks/streaming.py TEXT --model MODEL
"""

import argparse
import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil


def measured(*arguments: object) -> tuple[int, float]:
    """The most bytes that the command was seen to hold, and its CPU seconds."""
    process, peak, seconds = psutil.Popen([sys.executable, "-m", "xlal", "-q", *map(str, arguments)]), 0, 0.0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak, seconds = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.05)
    if process.returncode:
        sys.exit(process.returncode)
    return peak, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="Raw text or CoNLL. Take 100,000 words or more.")
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    for times in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            with (text := Path(folder, options.text.name)).open("wb") as file:
                for _ in range(times):
                    with options.text.open("rb") as original:
                        shutil.copyfileobj(original, file)
                    file.write(b"\n\n")
            peak, seconds = measured("tag", text, "--model", options.model, "--out", Path(folder, "o.jsonl"))
        print(f"{times:2} times the text: {peak / 1e6:,.0f} MB at most, {seconds:.1f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
