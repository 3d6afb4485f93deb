"""A team's votes, aggregated without the model."""

from dataclasses import replace

from xlal.learning.team import consensus
from xlal.project.folder import Project
from xlal.project.history import Kind
from xlal.text.layout import Layout


def settle(project: Project) -> None:
    """From now on, this project's history gives each vote less the claims that lost. Nothing is stored."""
    history = project.history
    actions = sorted(history.live(Kind.ANSWER, Kind.IMPORT, held_out=None), key=lambda each: each.number)
    if not (votes := [action for action in actions if action.vote]):
        return
    ids = sorted({action.labels[0].question.sentence for action in votes})
    places = {id: place for place, id in enumerate(ids)}
    answers = [
        replace(label.moved_to(places[label.question.sentence]), unchecked=history.unchecked(action))
        for action in actions
        if (label := action.labels[0]).question.sentence in places
    ]
    text = Layout([entry.sentence for entry in project.store.entries(ids)])
    for action, kept in zip(votes, consensus(answers, text, project.tagset).answers, strict=False):
        history.actions[action.number] = replace(action, labels=(replace(action.labels[0], tags=kept.tags),))
