"""How long a linguist waits on a large text, and the memory that a session takes.

    python benchmarks/latency.py TEXT... --out DIR

Chromium answers a question a second while the model reads, adapts and refits, and for a minute after.
The reference is the same page on the same project with no model running.
"""

import argparse
import itertools
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
from filelock import FileLock
from playwright.sync_api import Page, sync_playwright
from sessions import XLAL, annotating

import xlal

# From the key's own time stamp to just after the frame that shows the next question.
STOPWATCH = """
addEventListener("keydown", (key) => {
  window.waited = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      if (!document.querySelector("#sentence [data-word]")) return;
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - key.timeStamp)));
    });
    watcher.observe(document.getElementById("sentence"), { childList: true });
  });
}, true);
"""


def answer(page: Page, key: str) -> float:
    """Correct a stretch with the key, and accept it."""
    time.sleep(1)
    if key != "Enter":
        page.keyboard.press(key)
    page.keyboard.press("Enter")
    return page.evaluate("waited")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("text", nargs="+")
    parser.add_argument("--out", type=Path, required=True)
    options = parser.parse_args()
    xlal.source()
    keys = itertools.cycle(["Enter", "0", "Enter", "1", "Enter", "3"])
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.add_init_script(STOPWATCH)
        began = time.perf_counter()
        subprocess.run(
            [*XLAL, "init", options.out, "--types", "PER,ORG,LOC,DATE", "--text", *options.text], check=True
        )
        made = time.perf_counter()
        with annotating(options.out) as (pid, link):
            page.goto(link)
            page.wait_for_selector("#sentence [data-word]", timeout=600_000)
            print(
                f"init {made - began:.1f} s, then the first question {time.perf_counter() - made:.1f} s",
                flush=True,
            )
            waits: dict[str, list[float]] = {"refitting": [], "reading": [], "adapting": [], "idle": []}
            server, memory, behind, last_read = psutil.Process(pid), 0, 0, time.perf_counter()
            while time.perf_counter() - last_read < 90:
                wait, state = answer(page, next(keys)), page.request.get(f"{link}api/state").json()
                doing = {"Learning": "refitting", None: "idle"}.get(state["model"]["doing"], "reading")
                if doing == "idle" and xlal.status(options.out)["source"]["state"] == "waiting":
                    doing = "adapting"
                waits[doing].append(wait)
                last_read = time.perf_counter() if doing in ("reading", "adapting") else last_read
                behind = max(behind, state["unlearnt"])
            for process in (server, *server.children()):  # Linux keeps each process's peak.
                peak = Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]
                memory += int(peak) * 1024
            print(f"all read after {last_read - made:.0f} s; the model was at most {behind} answers behind")
            print(f"peak memory of the server and the model together: {memory / 1e9:.2f} GB")
        with FileLock(options.out / ".model.lock"), annotating(options.out) as (_, link):
            page.goto(link)
            page.wait_for_selector("#sentence [data-word]")
            waits["no model"] = [answer(page, next(keys)) for _ in range(40)]
    for name, times in waits.items():
        if times:
            median, p95, longest = np.percentile(times, [50, 95, 100])
            ratio = p95 / np.percentile(waits["no model"], 95)
            print(
                f"{name}: {len(times)} keys, median {median:.0f} ms, "
                f"p95 {p95:.0f} ms ({ratio:.1f}x), most {longest:.0f} ms"
            )


if __name__ == "__main__":
    main()
