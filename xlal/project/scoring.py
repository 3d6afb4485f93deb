"""How good the head is, and how fast it is still learning, from the answers alone.

Earlier heads are fitted again, not remembered, so they are scored on today's held-out set, with today's
corrections, and nothing is lost with the cache.
"""

from collections.abc import Sequence
from typing import Any

from xlal.evaluation import sampling
from xlal.evaluation.resampling import compare, intervals
from xlal.evaluation.scores import Counts, percentages, tally
from xlal.learning import learners
from xlal.learning.answers import Evidence
from xlal.learning.team import consensus
from xlal.model.features import Features
from xlal.model.tagger import Prediction, Tagger
from xlal.project.cached import Estimate, HeldOutScores, Point, Scores
from xlal.project.folder import Project
from xlal.project.held_out import TestSet
from xlal.project.history import Action, Kind
from xlal.project.pupil import Pupil
from xlal.text.tags import spans_in

STEPS = 4


def scores(pupil: Pupil) -> Scores:
    through, test, actions = pupil.history.through, TestSet.of(pupil.project), pupil.actions()
    texts = [pupil.features(ids) for ids in (pupil.encodings.first, [*test.ids, *test.unlabelled]) if ids]
    imported = [action for action in actions if action.kind == Kind.IMPORT]
    given = [action for action in actions if action.kind != Kind.IMPORT]
    stages = [[], *(imported + given[: len(given) * step // STEPS] for step in range(1, STEPS + 1))]
    words, tagged = zip(*(_tagged(pupil, stage, texts) for stage in stages), strict=True)
    minutes = [pupil.history.minutes(through=stage[-1].number if stage else 0) for stage in stages]
    counts = [_counts(test, tags[1]) for tags in tagged] if test.ids else []
    f1 = [_estimate(counts[stage]) if counts else None for stage in range(len(stages))]
    curve = [Point(words=w, minutes=m, f1=f) for w, m, f in zip(words, minutes, f1, strict=True)]
    half = STEPS // 2
    held_out = None
    if counts:
        recent, hours = _lead(counts[-1], counts[half]), (minutes[-1] - minutes[half]) / 60
        held_out = HeldOutScores(
            sentences=len(test.ids),
            names=sum(span.type in test.types for tags in test.corpus.full_tags() for span in spans_in(tags)),
            types=test.types,
            f1=_estimate(counts[-1]),
            zero_shot=_estimate(counts[0]),
            gain=_lead(counts[-1], counts[0]),
            recent_gain=recent,
            gain_per_hour=recent.value / hours if hours >= 1 / 60 else None,
        )
    stability = tally(tagged[-1][0].tags, tagged[half][0].tags).scores().f1 if given else None
    chances = dict(
        zip(test.unlabelled, sampling.chances(tagged[-1][-1])[len(test.ids) :].tolist(), strict=False)
    )
    return Scores(through=through, curve=curve, held_out=held_out, stability=stability, chances=chances)


def on_held_out(project: Project, model: Tagger) -> dict[str, Any]:
    """A tagger's `f1`, if any held-out `sentences` are labelled."""
    test = TestSet.of(project)
    f1 = _estimate(_counts(test, model.predict(test.sentences))) if test.ids else None
    return {"f1": f1, "sentences": len(test.ids)}


def _counts(test: TestSet, prediction: Prediction) -> Counts:
    sides = (test.corpus, prediction.first(len(test.ids)).corpus())
    counts = tally(*(side.with_types(test.types, only=True).full_tags() for side in sides))
    return test.levelled(counts, prediction).overall


def _estimate(counts: Counts) -> Estimate:
    return Estimate(value=percentages(counts.sum(axis=0))[2], interval=intervals(counts).f1)


def _lead(first: Counts, second: Counts) -> Estimate:
    lead = compare(first, second)
    return Estimate(value=lead.difference, interval=lead.interval)


def _tagged(
    pupil: Pupil, actions: Sequence[Action], texts: Sequence[Features]
) -> tuple[int, list[Prediction]]:
    """The words that these actions label, and the texts as a head that learnt just those tags them."""
    task = pupil.task()
    answers = pupil.answers(actions)
    if any(answer.who for answer in answers):
        answers = consensus(answers, task.pool.layout, task.tagset).answers
    evidence = Evidence.of(answers, task.pool.layout, task.tagset)
    chain = learners.fit_head(task, evidence).chain if len(evidence.told) else learners.zero_shot(task).chain
    words = sum(action.labels[0].cost.words for action in actions if action.kind != Kind.SPREAD)
    return words, [Prediction.of(chain(text), text.layout, task.tagset, 1.0) for text in texts]
