"""Spend a budget on a loop's questions, a round at a time."""

from collections.abc import Callable, Iterator

from xlal.learning.answers import Answer
from xlal.learning.loop import Loop
from xlal.query.beliefs import Question
from xlal.query.costs import Budget

OVERSPEND = 1.5  # A stream may spend this much faster on the words in hand than on those to come.


def rounds(
    loop: Loop, budget: Budget, ask: Callable[[Question], Answer], *, unread: int = 0
) -> Iterator[None]:
    """Ask until the budget or the questions run out, and pause whenever a refit is due.

    A stream keeps a share of the budget for the `unread` words, which come after the loop's pool.
    """
    kept = budget.left(loop.spent) * unread / max(unread + OVERSPEND * (loop.pool.size - loop.passed), 1)
    while (left := budget.left(loop.spent)) > kept and loop.open.any():
        loop.allowance = left / max(loop.pool.size - loop.passed + unread, 1)
        refit_at, before = min(budget.next_refit(loop.spent), budget.amount - kept), len(loop.answers)
        while budget.used(loop.spent) < refit_at and _ask_until(refit_at, loop, budget, ask):
            pass
        if len(loop.answers) == before:
            return
        yield


def _ask_until(amount: float, loop: Loop, budget: Budget, ask: Callable[[Question], Answer]) -> bool:
    """Whether there was anything to ask."""
    before = len(loop.answers)
    for question in loop.propose():
        loop.record(ask(question))
        if budget.used(loop.spent) >= amount:
            break
    else:
        loop.passed = loop.pool.size
    return len(loop.answers) > before
