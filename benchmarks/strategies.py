"""The time that each strategy takes to select a batch, against a stock round and on ten times the pool.

    python benchmarks/strategies.py [STRATEGY]...

The larger pool is ten copies of the smaller, each with its own spelling of the rare words, as a longer text
has more of those. Times include fitting a committee. Run it on an idle machine.
"""

import sys
from itertools import islice

from pools import enlarged, first, shuffled_pool, stock_round, timed, words_in
from stock import Stock

import xlal
from xlal.learning.rounds import rounds
from xlal.query.catalogue import STRATEGIES
from xlal.query.costs import Budget
from xlal.query.strategies import strategy_of
from xlal.simulation.annotator import GoldAnnotator

BATCH, REPEATS = 100, 3
MODIFIED = [
    "types+weighted",
    "types+stream",
    "word-entropy+density",
    "sentence-se+cost",
    "sentence-se+stream",
]


def selecting(loop: xlal.Loop, name: str, in_minutes: bool) -> float:
    """A stream's batch is what it finds in a tenth of the pool."""
    loop.strategy, loop.timed = strategy_of(name), in_minutes
    loop.passed, loop.allowance = loop.pool.size * 9 // 10, 1000 / loop.pool.size

    def once() -> float:
        loop._committee = []
        return timed(lambda: list(islice(loop.propose(), BATCH)))

    return min(once() for _ in range(REPEATS))


def main() -> None:
    pool, folder = shuffled_pool("masakhaner1/swa"), xlal.source()
    task = xlal.Task(xlal.load(folder), pool.sentences, pool.types)
    stock, text, lesson = Stock(folder, task.tagset), first(pool, 200), first(pool, 64)
    stock.predict(first(pool, 16))
    peer = stock_round(pool, words_in(lesson) / stock.train(lesson), words_in(text) / stock.predict(text))
    del stock
    small = xlal.Loop(task)
    for _ in rounds(small, Budget(1000, "w"), GoldAnnotator(pool.full_tags()).answer):
        small.refit()
    large = xlal.Loop(enlarged(task), answers=small.answers)
    print(f"A stock round: {peer:.0f} s\n| | Seconds | Times in a stock round | On ten times the pool |")
    print("|---|---:|---:|---:|")
    for name, in_minutes in [
        ("types", True),
        *((name, False) for name in sys.argv[1:] or [*STRATEGIES, *MODIFIED]),
    ]:
        one, ten = (selecting(loop, name, in_minutes) for loop in (small, large))
        label = f"`{name}`" + ", in minutes" * in_minutes
        print(f"| {label} | {one:.3f} | {peer / one:,.0f} | {ten / one:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
