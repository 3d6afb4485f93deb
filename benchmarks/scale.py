"""Peak memory, and the time of each stage, on a pool of five million words.

    python benchmarks/scale.py [loop|simulate|project] [--source MODEL] [--stand-in] [--words N]

The pool is a recipe's, over and over, with more and more spellings of its rare words, as Heaps' law has it.
Memory is resident size, mapped files included, and its peak so far. It needs Linux or macOS.
"""

import argparse
import math
import os
import resource
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

import numpy as np
import psutil

import xlal
from xlal.learning import consolidation
from xlal.model import encoder
from xlal.model.network import Network
from xlal.project import planning, scoring
from xlal.project.examples import Seeker
from xlal.project.folder import Project
from xlal.project.pupil import MOST_WORDS, Pupil
from xlal.simulation.annotator import GoldAnnotator
from xlal.text.layout import Layout

HEAPS = 0.85
RARE = 2  # Uses.
BATCH = 100
KINDS = 4096  # Of the stand-in's states.


@contextmanager
def stage(name: str) -> Iterator[None]:
    wall, processor = time.perf_counter(), time.process_time()
    yield
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    seconds = f"{time.perf_counter() - wall:.1f} | {time.process_time() - processor:.1f}"
    after = psutil.Process().memory_info().rss
    print(f"| {name} | {seconds} | {after / 1e9:.2f} | {peak / 1e9:.2f} |", flush=True)


def write_pool(seed: xlal.Corpus, words: int, path: Path) -> None:
    uses = Counter(word for sentence in seed.sentences for word in sentence.words)
    rare = [word for word in uses if uses[word] <= RARE and word.isalpha()]
    rng, letters = np.random.default_rng(0), str.maketrans("0123456789", "aeioubkmnt")
    with path.open("w", encoding="utf-8") as file:
        for copy in count(1):
            endings = rng.integers(math.ceil(copy**HEAPS), size=len(rare)).tolist()
            spelt = {
                word: word + str(n or "").translate(letters) for word, n in zip(rare, endings, strict=True)
            }
            for sentence, tags in zip(seed.sentences, seed.full_tags(), strict=True):
                file.writelines(f"{spelt.get(w, w)} {t}\n" for w, t in zip(sentence.words, tags, strict=True))
                file.write("\n")
                if (words := words - len(sentence)) <= 0:
                    return


class StandIn:
    """For `encoder.encode`: arrays of its shapes, looked up by spelling. Capitals make likelier names.

    The first text is also read by the real encoder, so that its memory counts.
    """

    def __init__(self) -> None:
        self.tables: dict[int, list[np.ndarray]] = {}
        self.real = encoder.encode

    def __call__(self, network: Network, layout: Layout) -> encoder.Encoding:
        if (labels := len(network.labels)) not in self.tables:
            self.real(network, layout)
            widths = labels, 3 * network.model.config.hidden_size
            logits, states = (
                np.random.default_rng(0).standard_normal((KINDS, n), np.float32) for n in widths
            )
            self.tables[labels] = [logits, states.astype(np.float16)]
        kinds = np.array([zlib.crc32(word.encode()) % KINDS for word in layout.word_types])[layout.type_of]
        logits, states = (table[kinds] for table in self.tables[labels])
        capital = np.array([word[:1].isupper() for word in layout.word_types])[layout.type_of]
        logits[:, network.labels.index("O")] += np.where(capital, 1, 7)
        return encoder.Encoding(logits, states)


def through_loop(path: Path, source: Path, options: argparse.Namespace) -> None:
    with stage("Read"):
        pool, tagger = xlal.read(path), xlal.load(source)
    with stage("Task: encode, project, features"):
        task = xlal.Task(tagger, pool.sentences, pool.types)
    annotator = GoldAnnotator(pool.full_tags())
    with stage(f"Loop on {task.pool.layout.size:,} words of {len(task.pool.layout.word_types):,} types"):
        loop = xlal.Loop(task)
    for loop.timed in (False, False, True):
        with stage(f"Choose {BATCH} questions, in {'minutes' if loop.timed else 'words'}"):
            for question in islice(loop.propose(), BATCH):
                loop.record(annotator.answer(question))
        with stage(f"Refit to {loop.spent.words:,} words"):
            loop.refit()


def through_simulate(path: Path, source: Path, options: argparse.Namespace) -> None:
    test = xlal.load_recipe(options.recipe).splits(dev=True)[1]
    with stage(f"Simulate {options.budget}"):
        xlal.simulate(
            pool=path,
            test=test,
            source=source,
            budget=options.budget,
            adapt=not options.stand_in,
            out=path.with_name("run"),
        )


def through_project(path: Path, source: Path, options: argparse.Namespace) -> None:
    """What `xlal init` does, and then a session's model, but for adapting."""
    with stage("Init"):
        text = xlal.Corpus(xlal.read(path).sentences)
        xlal.init(folder := path.with_name("project"), text=text, types="PER,ORG,LOC,DATE", source=source)
        del text
    with Project.open(folder) as project:
        with stage("First question"):
            pupil = Pupil(project, quick=True)
            planning.plan(pupil, seeker := Seeker(pupil))
        with stage(f"Read on, up to {MOST_WORDS:,} words"):
            pupil.read_up_to(MOST_WORDS)
        with stage(f"Plan on {pupil.words:,} words, and score"):
            planning.plan(pupil, seeker)
            scoring.scores(pupil)


WAYS = {"loop": through_loop, "simulate": through_simulate, "project": through_project}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("way", nargs="?", choices=WAYS, default="loop")
    parser.add_argument("--source", type=Path)
    parser.add_argument("--recipe", default="masakhaner1/kin")
    parser.add_argument("--words", type=int, default=5_000_000)
    parser.add_argument("--budget", default="1000w", help="For simulate.")
    parser.add_argument("--stand-in", action="store_true", help="Do not encode or adapt. Train briefly.")
    options = parser.parse_args()
    source, (seed, _) = options.source or xlal.source(), xlal.load_recipe(options.recipe).splits(dev=True)
    with tempfile.TemporaryDirectory() as folder:
        if options.stand_in:  # What it makes must never pass for the source's encoding.
            encoder.encode, os.environ["XLAL_CACHE"] = StandIn(), str(Path(folder, "cache"))
            consolidation.MOST_UNASKED_WORDS = 1000
        write_pool(seed, options.words, path := Path(folder, "pool.conll"))
        print("| Stage | Seconds | Processor seconds | GB after | Peak GB |\n|---|---:|---:|---:|---:|")
        WAYS[options.way](path, source, options)


if __name__ == "__main__":
    main()
