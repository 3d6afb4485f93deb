"""What every strategy must do, in the real loop."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

import xlal
from xlal.learning.rounds import rounds
from xlal.query.catalogue import STRATEGIES
from xlal.query.costs import Budget, Cost
from xlal.query.strategies import strategy_of
from xlal.simulation.annotator import GoldAnnotator

MODIFIED = ["types+weighted", "types+stream", "etal+density+cost", "sentence-se+stream", "cral+density"]
every = pytest.mark.parametrize("name", [*STRATEGIES, *MODIFIED])


@pytest.fixture(scope="module")
def tasks(tiny_source, pool):
    source = xlal.load(tiny_source)
    return {size: xlal.Task(source, pool.sentences[:size], pool.types) for size in (1, 60)}


def session(task, name, tags, budget):
    loop, annotator = xlal.Loop(task, name, timed=budget.timed), GoldAnnotator(tags)

    def ask(question):
        assert loop.open[question.words(loop.pool)].any()
        assert budget.used(loop.spent) < budget.amount
        return annotator.answer(question)

    for _ in rounds(loop, budget, ask):
        loop.refit()
    return loop


@every
@pytest.mark.parametrize("budget", ["30w", "0.7m"])
def test_within_budget_seeded_and_blind_to_gold_that_it_did_not_pay_for(tasks, pool, name, budget):
    budget = Budget.parse(budget)
    first = session(tasks[60], name, pool.tags, budget)
    assert budget.used(first.spent) >= (0 if "stream" in name else budget.amount)
    assert first.answers
    assert first.spent == sum((answer.cost for answer in first.answers), Cost())
    paid = {answer.question.sentence for answer in first.answers}
    hidden = [tags if place in paid else ("B-ORG",) * len(tags) for place, tags in enumerate(pool.tags)]
    again = session(tasks[60], name, hidden, budget)
    assert again.answers == first.answers
    after = list(islice(first.propose(), 20))
    assert after == list(islice(again.propose(), 20))
    assert len(set(after)) == len(after)


@every
def test_a_pool_of_one_sentence_is_used_up(tasks, pool, name):
    loop = session(tasks[1], name, pool.tags, Budget.parse("1000w"))
    assert loop.answers if "stream" in name else not loop.open.any()
    assert not list(loop.propose())
    loop.open[:] = False
    assert not list(loop.strategy(loop.beliefs(), np.random.default_rng(0)))


@every
@pytest.mark.parametrize("timed", [False, True])
def test_questions_are_open_and_never_overlap(random_beliefs, name, timed):
    beliefs = random_beliefs(0, [4, 0, 1, 7] * 6, closed=range(9), vocabulary="abcdefgh")
    beliefs = replace(beliefs, timed=timed, allowance=99)
    uses = np.zeros(beliefs.pool.size, int)
    for question in strategy_of(name)(beliefs, np.random.default_rng(0)):
        assert beliefs.open[question.words(beliefs.pool)].any()
        uses[question.words(beliefs.pool)] += 1
    assert uses.max() == 1


@pytest.mark.parametrize("name", ["random-words", "random-sentences", "uncertain-sentences", "badge"])
def test_the_seed_matters(random_beliefs, name):
    beliefs = random_beliefs(0, [3] * 30)
    assert len({tuple(strategy_of(name)(beliefs, np.random.default_rng(seed))) for seed in range(3)}) == 3
