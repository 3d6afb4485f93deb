"""Sentences and answers as the page and the terminal show them. docs/http-api.md describes each field."""

from dataclasses import asdict
from typing import Any

from xlal.learning.answers import Answer
from xlal.project.cached import Proposal
from xlal.project.folder import Project
from xlal.project.history import Action, History, Kind, whole_tags
from xlal.project.store import Role
from xlal.query.beliefs import Question
from xlal.text.spelling import is_right_to_left
from xlal.text.tags import OUTSIDE, Tags, completed, spans_in

View = dict[str, Any]

EXCERPT_WORDS = 7


def question_view(
    project: Project,
    question: Question,
    proposal: Proposal | None,
    *,
    timed: bool,
    history: History | None = None,
) -> View:
    """If it has an answer in the `history`, by default the project's, that is there to be corrected.

    In a `timed` session a single word is answered as stretches are. If one key answered it, the Enter that
    follows by habit would accept the next question unseen.
    """
    entry, history = project.store.entry(question.sentence), history or project.history
    sentence, length = entry.sentence, len(entry.sentence)
    answers = [each for each in history.answers_to(question) if each.vote == bool(project.voter)]
    standing = [action.number for action in answers if history.state(action.number) == "live"]
    others = {action.number for action, _ in history.labels(entry.id)} - set(standing)
    votes = {action.number for action, _ in history.labels(entry.id) if action.vote and not project.voter}
    tags, known = (
        history.tags(entry.id, length, without=numbers) for numbers in (others, {*standing, *votes})
    )
    if votes and not standing:
        proposal = _as_voted(question, history.tags(entry.id, length)) or proposal
    held_out = entry.role == Role.HELD_OUT
    whole = held_out or 1 < question.stop - question.start == length
    guess = _guess(proposal, known) if proposal else None
    several = whole or timed or (question.stop - question.start > 1 and bool(guess or answers))
    if several and standing and not held_out:
        # Saving it again must not undo, unseen, what later answers have overruled.
        kept: list[str | None] = [None] * length
        for action, label, claim in history.claims(entry.id):
            if whole or action.number in standing:
                kept[label.start + claim.start : label.start + claim.stop] = label.tags[claim]
        tags = kept
    elif several and answers and not standing:
        tags = _before_accepting(whole_tags(answers[-1].labels[0], length), guess or [None] * length)
    return asdict(question) | {
        "words": sentence.words,
        "gaps": sentence.gaps,
        "rtl": is_right_to_left("".join(sentence.words)),
        "place": sentence.place(),
        "held_out": held_out,
        "whole": whole,
        "several": several,
        "guess": guess,
        "seeking": proposal and proposal.seeking,
        "known": known,
        "tags": tags,
        "replaces": max(standing, default=None),
        "note": history.actions[standing[-1]].note if standing else "",
    }


def _as_voted(question: Question, tags: Tags) -> Proposal | None:
    """The owner is shown the latest votes as a guess, to accept or correct."""
    if not any(tags[question.start : question.stop]):
        return None
    guess = tuple(tag or OUTSIDE for tag in tags)
    start, stop = completed(guess, question.start, question.stop)
    return Proposal(question=question, guess_start=start, guess=guess[start:stop])


def _before_accepting(answer: Tags, guess: Tags) -> Tags:
    """An undo takes back what Enter added: the guessed names, and the plain words. The corrections stay."""
    tags = [
        None if own == OUTSIDE and guessed in (None, OUTSIDE) else own
        for own, guessed in zip(answer, guess, strict=True)
    ]
    for span in set(spans_in(answer)) & set(spans_in(guess)):
        tags[span.start : span.stop] = [None] * (span.stop - span.start)
    return tags


def excerpt(project: Project, words: Question) -> View:
    """Some words, and a little of their sentence on each side."""
    sentence = project.store.entry(words.sentence).sentence
    first, last = max(words.start - EXCERPT_WORDS, 0), min(words.stop + EXCERPT_WORDS, len(sentence))
    text, gaps = sentence.phrase(words.start, words.stop), sentence.gaps
    before = sentence.phrase(first, words.start) + gaps[words.start - 1] if words.start else ""
    after = gaps[words.stop - 1] + sentence.phrase(words.stop, last) if words.stop < last else ""
    return asdict(words) | {
        "before": "… " * (first > 0) + before,
        "text": text,
        "after": after + " …" * (last < len(sentence)),
        "rtl": is_right_to_left(before + text + after),
    }


def _guess(proposal: Proposal, known: Tags) -> Tags:
    """For every word. It stops short of words answered since, so that accepting it overrules nothing."""
    asked, first = proposal.question, proposal.guess_start
    start, stop = asked.start, asked.stop
    while start > first and not known[start - 1]:
        start -= 1
    while stop < first + len(proposal.guess) and not known[stop]:
        stop += 1
    head, *rest = proposal.guess[start - first : stop - first]
    return whole_tags(Answer(asked, start, (f"B{head[1:]}" if head != OUTSIDE else head, *rest)), len(known))


def action_view(project: Project, action: Action) -> View:
    label = action.labels[0]
    sentence = project.store.entry(label.question.sentence).sentence
    several = action.held_out or action.kind == Kind.IMPORT or label.question.stop - label.question.start > 1
    about = action.subject if not several or action.verdict != "not a name" else None
    said = [
        {
            "text": sentence.phrase(label.start + claim.start, label.start + claim.stop),
            "label": str(label.tags[claim.start])[2:] or OUTSIDE,
        }
        for claim in sorted(label.claims(), key=lambda claim: claim.start)
        if not several or label.tags[claim.start] != OUTSIDE
    ]
    return {name: getattr(action, name) for name in ("number", "kind", "who", "at", "seconds", "note")} | {
        "held_out": action.held_out,
        "state": project.history.state(action.number),
        "verdict": action.verdict,
        "question": asdict(label.question),
        "excerpt": excerpt(project, about[0] if about else label.question),
        "said": said,
        "count": len(action.labels),
        "spreadable": about is not None,
    }


def context_view(project: Project, sentence: int, reach: int) -> View:
    around = project.store.around(project.store.entry(sentence).id, reach)
    texts = {entry.id: entry.sentence.phrase(0, len(entry.sentence)) for entry in around}
    return {
        "before": [text for id, text in texts.items() if id < sentence],
        "after": [text for id, text in texts.items() if id > sentence],
    }
