"""One simulated session: ask until the budget is spent, score after each refit, and deliver a tagger."""

import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from xlal import formats
from xlal.evaluation.predictions import reliability_of
from xlal.evaluation.scores import score
from xlal.learning.consolidation import consolidate
from xlal.learning.learners import learner_named
from xlal.learning.loop import Loop
from xlal.learning.rounds import rounds
from xlal.learning.task import Task
from xlal.model.features import Features
from xlal.model.tagger import HeadTagger, Prediction, Tagger
from xlal.progress import log
from xlal.simulation import journal
from xlal.simulation.annotator import ErringAnnotator
from xlal.simulation.plan import SOURCES, Plan
from xlal.storage import atomic, remove

FIRST_QUESTIONS = 20


class Bench:
    """Carries out runs. Those in a row on one source, pool and seed share their features."""

    def __init__(self) -> None:
        self._made_for: object = None

    def finish(self, plan: Plan, source: Tagger, out: Path, consolidate: bool) -> None:
        fingerprint = source.network.fingerprint()
        key = (fingerprint, plan.pool.digest(), plan.test.digest(), plan.types, plan.seed, plan.names)
        if key != self._made_for:
            self._task = Task(source, plan.pool.sentences, plan.types, seed=plan.seed, names=plan.names)
            self._test, self._made_for = self._task.features(plan.test.sentences), key
        run = Run(plan, self._task, self._test, out / plan.folder)
        run.spend_budget()
        delivered = run.deliver_model() if consolidate else run.deliver_head(out / SOURCES / fingerprint)
        kept = {
            key: value for key, value in (journal.result(run.folder) or {}).items() if key == "successors"
        }
        journal.finish(run.folder, run.conclude(delivered) | kept | {"consolidated": consolidate})


class Run:
    """Made in a folder with earlier progress, it goes on from there."""

    def __init__(self, plan: Plan, task: Task, test: Features, folder: Path) -> None:
        self.plan, self.test, self.folder = plan, test, folder
        self.gold = plan.test.full_tags()
        earlier = journal.restore(folder)
        self.curve = earlier.curve
        self.began = time.perf_counter() - (self.curve[-1]["seconds"] if self.curve else 0)
        self.loop = Loop(
            task,
            plan.strategy,
            learner_named(plan.learner),
            answers=earlier.answers,
            guesses=earlier.guesses,
            timed=plan.budget.timed,
            prices=plan.budget.prices,
        )
        self.loop.passed = earlier.passed
        if not earlier.answers:
            journal.save(folder, self.loop, self.curve)
        self._score_round()

    def spend_budget(self) -> None:
        annotator = ErringAnnotator(self.plan.pool.full_tags(), self.plan.annotator, self.plan.seed)
        for _ in rounds(self.loop, self.plan.budget, annotator.answer):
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
            f"`{self.plan.strategy.name}` with the learner `{self.plan.learner}` and seed {self.plan.seed}.",
            f"Entity F1 is {scores.f1:.1f} (precision {scores.precision:.1f}, recall {scores.recall:.1f}) "
            f"on {len(self.gold):,} held-out sentences.",
            self.plan.note or "",
        ]
        remove(self.folder / "model")
        tagger.save(self.folder / "model", facts)
        remove(snapshot)
        return prediction

    def deliver_head(self, source: Path) -> Prediction:
        """Save `head/`, over the copy of the source that the runs share."""
        if isinstance(tagger := self.loop.fit.tagger, HeadTagger):
            with atomic(self.folder / "head", over_folder=True) as draft:
                replace(tagger, description=self._description()).save_over(draft, source)
        return self.latest

    def conclude(self, delivered: Prediction) -> dict[str, Any]:
        """Write the delivered tagger's predictions, and return this run's part of results.json."""
        formats.write(delivered.corpus(), self.folder / "predictions.conll")
        final = self._point(delivered)
        return {
            **self.plan.identity(),
            "source": self.loop.task.source.description,
            "note": self.plan.note,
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
        return f"{self.plan.recipe} from {self.loop.spent.words:,} labelled words"

    def _score_round(self) -> None:
        self.latest = self.loop.predict(self.test)
        self.curve.append(point := self._point(self.latest))
        log.info("  %6d words  F1 %5.1f", point["words"], point["f1"])

    def _point(self, prediction: Prediction) -> dict[str, Any]:
        scores, spent = score(self.gold, prediction.tags), self.loop.spent
        return {
            "words": spent.words,
            "questions": spent.questions,
            "minutes": self.plan.budget.prices.seconds(spent) / 60,
            "f1": scores.f1,
            "precision": scores.precision,
            "recall": scores.recall,
            "ece": reliability_of(prediction, self.gold).ece,
            "seconds": round(time.perf_counter() - self.began, 2),
        }
