"""Who answers what: value x P(correct) / cost (Donmez and Carbonell 2008), with nobody left idle."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from statistics import fmean

from xlal.query.costs import MODELLED

HORIZON = 60.0  # Seconds.


def first_rank(
    who: str,
    accuracies: Mapping[str, float],
    seconds: Mapping[str, float],
    waiting: int,
    *,
    horizon: float = HORIZON,
) -> int:
    """The place, among so many `waiting` questions ranked by value, of the one for `who` to take.

    `seconds` an answer are given for those at work. Whoever gives more right answers a second than `who` is
    left the best questions, as many as they will answer within the `horizon`. A newcomer counts as average.
    """
    usual_accuracy = fmean(accuracies.values() or [1.0])
    paces = {who: fmean(seconds.values() or [MODELLED.question]), **seconds}
    paces = {name: max(pace, 0.1) for name, pace in paces.items()}
    worth = {name: accuracies.get(name, usual_accuracy) / pace for name, pace in paces.items()}
    left = sum(horizon / pace for name, pace in paces.items() if worth[name] > worth[who])
    return max(min(int(left), waiting - 1), 0)


def second_opinion(who: str, answers: Sequence[tuple[Hashable, str]], risks: Iterable[float]) -> int | None:
    """Which of these (question, who answered it) `who` should answer again, if any.

    It is the riskiest whose question only one other member has answered. Answers past the last risk wait.
    """
    people = defaultdict(set)
    for question, name in answers:
        people[question].add(name)
    latest = {
        question: (risk, place)
        for place, ((question, _), risk) in enumerate(zip(answers, risks, strict=False))
    }
    lone = (
        each
        for question, each in latest.items()
        if len(people[question]) == 1 and not people[question] & {who, ""}
    )
    return max(lone, default=(0.0, None))[1]
