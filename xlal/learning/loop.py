"""The one loop, for simulated and live annotators alike: propose, record, refit."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from xlal.chain import Chain
from xlal.learning import learners
from xlal.learning.answers import Answer, Evidence
from xlal.learning.learners import Learner
from xlal.learning.task import Task
from xlal.learning.team import Ballot
from xlal.model import calibration
from xlal.model.features import Features
from xlal.model.tagger import Prediction
from xlal.query.beliefs import Beliefs, Question
from xlal.query.costs import MODELLED, Cost, Prices
from xlal.query.strategies import Given, strategy_of
from xlal.text.layout import Floats

# What a stream spreads over the pool when it is told no budget: words, or if `timed`, seconds.
USUAL_BUDGET = {False: 1000, True: 3600}


class Loop:
    """Its whole state is `answers` and `guesses`: given those as they were before a refit, it resumes.

    `guesses` are uncalibrated `[words, tags]` marginals: the latest for an open word, and for any other, the
    last before it was asked about. If it is `timed`, seconds count, at these `prices`, and not words.
    A committee is bagged heads on this task, or one on each of `members`: the same pool under other sources.
    Votes are aggregated at each refit, which gives each voter's `accuracies`, and `risks`: for each answer
    until then, the probability that it is wrong, which is 0 unless it is a vote.
    """

    def __init__(
        self,
        task: Task,
        strategy: Given = "types",
        learner: Learner = learners.head,
        *,
        answers: Sequence[Answer] = (),
        guesses: Floats | None = None,
        timed: bool = False,
        prices: Prices = MODELLED,
        members: Sequence[Task] = (),
    ) -> None:
        self.task, self.strategy, self.learner = task, strategy_of(strategy), learner
        self.timed, self.prices = timed, prices
        self.members = members or [task] * learners.COMMITTEE
        self.pool = task.pool.layout
        self.passed, self.allowance = 0, USUAL_BUDGET[timed] / self.pool.size  # For streams.
        self.answers: list[Answer] = []
        self.spent = Cost()
        self.open = np.ones(self.pool.size, bool)
        for answer in answers:
            self.record(answer)
        if guesses is None:
            guesses = learners.zero_shot(task).chain(task.pool).marginals(np.float32)
        self.guesses = guesses.astype(np.float32)
        self.refit()

    def propose(self) -> Iterator[Question]:
        """Questions from the last refit, best first, passing over any that an answer has since covered."""
        rng = np.random.default_rng([self.task.seed, len(self.answers)])
        questions = self.strategy(self.beliefs(), rng)
        return (question for question in questions if self.open[question.words(self.pool)].any())

    def beliefs(self) -> Beliefs:
        return Beliefs(
            pool=self.pool,
            marginals=self.marginals,
            vectors=self.task.pool.vectors,
            open=self.open.copy(),
            chain=self.chain.tempered(self.fit.tagger.temperature),
            features=self.task.pool.sparse,
            committee=self.committee,
            timed=self.timed,
            prices=self.prices,
            passed=self.passed,
            allowance=self.allowance,
        )

    def committee(self) -> list[Chain]:
        """Its members' beliefs as of the last refit."""
        if not self._committee:
            rng = np.random.default_rng([self.task.seed, len(self.evidence.told)])
            for task in self.members:
                chain = learners.bagged(task, self.evidence, rng).given(self.evidence.allowed)
                self._committee.append(chain.tempered(self.fit.tagger.temperature))
        return self._committee

    def guess(self, question: Question) -> tuple[str, ...]:
        """The likeliest tag of each word in a question, as the model had it before the answer."""
        return tuple(
            self.task.tagset.tags[tag] for tag in self.guesses[question.words(self.pool)].argmax(axis=1)
        )

    def record(self, answer: Answer) -> None:
        """Take an answer. It overrules earlier ones where they overlap, and counts from the next refit."""
        answer.check(self.pool, self.task.tagset)
        self.answers.append(answer)
        self.spent += answer.cost
        self.open[answer.question.words(self.pool)] = False
        self.open[answer.stretch.words(self.pool)] = False
        self.passed = answer.question.words(self.pool).stop

    def refit(self) -> None:
        """Learn from every answer, calibrate, and score the pool again."""
        self.accuracies: dict[str, float] = {}
        self.risks: Floats = np.zeros(len(self.answers))
        if any(answer.who for answer in self.answers):
            self.evidence = self._weighed_votes()
        else:
            self.evidence = Evidence.of(self.answers, self.pool, self.task.tagset)
        self._committee: list[Chain] = []
        if len(self.evidence.told):
            self.fit = self.learner(self.task, self.evidence, self.guesses)
        else:
            self.fit = learners.zero_shot(self.task)
        self.chain = self.fit.chain(self.task.pool).given(self.evidence.allowed)
        marginals = self.chain.marginals(np.float32)
        np.copyto(self.guesses, marginals, where=self.open[:, None])
        self.marginals = calibration.scaled(marginals, self.fit.tagger.temperature)

    def held_out(self) -> Floats:
        """Uncalibrated marginals for the last refit's answers, by heads that did not see their sentences."""
        if (marginals := self.fit.held_out) is None:
            self.fit = replace(self.fit, held_out=(marginals := learners.held_out(self.task, self.evidence)))
        return marginals

    def _weighed_votes(self) -> Evidence:
        """Heads fitted to the team's consensus on other sentences are one more voter on each."""
        ballot = Ballot(self.answers, self.pool, self.task.tagset)
        plain = Evidence.of(ballot.count().answers, self.pool, self.task.tagset)
        held_out = learners.held_out(self.task, plain)
        count = ballot.count(model=held_out)
        self.accuracies, self.risks = count.accuracies, count.risks
        evidence = Evidence.of(count.answers, self.pool, self.task.tagset)
        return Evidence(count.widened(evidence.allowed), evidence.asked, held_out)

    def predict(self, text: Features) -> Prediction:
        return Prediction.of(self.fit.chain(text), text.layout, self.task.tagset, self.fit.tagger.temperature)
