"""Twenty members answer 5,000 questions over loopback, beside the real model.

    python benchmarks/clients.py masakhaner1/swa --out DIR [--pause SECONDS]

The peer is one member alone on the same server. Run it on an idle machine.
"""

import argparse
import asyncio
import random
import time
from pathlib import Path

import httpx
import numpy as np
from sessions import annotating

import xlal
from xlal.project.folder import Project
from xlal.project.history import Kind, whole_tags
from xlal.simulation.annotator import GoldAnnotator

MEMBERS, ANSWERS, ALONE = 20, 5000, 80


async def work(
    name: str, link: str, pool: xlal.Corpus, count: int, pause: float
) -> list[tuple[str, float, float]]:
    """Each answer's note, the seconds until it was saved, and until the next question was in hand."""
    annotator, found = GoldAnnotator(pool.full_tags()), []
    numbers = {sentence.words: number for number, sentence in enumerate(pool.sentences)}
    async with httpx.AsyncClient(base_url=link, timeout=90, trust_env=False) as client:

        async def next_question() -> dict:
            while not (question := (await client.get("api/state", params={"wait": 60})).json()["question"]):
                pass
            return question

        asked = await next_question()
        for turn in range(count):
            answer = annotator.answer(
                xlal.Question(numbers[tuple(asked["words"])], asked["start"], asked["stop"])
            )
            body = {key: asked[key] for key in ("sentence", "start", "stop")}
            body |= {
                "tags": whole_tags(answer, len(asked["words"])),
                "id": str(turn),
                "note": f"{name} {turn}",
            }
            await asyncio.sleep(random.uniform(0, 2 * pause))
            began = time.perf_counter()
            state = (await client.post("api/answers", json=body)).raise_for_status().json()
            saved = time.perf_counter() - began
            asked = state["question"] or await next_question()
            found.append((body["note"], saved, time.perf_counter() - began))
    return found


async def together(
    links: dict[str, str], pool: xlal.Corpus, each: int, pause: float
) -> list[tuple[str, float, float]]:
    found = await asyncio.gather(*(work(name, link, pool, each, pause) for name, link in links.items()))
    return [row for rows in found for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("recipe")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--pause", type=float, default=0, help="mean seconds of thought before an answer")
    options = parser.parse_args()
    pool, _ = xlal.load_recipe(options.recipe).splits()
    xlal.init(options.out, text=xlal.Corpus(pool.sentences), types=pool.types, adapt=False)
    links = xlal.team(options.out, add=["alone", *(f"member-{n}" for n in range(MEMBERS))])["links"]
    with annotating(options.out):
        alone = asyncio.run(together({"alone": links.pop("alone")}, pool, ALONE, 0))
        began = time.perf_counter()
        team = asyncio.run(together(links, pool, ANSWERS // MEMBERS, options.pause))
        print(f"{len(team):,} answers in {time.perf_counter() - began:.0f} s")
    with Project(options.out) as project:
        logged = [(action.who, action.note) for action in project.history.live(Kind.ANSWER)]
        fresh = len({action.labels[0].question for action in project.history.live(Kind.ANSWER)})
    sent = {(note.split()[0], note) for note, *_ in alone + team}
    print(f"Lost or misattributed: {len(sent ^ set(logged))}. Saved twice: {len(logged) - len(set(logged))}.")
    print(f"Second opinions and repeats: {1 - fresh / len(logged):.1%}")
    for label, column in (("Saved", 1), ("Next question", 2)):
        one, many = (1000 * np.percentile([row[column] for row in rows], 95) for rows in (alone, team))
        print(f"{label}, p95: {many:.0f} ms, {many / one:.1f}x the {one:.0f} ms of one member alone")


if __name__ == "__main__":
    main()
