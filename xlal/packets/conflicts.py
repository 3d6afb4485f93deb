"""Where an answer contradicts someone else's."""

from collections.abc import Iterator
from dataclasses import dataclass

from xlal.project.folder import Project
from xlal.project.history import Action, whole_tags
from xlal.text.sentence import Sentence
from xlal.text.spelling import printable
from xlal.text.tags import OUTSIDE, UNTYPED, Tags, spans_in


@dataclass(frozen=True)
class Conflict:
    """Two people's readings of some words. If the other's `overrules`, it is the owner's, and not a vote."""

    place: str
    who: str
    said: str
    other: str
    other_said: str
    overrules: bool

    def __str__(self) -> str:
        other = f"{self.other}, whose answer stands," if self.overrules else self.other
        return printable(f"{self.place}: {self.who} has {self.said}, and {other} has {self.other_said}")


def conflicts(project: Project, action: Action) -> Iterator[Conflict]:
    sentence = project.store.entry(action.labels[0].question.sentence).sentence
    ours = whole_tags(action.labels[0], len(sentence))
    for other, label in project.history.labels(action.labels[0].question.sentence):
        theirs, unchecked = whole_tags(label, len(sentence)), project.history.unchecked
        differing = [
            word
            for word, (one, another) in enumerate(zip(ours, theirs, strict=True))
            if one and another and not _allows(one, another, unchecked(action))
            if not _allows(another, one, unchecked(other))
        ]
        if differing and (other.who, other.vote) != (action.who, True):
            names = (*spans_in(ours), *spans_in(theirs))
            touched = [name for name in names if any(name.start <= word < name.stop for word in differing)]
            words = range(min(name.start for name in touched), max(name.stop for name in touched))
            said, other_said = (_reading(sentence, tags, words) for tags in (ours, theirs))
            overrules = other.strength > action.strength
            yield Conflict(sentence.place(), action.who, said, other.who, other_said, overrules)


def _allows(tag: str, other: str, unchecked: tuple[str, ...]) -> bool:
    return tag in (other, other[:2] + UNTYPED) or (tag == OUTSIDE and other[2:] in unchecked)


def _reading(sentence: Sentence, tags: Tags, words: range) -> str:
    names = [
        f'"{sentence.phrase(name.start, name.stop)}" as {name.type}'
        for name in spans_in(tags)
        if name.start < words.stop and name.stop > words.start
    ]
    return " and ".join(names) or f'no name in "{sentence.phrase(words.start, words.stop)}"'
