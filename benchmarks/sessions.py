"""Start `xlal annotate` as a user would, and stand in for the linguist."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from xlal import Corpus
from xlal.project.history import whole_tags
from xlal.query.beliefs import Question
from xlal.simulation.annotator import GoldAnnotator

XLAL = [sys.executable, "-m", "xlal"]


@contextmanager
def annotating(project: Path, *options: str) -> Iterator[tuple[int, str]]:
    """The server's process id and link."""
    command = [*XLAL, "annotate", str(project), "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.pid, server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def answer_from_gold(link: str, pool: Corpus, words: int, *, held_out: bool = False) -> int:
    """Answer until this many words are labelled, and say how many are. The seconds are modelled."""
    annotator, spent = GoldAnnotator(pool.full_tags()), 0
    numbers = {sentence.words: number for number, sentence in enumerate(pool.sentences)}
    with httpx.Client(base_url=link, timeout=90, trust_env=False) as client:
        while spent < words:
            asked = client.get("api/state", params={"wait": 60, "held_out": held_out}).json()["question"]
            answer = annotator.answer(Question(numbers[tuple(asked["words"])], asked["start"], asked["stop"]))
            place = {name: asked[name] for name in ("sentence", "start", "stop")}
            said = {"tags": whole_tags(answer, len(asked["words"])), "seconds": 60 * answer.cost.minutes}
            client.post("api/answers", json=place | said).raise_for_status()
            spent += answer.cost.words
    return spent
