"""All that a linguist can see and do. The page and the terminal are two faces of it. It needs no torch."""

from collections.abc import Sequence
from itertools import islice

from xlal.errors import XlalError
from xlal.learning.answers import Answer
from xlal.project import search, spreading, views
from xlal.project.folder import Project
from xlal.project.held_out import Drawer
from xlal.project.history import Action, History, Kind, label_record, respelt
from xlal.project.lists import Shelf
from xlal.project.queue import Queue
from xlal.project.store import Entry, Role
from xlal.project.views import View
from xlal.query.beliefs import Question
from xlal.storage import digest
from xlal.text.tags import Tags

MOST_RESULTS = 100
HISTORY_PAGE = 50


class Session:
    """A change is on disk when its call returns. A repeat of one, with the same `id`, does nothing.

    A team member's has the project as they see it, and takes its questions through the `owner`'s.
    """

    def __init__(self, project: Project, who: str, owner: "Session | None" = None) -> None:
        self.project, self.who = project, who
        self.history = project.history
        self.queue: Queue = owner.queue if owner else Queue(project)
        self.drawer: Drawer = owner.drawer if owner else Drawer(project)
        self.shelf = None if owner else Shelf(project)
        self._guidelines = ""

    def state(self, *, held: bool = False) -> View:
        """The types, the counts and the next question, which is a held-out sentence if `held`."""
        whole = self.queue.project
        whole.sync()
        problem = self.shelf.problem() if self.shelf else None
        for take_in in (self._read_guidelines, whole.adopt_types):
            try:
                take_in()
            except (XlalError, OSError) as error:
                problem = f"{error} Until then, its changes are left aside."
        self.project.sync()
        self.queue.refresh()
        voter = self.project.voter
        question = self.drawer.next(voter) if held else self.queue.next(self.project)
        recent = self.history.live(Kind.ANSWER, Kind.SPREAD, held_out=None)
        last = next(
            (action for action in recent if (action.who, action.vote) == (self.who, bool(voter))), None
        )
        return {
            # A browser keeps unsent answers under this, and two people may share one.
            "id": self.project.store.settings["id"] + (f"-{digest(voter)}" if voter else ""),
            "name": self.project.name,
            "language": self.project.conventions.language,
            "who": self.who,
            "member": bool(voter),
            "types": [each.record() for each in self.history.types],
            "guidelines": self._guidelines,
            "problem": problem,
            "revision": self.history.through,
            "answers": len(
                {each.labels[0].question for each in self.history.live(Kind.ANSWER, held_out=held)}
            ),
            "unlearnt": self.queue.unlearnt(),
            "last": last and views.action_view(self.project, last),
            "question": question and self.view(question),
            "finished": question is None and (held or self.queue.is_final()),
        }

    def view(self, question: Question) -> View:
        self._entry(question)
        timed = bool(self.queue.plan and self.queue.plan.timed)
        history = History() if self.queue.is_check(question, self.project) else self.history
        return views.question_view(
            self.project, question, self.queue.proposal(question), timed=timed, history=history
        )

    def answer(
        self,
        id: str | None,
        question: Question,
        tags: Tags,
        *,
        bad_text: bool = False,
        note: str = "",
        replaces: int | None = None,
        seconds: float = 0,
    ) -> None:
        """`tags` has one for each word of the sentence, and `None` for any that the answer is silent on."""
        with self.project.writing():
            if id in self.history.ids:
                return
            entry = self._entry(question)
            if len(tags) != len(entry.sentence):
                raise XlalError(f"Give {len(entry.sentence)} tags, one a word, with null for the unknown.")
            # A page that was open while a type was renamed still sends the old name.
            former = self.history.former_names()
            tags = respelt(tags, {name: self.history.name_now(name) for name in former})
            Answer(question, 0, tags).check_against(entry.sentence, self.project.tagset)
            if replaces is not None and self._action(replaces) not in self.history.answers_to(question):
                raise XlalError(f"Entry {replaces} of the history is not an answer to this question.")
            self.project.append(
                Kind.ANSWER,
                self.who,
                id=id,
                seconds=seconds,
                labels=[label_record(question, [None] * len(tags) if bad_text else tags)],
                checked=self.history.names,
                held_out=entry.role == Role.HELD_OUT,
                bad_text=bad_text,
                note=note.strip(),
                replaces=replaces,
                odds=self.drawer.odds(entry.id, self.project.voter) if entry.role == Role.HELD_OUT else 1.0,
            )

    def undo(self, id: str | None, number: int, *, restore: bool = False) -> None:
        with self.project.writing():
            if id not in self.history.ids:
                action, voter = self._action(number), self.project.voter
                if restore and voter and number in self.history.struck:
                    raise XlalError(
                        "The project's owner took that answer back. Ask them, or answer it again."
                    )
                self.project.append(Kind.RESTORE if restore else Kind.UNDO, self.who, id=id, target=number)
                if not restore and action.kind == Kind.ANSWER and action.labels[0].who == (voter or ""):
                    # They are shown it again, so nobody else is.
                    (self.drawer if action.held_out else self.queue).leases.give(
                        voter, action.labels[0].question
                    )

    def occurrences(self, number: int) -> View:
        self.project.sync()
        return spreading.preview(self.project, self._action(number))

    def spread(
        self, id: str | None, number: int, chosen: Sequence[tuple[int, int]], *, seconds: float = 0
    ) -> None:
        """Give an answer's label to the occurrences at these (sentence, first word) places, as one action."""
        with self.project.writing():
            if id not in self.history.ids:
                source = self._action(number)
                body = {"labels": spreading.labels(self.project, source, chosen), "checked": source.checked}
                self.project.append(Kind.SPREAD, self.who, id=id, seconds=seconds, source=number, **body)

    def search(self, typed: str) -> View:
        self.project.sync()
        found = list(islice(search.matches(self.project.store, typed), MOST_RESULTS + 1))
        return {
            "results": [
                views.excerpt(self.project, each) | {"label": self._label(each)}
                for each in found[:MOST_RESULTS]
            ],
            "more": len(found) > MOST_RESULTS,
        }

    def past(self, before: int | None = None) -> View:
        """A page of the history, latest first."""
        self.project.sync()
        earlier = (
            each for each in reversed(self.history.actions.values()) if not before or each.number < before
        )
        page = list(islice(earlier, HISTORY_PAGE + 1))
        return {
            "entries": [views.action_view(self.project, action) for action in page[:HISTORY_PAGE]],
            "more": len(page) > HISTORY_PAGE,
        }

    def _read_guidelines(self) -> None:
        self._guidelines = self.project.guidelines()

    def _entry(self, question: Question) -> Entry:
        entry = self.project.store.entry(question.sentence)
        length = len(entry.sentence)
        if entry.role not in (Role.POOL, Role.HELD_OUT):
            raise XlalError(f"Sentence {entry.id} was dropped as {entry.role}, and cannot be labelled.")
        if not 0 <= question.start < question.stop <= length:
            raise XlalError(f"Sentence {entry.id} has words 0 to {length - 1}, and stop is after start.")
        if entry.role == Role.HELD_OUT and question.stop - question.start < length:
            raise XlalError(f"Sentence {entry.id} is held out, and is labelled whole.")
        return entry

    def _action(self, number: int) -> Action:
        if number not in self.history.actions:
            raise XlalError(f"The history has no answer numbered {number}.")
        return self.history.actions[number]

    def _label(self, words: Question) -> str | None:
        length = len(self.project.store.entry(words.sentence).sentence)
        tag = self.history.tags(words.sentence, length)[words.start]
        return tag and (tag[2:] or tag)
