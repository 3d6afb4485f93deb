"""The one loop, for simulated and live annotators alike: propose, record, refit."""

from collections.abc import Iterator, Sequence

import numpy as np

from xlal.learning import learners
from xlal.learning.answers import Answer, Evidence
from xlal.learning.learners import Learner
from xlal.learning.task import Task
from xlal.model import calibration
from xlal.model.features import Features
from xlal.model.tagger import Prediction
from xlal.query import strategies
from xlal.query.beliefs import Beliefs, Question, Strategy
from xlal.query.costs import MODELLED, Cost, Prices
from xlal.text.layout import Floats


class Loop:
    """Its whole state is `answers` and `guesses`: given those as they were before a refit, it resumes.

    `guesses` are uncalibrated `[words, tags]` marginals: the latest for an open word, and for any other, the
    last before it was asked about. If it is `timed`, seconds count, at these `prices`, and not words.
    """

    def __init__(
        self,
        task: Task,
        strategy: Strategy = strategies.types,
        learner: Learner = learners.head,
        *,
        answers: Sequence[Answer] = (),
        guesses: Floats | None = None,
        timed: bool = False,
        prices: Prices = MODELLED,
    ) -> None:
        self.task, self.strategy, self.learner = task, strategy, learner
        self.timed, self.prices = timed, prices
        self.pool = task.pool.layout
        self.answers: list[Answer] = []
        self.spent = Cost()
        self.open = np.ones(self.pool.size, bool)
        for answer in answers:
            self.record(answer)
        if guesses is None:
            guesses = learners.zero_shot(task).chain(task.pool).marginals()
        self.guesses = guesses.astype(np.float32)
        self.refit()

    def propose(self) -> Iterator[Question]:
        """Questions from the last refit, best first, passing over any that an answer has since covered."""
        rng = np.random.default_rng([self.task.seed, len(self.answers)])
        questions = self.strategy(self.beliefs(), rng)
        return (question for question in questions if self.open[question.words(self.pool)].any())

    def beliefs(self) -> Beliefs:
        vectors = self.task.pool.vectors
        return Beliefs(self.pool, self.marginals, vectors, self.open.copy(), self.timed, self.prices)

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

    def refit(self) -> None:
        """Learn from every answer, calibrate, and score the pool again."""
        self.evidence = Evidence.of(self.answers, self.pool, self.task.tagset)
        if len(self.evidence.told):
            self.fit = self.learner(self.task, self.evidence, self.guesses)
        else:
            self.fit = learners.zero_shot(self.task)
        self.chain = self.fit.chain(self.task.pool).given(self.evidence.allowed)
        marginals = self.chain.marginals()
        self.guesses[self.open] = marginals[self.open]
        self.marginals = calibration.scaled(marginals, self.fit.tagger.temperature)

    def predict(self, text: Features) -> Prediction:
        return Prediction.of(self.fit.chain(text), text.layout, self.task.tagset, self.fit.tagger.temperature)
