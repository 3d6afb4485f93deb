"""One simulated session: ask until the budget is spent, score after each refit, and deliver a tagger."""

import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from xlal import formats
from xlal.evaluation.predictions import reliability_of
from xlal.evaluation.scores import score
from xlal.learning.consolidation import consolidate
from xlal.learning.learners import learner_named
from xlal.learning.loop import Loop
from xlal.learning.task import Task
from xlal.model.adaptation import Adaptation
from xlal.model.source import keep_source
from xlal.model.tagger import HeadTagger, Prediction, Tagger
from xlal.progress import log
from xlal.query.costs import Budget
from xlal.query.strategies import strategy_named
from xlal.simulation import journal
from xlal.simulation.annotator import GoldAnnotator
from xlal.simulation.recipes import Recipe
from xlal.storage import atomic, remove, remove_drafts
from xlal.text.sentence import Corpus

FIRST_QUESTIONS = 20


@dataclass(frozen=True)
class Plan:
    """Everything that decides a run."""

    recipe: Recipe
    pool: Corpus
    test: Corpus
    source: Tagger
    adaptation: Adaptation | None
    budget: Budget
    strategy: str
    learner: str
    seed: int

    @property
    def types(self) -> tuple[str, ...]:
        return self.recipe.types_for(self.pool)

    def identity(self) -> dict[str, Any]:
        return {
            "recipe": self.recipe.name,
            "strategy": self.strategy,
            "learner": self.learner,
            "seed": self.seed,
            "budget": str(self.budget),
        }


def rounds(loop: Loop, budget: Budget, annotator: GoldAnnotator) -> Iterator[None]:
    """Ask until the budget is spent, and pause whenever a refit is due."""
    while budget.used(loop.spent) < budget.amount and loop.open.any():
        refit_at = budget.next_refit(loop.spent)
        while budget.used(loop.spent) < refit_at and loop.open.any():
            for question in loop.propose():
                loop.record(annotator.answer(question))
                if budget.used(loop.spent) >= refit_at:
                    break
        yield


class Run:
    """Made in a folder with earlier progress, it goes on from there."""

    def __init__(self, plan: Plan, task: Task, folder: Path) -> None:
        self.plan, self.folder = plan, folder
        self.test = task.features(plan.test.sentences)
        self.gold = plan.test.full_tags()
        earlier = journal.restore(folder)
        self.curve = earlier.curve
        self.began = time.perf_counter() - (self.curve[-1]["seconds"] if self.curve else 0)
        strategy, learner = strategy_named(plan.strategy), learner_named(plan.learner)
        self.loop = Loop(
            task, strategy, learner, answers=earlier.answers, guesses=earlier.guesses, timed=plan.budget.timed
        )
        if not earlier.answers:
            journal.save(folder, self.loop, self.curve)
        self._score_round()

    def spend_budget(self) -> None:
        for _ in rounds(self.loop, self.plan.budget, GoldAnnotator(self.plan.pool.full_tags())):
            journal.save(self.folder, self.loop, self.curve)
            self.loop.refit()
            self._score_round()

    def deliver_model(self) -> Prediction:
        """Save `model/`: the head consolidated, or else the network as last fine-tuned."""
        tagger, snapshot = self.loop.fit.tagger, self.folder / "consolidation.snapshot"
        if isinstance(tagger, HeadTagger) or not self.loop.answers:
            tagger = consolidate(self.loop, snapshot=snapshot)
        tagger = replace(tagger, description=self._description())
        prediction = tagger.predict(self.plan.test.sentences)
        scores = score(self.gold, prediction.tags)
        facts = [
            f"Adapted from {self.loop.task.source.description}.",
            f"Its {len(self.loop.answers):,} answers came from the corpus's own tags, chosen by the strategy "
            f"`{self.plan.strategy}` with the learner `{self.plan.learner}` and seed {self.plan.seed}.",
            f"Entity F1 is {scores.f1:.1f} (precision {scores.precision:.1f}, recall {scores.recall:.1f}) "
            f"on {len(self.gold):,} held-out sentences.",
            self.plan.recipe.note or "",
        ]
        remove(self.folder / "model")
        tagger.save(self.folder / "model", facts)
        remove(snapshot)
        return prediction

    def deliver_head(self, sources: Path) -> Prediction:
        """Save `head/`, over a copy of the source that the runs share."""
        if isinstance(tagger := self.loop.fit.tagger, HeadTagger):
            source = sources / tagger.network.fingerprint()
            if not source.exists():
                remove_drafts(sources)
                keep_source(self.loop.task.source, source)
            with atomic(self.folder / "head") as draft:
                replace(tagger, description=self._description()).save_over(draft, source)
                remove(self.folder / "head")
        return self.latest

    def conclude(self, delivered: Prediction) -> dict[str, Any]:
        """Write the delivered tagger's predictions, and return this run's part of results.json."""
        formats.write(delivered.corpus(), self.folder / "predictions.conll")
        final = self._point(delivered)
        return {
            **self.plan.identity(),
            "source": self.loop.task.source.description,
            "note": self.plan.recipe.note,
            "curve": self.curve,
            "final": final,
            "types": asdict(score(self.gold, delivered.tags))["types"],
            "calibration": {
                "temperature": self.latest.temperature,
                "before": asdict(reliability_of(replace(self.latest, temperature=1.0), self.gold)),
                "after": asdict(reliability_of(self.latest, self.gold)),
            },
            "first_questions": [
                {
                    "words": self.loop.pool.sentences[answer.question.sentence].words,
                    "start": answer.question.start,
                    "stop": answer.question.stop,
                    "guess": self.loop.guess(answer.question),
                    "answer_start": answer.start,
                    "answer": answer.tags,
                }
                for answer in self.loop.answers[:FIRST_QUESTIONS]
            ],
        }

    def _description(self) -> str:
        return f"{self.plan.recipe.name} from {self.loop.spent.words:,} labelled words"

    def _score_round(self) -> None:
        self.latest = self.loop.predict(self.test)
        self.curve.append(point := self._point(self.latest))
        log.info("  %6d words  F1 %5.1f", point["words"], point["f1"])

    def _point(self, prediction: Prediction) -> dict[str, Any]:
        scores, spent = score(self.gold, prediction.tags), self.loop.spent
        return {
            "words": spent.words,
            "questions": spent.questions,
            "minutes": spent.minutes,
            "f1": scores.f1,
            "precision": scores.precision,
            "recall": scores.recall,
            "ece": reliability_of(prediction, self.gold).ece,
            "seconds": round(time.perf_counter() - self.began, 2),
        }
