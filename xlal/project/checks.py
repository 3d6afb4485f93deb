"""Questions that have been answered before: by someone else, for agreement, or by the same person."""

from collections.abc import Container

from xlal.project.history import Action, History, Kind
from xlal.project.team import Team
from xlal.query.beliefs import Question

REPEAT_EVERY = 50
# Answers between a question and its repeat, so that it is judged again and not remembered.
REPEAT_AFTER = 30


def check_due(everyone: History, own: History, busy: Container[int]) -> Question | None:
    """For a member's next turn. `busy` are the sentences that others are at work on."""
    answers = list(own.live(Kind.ANSWER))
    turn, overlap = len(answers) + 1, Team.of(everyone).overlap
    if turn % REPEAT_EVERY == REPEAT_EVERY - 1:
        found = (each for each in answers[REPEAT_AFTER:] if _only_answer(own, each))
    elif int(turn * overlap) > int((turn - 1) * overlap):
        found = (
            each
            for each in everyone.live(Kind.ANSWER)
            if each.vote and _only_answer(everyone, each) and not own.covers(each.labels[0].question)
        )
    else:
        return None
    questions = (each.labels[0].question for each in found)
    return next(
        (each for each in questions if each.sentence not in busy and not everyone.is_bad(each.sentence)), None
    )


def _only_answer(history: History, action: Action) -> bool:
    return len(history.answers_to(action.labels[0].question)) == 1
