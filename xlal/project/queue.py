"""Which question comes next for each person, from the model's latest plan and the answers given since."""

from collections.abc import Container, Iterator
from itertools import chain, islice, takewhile

from xlal.project.cached import Plan, Proposal
from xlal.project.checks import check_due
from xlal.project.folder import Project
from xlal.project.history import History, Kind
from xlal.project.leases import Leases
from xlal.project.team import Team
from xlal.project.variety import RECENT, Look
from xlal.query.beliefs import Question
from xlal.query.routing import first_rank
from xlal.text.tags import Tags

# A person never gets this far ahead of the model. A script would, and its answers would teach little.
MOST_UNLEARNT = 100
MORE_FOR_A_MEMBER = 10


def most_unlearnt(history: History) -> int:
    return MOST_UNLEARNT + MORE_FOR_A_MEMBER * Team.of(history).size


class Queue:
    """One serves the owner and the whole team."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.plan: Plan | None = None
        self.leases = Leases()
        self._stamp: object = None
        self._served: dict[Question, tuple[Proposal, int]] = {}
        self._leased_at: dict[str | None, int] = {}  # the last entry of the log then
        self._checks: dict[str | None, Question | None] = {}

    def refresh(self) -> None:
        """Take up a newer plan. If the cache is deleted, the last one serves until the next."""
        try:
            file = (self.project.cache / Plan.FILE).stat()
        except OSError:
            return
        stamp = file.st_ino, file.st_mtime_ns, file.st_size
        if stamp != self._stamp and (plan := Plan.read(self.project)):
            self.plan, self._stamp = plan, stamp

    def unlearnt(self) -> int:
        """The answers that the plan knows nothing of."""
        through = self.plan.through if self.plan else 0
        answers = self.project.history.live(Kind.ANSWER)
        return sum(1 for _ in takewhile(lambda action: action.number > through, answers))

    def is_final(self) -> bool:
        """Whether the plan holds all that is left to ask. An undo opens words that it took for answered."""
        return (
            self.plan is not None and self.plan.final and self.project.history.last_undo <= self.plan.through
        )

    def next(self, seen: Project) -> Question | None:
        """For the person who sees the project as `seen`. In a team, it is theirs until it is answered."""
        who, everyone = seen.voter, self.project.history
        if not Team.of(everyone).size:
            return self._fresh(seen, ())
        if (held := self.leases.of(who)) and not self._is_done(held, seen):
            return self.leases.give(who, held)
        busy = set(self.leases.others(who).values())

        def usable(question: Question) -> bool:
            """Without its guess a check would stand out, and Enter would say that it has no names."""
            return question.sentence not in busy and question in self._served

        risks = self.plan.risks if self.plan else {}
        self._checks[who] = check = check_due(everyone, seen.history, who, usable, risks) if who else None
        self._leased_at[who] = everyone.through
        return self.leases.give(who, check or self._fresh(seen, busy))

    def is_check(self, question: Question, seen: Project) -> bool:
        """Whether it is being put to this person again, or for a second opinion."""
        return self._checks.get(seen.voter) == question and not self._is_done(question, seen)

    def proposal(self, question: Question) -> Proposal | None:
        """What the model said when this question was served, under today's names for the types."""
        if question not in self._served:
            return None
        (proposal, since), history = self._served[question], self.project.history
        guess = tuple(tag[:2] + history.name_now(tag[2:], since) for tag in proposal.guess)
        if not set(guess) <= set(self.project.tagset.tags):
            return None
        seeking = proposal.seeking and history.name_now(proposal.seeking, since)
        return proposal.model_copy(update={"guess": guess, "seeking": seeking})

    def _is_done(self, held: Question, seen: Project) -> bool:
        if self._checks.get(seen.voter) == held:
            return any(each.number > self._leased_at[seen.voter] for each in seen.history.answers_to(held))
        return self.project.history.covers(held)

    def _fresh(self, seen: Project, busy: Container[int]) -> Question | None:
        history = self.project.history
        if self.plan is None or (self.unlearnt() >= most_unlearnt(history) and not self.plan.final):
            return None
        latest = [action.labels[0] for action in islice(seen.history.live(Kind.ANSWER), RECENT)]
        recent = [self._look(label.question, label.start, label.tags) for label in latest]
        best: tuple[int, Proposal] | None = None
        for proposal in self._offers(self.plan, seen.voter, busy):
            look = self._look(proposal.question, proposal.guess_start, proposal.guess)
            if (sameness := look.sameness(recent)) < (best[0] if best else RECENT + 1):
                best = sameness, proposal
            if not sameness:
                break
        if best is None:
            return None
        self._served[best[1].question] = best[1], self.plan.through
        return best[1].question

    def _offers(self, plan: Plan, who: str | None, busy: Container[int]) -> Iterator[Proposal]:
        """A member leaves the best to those at work who give more right answers a second."""
        at_work = {name: pace for name, pace in plan.paces.items() if name == who or self.leases.of(name)}
        free = (
            each
            for each in plan.proposals
            if each.question.sentence not in busy and not self.project.history.covers(each.question)
        )
        left = list(
            islice(free, first_rank(who, plan.accuracies, at_work, len(plan.proposals)) if who else 0)
        )
        return chain(free, reversed(left))

    def _look(self, question: Question, start: int, tags: Tags) -> Look:
        sentence = self.project.store.entry(question.sentence).sentence
        return Look.of(sentence, question, start, tags)
