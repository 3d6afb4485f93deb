"""Ways to learn from the answers so far: the fast head, or fine-tuning the whole network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from xlal.chain import Chain
from xlal.errors import XlalError
from xlal.learning.anchors import anchored
from xlal.learning.answers import Evidence
from xlal.learning.task import Task
from xlal.model import calibration, hardware
from xlal.model.features import Features
from xlal.model.head import Fragments, Head
from xlal.model.tagger import HeadTagger, Tagger
from xlal.model.training import Schedule, Targets, train
from xlal.text.layout import Floats

FOLDS = 4
FOLD_STEPS = 20  # A temperature needs less exact fits than the head does.
COMMITTEE = 3
FINE_TUNING = Schedule(epochs=3, batch=16, rate=5e-5)


@dataclass(frozen=True)
class Fit:
    """A tagger, and its quickest way to score a text whose features are at hand."""

    tagger: Tagger
    chain: Callable[[Features], Chain]
    held_out: Floats | None = None  # The out-of-fold marginals that it was calibrated on.


Job = Callable[[], object]
Learner = Callable[[Task, Evidence, Floats], Fit]
"""It is also given the loop's `guesses`."""


def zero_shot(task: Task) -> Fit:
    tagger = replace(task.source, tagset=task.tagset)
    return Fit(tagger, lambda text: Chain.bio(text.source, text.layout.bounds))


def fit_head(task: Task, evidence: Evidence) -> Head:
    allowed, anchors = anchored(task.pool, evidence)
    return Fragments(task.pool, allowed, np.r_[evidence.told, anchors]).fit()


def bagged(task: Task, evidence: Evidence, rng: np.random.Generator) -> Chain:
    """The pool as scored by a head that saw only the labelled sentences in a bootstrap draw."""
    allowed, anchors = anchored(task.pool, evidence)
    if not len(told := np.r_[evidence.told, anchors]):
        return zero_shot(task).chain(task.pool)
    sentences, places = np.unique(task.pool.layout.sentence_of[told], return_inverse=True)
    drawn = np.isin(places, rng.integers(len(sentences), size=len(sentences)))
    return Fragments(task.pool, allowed, told[drawn]).fit().chain(task.pool)


def head(task: Task, evidence: Evidence, guesses: Floats) -> Fit:
    temperature, marginals = task.source.temperature, None
    fitting = cache(partial(fit_head, task, evidence))
    if np.count_nonzero(evidence.asked) >= calibration.FEWEST_WORDS:
        temperature = _temperature(task, evidence, marginals := held_out(task, evidence, [fitting]))
    fitted = fitting()
    tagger = HeadTagger(
        task.source.network, task.tagset, temperature, featuriser=task.featuriser, head=fitted
    )
    return Fit(tagger, fitted.chain, marginals)


def finetune(task: Task, evidence: Evidence, guesses: Floats, *, soft_weight: float = 0.0) -> Fit:
    """Train from the source on answered sentences, whose unasked words may keep the last model's guess."""
    layout = task.pool.layout
    masks = Targets.masks(evidence.allowed)
    soft = (masks.weights == 0) & (layout.sums(masks.weights) > 0)[layout.sentence_of]
    targets = Targets(np.where(soft[:, None], guesses, masks.tags), soft, masks.weights + soft_weight * soft)
    network = task.source.network.relabelled(task.tagset)
    train(network, layout, targets, FINE_TUNING, seed=task.seed, task="Fine-tuning")
    # Folds would cost four more trainings, and a guess made before its question is held out as well.
    tagger = Tagger(network, task.tagset, _temperature(task, evidence, guesses))
    return Fit(tagger, lambda text: tagger.chain(text.layout))


LEARNERS: dict[str, Learner] = {
    "head": head,
    "finetune": finetune,
    "finetune-soft": partial(finetune, soft_weight=0.2),
}


def learner_named(name: str) -> Learner:
    if name not in LEARNERS:
        raise XlalError(f'"{name}" is not a learner. Choose from {", ".join(LEARNERS)}.')
    return LEARNERS[name]


def held_out(task: Task, evidence: Evidence, meanwhile: Sequence[Job] = ()) -> Floats:
    """Out-of-fold marginals, which are flat far from any answer.

    They are fitted only if the evidence has none, and the jobs in `meanwhile` then share the cores.
    """
    return _out_of_fold(task, evidence, meanwhile) if evidence.held_out is None else evidence.held_out


def _out_of_fold(task: Task, evidence: Evidence, meanwhile: Sequence[Job]) -> Floats:
    """For each word with an answer, its marginals from a head that saw no answer in its sentence."""
    told, (allowed, anchors) = evidence.told, anchored(task.pool, evidence)
    sentences, sentence_of = np.unique(task.pool.layout.sentence_of[told], return_inverse=True)
    folds = (np.random.default_rng(task.seed).permutation(len(sentences)) % FOLDS)[sentence_of]
    marginals = np.full(evidence.allowed.shape, 1 / len(task.tagset), np.float32)

    def judge(fold: int) -> None:
        rest = Fragments(task.pool, allowed, np.r_[told[folds != fold], anchors]).fit(FOLD_STEPS)
        held = Fragments(task.pool, allowed, told[folds == fold])
        marginals[held.words] = held.marginals(rest)

    # A fit keeps to one thread, so it comes out the same however many there are.
    judging = (partial(judge, fold) for fold in range(FOLDS if len(sentences) >= FOLDS else 0))
    jobs: list[Job] = [*meanwhile, *judging]
    list(hardware.a_core_each(lambda job: job(), jobs))
    return marginals


def _temperature(task: Task, evidence: Evidence, held_out: Floats) -> float:
    """Words that only completed an entity are left out: they were picked by their tags."""
    words = evidence.asked & evidence.known
    found = calibration.fit_temperature(held_out[words], evidence.allowed[words].argmax(axis=1))
    return found or task.source.temperature
