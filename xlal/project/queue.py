"""Which question comes next, from the model's latest plan and the answers given since."""

from itertools import islice, takewhile

from xlal.project.cached import Plan, Proposal
from xlal.project.folder import Project
from xlal.project.history import Kind
from xlal.project.variety import RECENT, Look
from xlal.query.beliefs import Question
from xlal.text.tags import Tags

# A person never gets this far ahead of the model. A script would, and its answers would teach little.
MOST_UNLEARNT = 100


class Queue:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.plan: Plan | None = None
        self._stamp: object = None
        self._served: dict[Question, tuple[Proposal, int]] = {}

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

    def next(self) -> Question | None:
        if self.plan is None or (self.unlearnt() >= MOST_UNLEARNT and not self.plan.final):
            return None
        history = self.project.history
        latest = [action.labels[0] for action in islice(history.live(Kind.ANSWER), RECENT)]
        recent = [self._look(label.question, label.start, label.tags) for label in latest]
        best: tuple[int, Proposal] | None = None
        for proposal in self.plan.proposals:
            if not history.covers(proposal.question):
                look = self._look(proposal.question, proposal.guess_start, proposal.guess)
                if (sameness := look.sameness(recent)) < (best[0] if best else RECENT + 1):
                    best = sameness, proposal
                if not sameness:
                    break
        if best is None:
            return None
        self._served[best[1].question] = best[1], self.plan.through
        return best[1].question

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

    def _look(self, question: Question, start: int, tags: Tags) -> Look:
        sentence = self.project.store.entry(question.sentence).sentence
        return Look.of(sentence, question, start, tags)
