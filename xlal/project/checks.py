"""Questions that have been answered before: by someone else, for agreement, or by the same person."""

from collections.abc import Callable, Mapping
from itertools import islice

from xlal.project.history import Action, History, Kind
from xlal.project.team import Team
from xlal.query.beliefs import Question
from xlal.query.routing import second_opinion

REPEAT_EVERY = 50
# Answers between a question and its repeat, so that it is judged again and not remembered.
REPEAT_AFTER = 30
LATEST = 300  # The answers among which a second opinion is sought.


def check_due(
    everyone: History, own: History, who: str, usable: Callable[[Question], bool], risks: Mapping[int, float]
) -> Question | None:
    """For a member's next turn. It takes only a question that is `usable`."""
    answers = list(own.live(Kind.ANSWER))
    turn, overlap = len(answers) + 1, Team.of(everyone).overlap

    def is_free(action: Action, history: History) -> bool:
        question = action.labels[0].question
        return usable(question) and _only_answer(history, action) and not everyone.is_bad(question.sentence)

    if turn % REPEAT_EVERY == REPEAT_EVERY - 1:
        return next((each.labels[0].question for each in answers[REPEAT_AFTER:] if is_free(each, own)), None)
    if int(turn * overlap) == int((turn - 1) * overlap):
        return None
    latest = islice(everyone.live(Kind.ANSWER), LATEST)
    lone = [each for each in latest if is_free(each, everyone) and not own.covers(each.labels[0].question)][
        ::-1
    ]
    asked = [(each.labels[0].question, each.labels[0].who) for each in lone]
    place = second_opinion(who, asked, (risks.get(each.number, 0.0) for each in lone))
    return None if place is None else asked[place][0]


def _only_answer(history: History, action: Action) -> bool:
    return len(history.answers_to(action.labels[0].question)) == 1
