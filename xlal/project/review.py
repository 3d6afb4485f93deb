"""Answers that the owner should look at: where people disagree, then those that the model most doubts."""

from collections.abc import Iterator
from itertools import chain, combinations, islice

from xlal.project import views
from xlal.project.cached import Plan
from xlal.project.folder import Project
from xlal.project.history import Action, History, Kind
from xlal.project.views import View
from xlal.query.beliefs import Question
from xlal.text.tags import UNTYPED

PAGE = 50


def review(project: Project, plan: Plan | None) -> View:
    """The owner's answer about an item's question settles it."""
    history = project.history
    disputed = list(disagreements(history))
    listed = {action.number for _, actions in disputed for action in actions}
    doubted = (history.actions[number] for number in (plan.doubted if plan else ()) if number not in listed)
    items = chain(
        (("disagreement", *each) for each in disputed),
        (("doubt", each.labels[0].question, [each]) for each in doubted if _is_open(history, each)),
    )
    page = [
        {
            "reason": reason,
            "excerpt": views.excerpt(project, question),
            "answers": [views.action_view(project, action) for action in actions],
        }
        for reason, question, actions in islice(items, PAGE + 1)
    ]
    return {"items": page[:PAGE], "more": len(page) > PAGE}


def disagreements(history: History) -> Iterator[tuple[Question, list[Action]]]:
    """The words that votes differ on and the owner has not labelled, within a question that holds them."""
    votes = (action for action in history.live(Kind.ANSWER, held_out=None) if action.vote)
    for sentence in dict.fromkeys(action.labels[0].question.sentence for action in votes):
        standing = [action for action, _ in history.labels(sentence) if action.kind != Kind.SPREAD]
        settled = {word for action in standing if not action.vote for word in _said(action)}
        latest = {(each.who, each.labels[0].question): each for each in standing if each.vote}
        words, parties = set[int](), dict[int, Action]()
        for one, other in combinations(latest.values(), 2):
            if one.who != other.who and (found := _differences(one, other) - settled):
                words |= found
                parties |= {one.number: one, other.number: other}
        if words:
            asked = [each.labels[0].question for each in parties.values()]
            start, stop = (
                min(*words, *(q.start for q in asked)),
                max(max(words) + 1, *(q.stop for q in asked)),
            )
            yield Question(sentence, start, stop), list(parties.values())


def _said(action: Action) -> dict[int, str]:
    label = action.labels[0]
    return {word: tag for word, tag in enumerate(label.tags, label.start) if tag}


def _differences(one: Action, other: Action) -> set[int]:
    """A name of unknown type agrees with one of any."""

    def alike(a: str, b: str) -> bool:
        return a == b or (a[0] == b[0] and UNTYPED in (a[2:], b[2:]))

    first, second = _said(one), _said(other)
    return {word for word in first.keys() & second.keys() if not alike(first[word], second[word])}


def _is_open(history: History, action: Action) -> bool:
    """The owner has neither answered its question since, nor given it as a second thought."""
    answers = history.answers_to(action.labels[0].question)
    looked_at = any(not each.vote and history.state(each.number) == "live" for each in answers[1:])
    return history.state(action.number) == "live" and not looked_at
