"""The log replayed: which answers stand, under today's names for the types."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from xlal.learning.answers import Answer, standing
from xlal.project.types import EntityType
from xlal.query.beliefs import Question
from xlal.text.tags import OUTSIDE, UNTYPED, Tags, types_in


class Kind(StrEnum):
    ANSWER = "answer"
    IMPORT = "import"  # A sentence from a labelled file.
    SPREAD = "spread"  # One label, put on other occurrences of the same words.
    UNDO = "undo"
    RESTORE = "restore"
    TYPES = "types"
    TEAM = "team"  # A member's link given or revoked, or the overlap set.
    PACKET = "packet"  # Questions sent away.


@dataclass(frozen=True)
class Action:
    """An entry of the log that labels words. Its questions name sentences by their ids.

    `checked` are the types that were on offer. It corrects the answers to its question up to the one that it
    `replaces`. A propagation's `source` is the answer that it copies. A held-out sentence was drawn at `odds`
    times the chance of a uniform draw. A `vote` is a team member's, given without seeing the others'.
    """

    number: int
    id: str
    kind: Kind
    who: str
    at: str
    seconds: float
    labels: tuple[Answer, ...]
    checked: tuple[str, ...]
    held_out: bool = False
    bad_text: bool = False
    note: str = ""
    replaces: int | None = None
    source: int | None = None
    odds: float = 1.0
    vote: bool = False

    @property
    def strength(self) -> tuple[bool, bool]:
        """Propagated labels are weakest, and then votes."""
        return self.kind != Kind.SPREAD, not self.vote

    @property
    def subjects(self) -> list[tuple[Question, str]]:
        """The names, then the plain words, that it gives for the words asked about, with their types or O."""
        label, asked, found = self.labels[0], self.labels[0].question, []
        for claim in () if self.held_out or self.kind == Kind.IMPORT else label.claims():
            words = Question(asked.sentence, label.start + claim.start, label.start + claim.stop)
            if words.start < asked.stop and words.stop > asked.start:
                found.append((words, str(label.tags[claim.start])[2:] or OUTSIDE))
        return found

    @property
    def subject(self) -> tuple[Question, str] | None:
        """What a propagation of it copies."""
        return next(iter(self.subjects), None)

    @property
    def verdict(self) -> str:
        """What it says of the words that were asked about."""
        label = self.labels[0]
        asked = range(label.question.start, label.question.stop)
        said = {tag[2:] or tag for word, tag in enumerate(label.tags, label.start) if tag and word in asked}
        if self.bad_text or not said:
            return "bad text" if self.bad_text else "unsure"
        return "not a name" if said == {OUTSIDE} else "untyped name" if UNTYPED in said else "name"


def label_record(question: Question, tags: Tags) -> dict[str, Any]:
    """For the log, from a tag for each word of the sentence. Only the stretch that has any is kept."""
    told = [word for word, tag in enumerate(tags) if tag] or [question.start, question.start - 1]
    asked = [question.sentence, question.start, question.stop]
    return {"question": asked, "start": told[0], "tags": list(tags[told[0] : told[-1] + 1])}


def whole_tags(label: Answer, length: int) -> list[str | None]:
    return [*[None] * label.start, *label.tags, *[None] * (length - label.stretch.stop)]


class History:
    def __init__(self) -> None:
        self.through = 0  # The number of the last entry.
        self.ids: dict[str, int] = {}
        self.actions: dict[int, Action] = {}
        self.undone: set[int] = set()
        self.struck: set[int] = set()  # Undone by the owner, so that no member can restore them.
        self.last_undo = 0
        self.types: list[EntityType] = []
        self.types_since = 0
        self.lessons: list[int] = []  # The entries that change what a model should learn.
        self.renamings: dict[int, dict[str, str]] = {}
        self.team: list[dict[str, Any]] = []  # Entries, as are the packets.
        self.packets: dict[str, dict[str, Any]] = {}
        self._corrections: defaultdict[int, list[int]] = defaultdict(list)
        self._in_sentence: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)

    def replay(self, entries: Iterable[dict[str, Any]]) -> None:
        for entry in entries:
            self.through = self.ids[entry["id"]] = entry["number"]
            names = set(self.names)
            match Kind(entry["kind"]):
                case Kind.UNDO:
                    self.undone.add(entry["target"])
                    self.last_undo = self.through
                    if not entry.get("vote"):
                        self.struck.add(entry["target"])
                case Kind.RESTORE:
                    if not entry.get("vote"):
                        self.struck.discard(entry["target"])
                    self.undone -= {entry["target"]} - self.struck
                case Kind.TYPES:
                    self._retype(entry)
                case Kind.TEAM:
                    self.team.append(entry)
                case Kind.PACKET:
                    self.packets[entry["id"]] = entry
                case kind:
                    self._add(entry | {"kind": kind})
            action = self.actions.get(entry.get("target", self.through))
            if not action.held_out if action else names != set(self.names):
                self.lessons.append(self.through)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.types)

    def state(self, number: int) -> str:
        """`live`, `undone`, or `corrected` by a later action that is not itself undone.

        A propagation stands for as long as its source does, or a correction of that which says the same.
        """
        if number in self.undone:
            return "undone"
        if (source := self.actions[number].source) is not None:
            versions = (
                each for each in (source, *self._corrections.get(source, ())) if self.state(each) == "live"
            )
            upheld = any(self.actions[source].subject in self.actions[each].subjects for each in versions)
            return "live" if upheld else "corrected"
        return "live" if self.undone.issuperset(self._corrections.get(number, ())) else "corrected"

    def live(self, *kinds: Kind, held_out: bool | None = False) -> Iterator[Action]:
        """The actions that stand, of these kinds or else of all, latest first. `None` is both sets."""
        for action in reversed(self.actions.values()):
            wanted = held_out in (action.held_out, None) and (not kinds or action.kind in kinds)
            if wanted and self.state(action.number) == "live":
                yield action

    def labels(self, sentence: int) -> list[tuple[Action, Answer]]:
        """Those that stand in a sentence, each overruling those before it. Votes give way to the owner."""
        found = [
            (self.actions[number], self.actions[number].labels[place])
            for number, place in self._in_sentence.get(sentence, ())
            if self.state(number) == "live"
        ]
        return sorted(found, key=lambda pair: pair[0].strength)

    def claims(self, sentence: int, without: Collection[int] = ()) -> Iterator[tuple[Action, Answer, slice]]:
        """The names and plain words that hold in a sentence, were the actions `without` not there."""
        labels = [(action, label) for action, label in self.labels(sentence) if action.number not in without]
        return ((*labels[place], claim) for place, claim in standing([label for _, label in labels]))

    def tags(
        self, sentence: int, length: int, kinds: Sequence[Kind] = (), without: Collection[int] = ()
    ) -> Tags:
        """A sentence's standing tags, or just those that came from actions of these `kinds`."""
        tags: list[str | None] = [None] * length
        for action, label, claim in self.claims(sentence, without):
            if not kinds or action.kind in kinds:
                tags[label.start + claim.start : label.start + claim.stop] = label.tags[claim]
        return tags

    def answers_to(self, question: Question) -> list[Action]:
        """Standing or not, earliest first. Two tabs can each leave one that stands."""
        actions = (self.actions[number] for number, _ in self._in_sentence.get(question.sentence, ()))
        return [each for each in actions if each.kind != Kind.SPREAD and each.labels[0].question == question]

    def unchecked(self, action: Action) -> tuple[str, ...]:
        """Today's types that were not on offer for it."""
        return tuple(name for name in self.names if name not in action.checked)

    def is_bad(self, sentence: int) -> bool:
        """A member's word for it does not take away what others have labelled there."""
        labels = self.labels(sentence)
        labellers = {label.who for _, label in labels if any(label.tags)}
        return any(each.bad_text and (not each.vote or labellers <= {each.who}) for each, _ in labels)

    def covers(self, question: Question) -> bool:
        """Whether asking it would repeat something."""
        for action, label in self.labels(question.sentence):
            told = (word for word, tag in enumerate(label.tags, label.start) if tag)
            asked = range(label.question.start, label.question.stop) if action.kind == Kind.ANSWER else ()
            if action.bad_text or any(question.start <= word < question.stop for word in (*told, *asked)):
                return True
        return False

    def minutes(self, *, held_out: bool = False, through: float = math.inf) -> float:
        """Active time, that spent on undone answers included."""
        actions = (each for each in self.actions.values() if each.held_out == held_out)
        return sum(each.seconds for each in actions if each.number <= through) / 60

    def used_types(self) -> set[str]:
        """Undone answers count too, as they can be restored."""
        return set(types_in(label.tags for action in self.actions.values() for label in action.labels))

    def former_names(self) -> tuple[str, ...]:
        """Those that types have had, and none has now."""
        return tuple(old for renamed in self.renamings.values() for old in renamed if old not in self.names)

    def name_now(self, name: str, since: int = 0) -> str:
        """Today's name for the type that was called this after entry `since`."""
        for number, renamed in self.renamings.items():
            name = renamed.get(name, name) if number > since else name
        return name

    def _add(self, entry: dict[str, Any]) -> None:
        confirmed, who = entry["kind"] == Kind.ANSWER, entry["who"] if entry.get("vote") else ""
        labels = tuple(
            Answer(Question(*label["question"]), label["start"], tuple(label["tags"]), confirmed, who=who)
            for label in entry["labels"]
        )
        entry["labels"], entry["checked"] = labels, tuple(entry["checked"])
        action = Action(**entry)
        self.actions[action.number] = action
        for earlier in self.answers_to(labels[0].question) if action.replaces else ():
            if earlier.number <= entry["replaces"] and earlier.labels[0].who == who:
                self._corrections[earlier.number].append(action.number)
        for place, label in enumerate(labels):
            self._in_sentence[label.question.sentence].append((action.number, place))

    def _retype(self, entry: dict[str, Any]) -> None:
        self.types = [EntityType(**each | {"examples": tuple(each["examples"])}) for each in entry["types"]]
        self.types_since = entry["number"]
        if renamed := entry["renamed"]:
            self.renamings[entry["number"]] = renamed
            for number, action in self.actions.items():
                labels = tuple(replace(label, tags=respelt(label.tags, renamed)) for label in action.labels)
                checked = tuple(renamed.get(name, name) for name in action.checked)
                self.actions[number] = replace(action, labels=labels, checked=checked)


def respelt(tags: Tags, names: dict[str, str]) -> tuple[str | None, ...]:
    return tuple(tag and tag[:2] + names.get(tag[2:], tag[2:]) for tag in tags)
