"""How much each member has done, and how far they agree with each other and with themselves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from xlal.aggregation.agreement import Overlap, agreement
from xlal.learning.answers import UNTYPED_TAGS
from xlal.project.cached import Plan
from xlal.project.folder import Project
from xlal.project.history import Action, Kind
from xlal.project.review import disagreements
from xlal.project.team import Team
from xlal.query.beliefs import Question
from xlal.text.tags import Tags


def teamwork(project: Project) -> dict[str, Any]:
    """docs/teams.md describes the fields. The owner sees the votes, so takes no part in their agreement."""
    history, team, plan = project.history, Team.of(project.history), Plan.read(project)
    by_person: defaultdict[str, list[Action]] = defaultdict(list)
    by_sentence: defaultdict[int, defaultdict[str, list[Action]]] = defaultdict(lambda: defaultdict(list))
    for action in reversed(list(history.live(Kind.ANSWER, held_out=None))):
        if action.vote:
            by_person[action.who].append(action)
            by_sentence[action.labels[0].question.sentence][action.who].append(action)
    shared = (each for each in by_sentence.values() if len(each) > 1)
    found = agreement({who: _tags(project, own) for who, own in each.items()} for each in shared)
    links = {name: "open" if hash else "revoked" for name, hash in team.hashes.items()}
    return {
        "members": {
            name: {
                "link": links.get(name),
                "answers": len(by_person[name]),
                "minutes": sum(action.seconds for action in by_person[name]) / 60,
                "accuracy": plan.accuracies.get(name) if plan else None,
                **_consistency(project, by_person[name]),
            }
            for name in sorted({*links, *by_person})
        },
        "overlap": team.overlap,
        "url": team.url or None,
        "agreement": {
            "words": found.words,
            "f1": found.f1,
            "alpha": found.alpha,
            "pairs": [
                {"members": pair, "words": each.words, "f1": each.f1} for pair, each in found.pairs.items()
            ],
        },
        "disagreements": sum(1 for _ in disagreements(history)),
    }


def as_lines(report: dict[str, Any]) -> Iterator[str]:
    if not report["members"]:
        yield "The project has no team. Give someone a link with --add NAME."
    for name, member in report["members"].items():
        facts = [f"{member['answers']:,} answers in {member['minutes']:,.0f} minutes"]
        if member["accuracy"] is not None:
            facts.append(f"about {member['accuracy']:.0%} right")
        if member["repeats"]:
            facts.append(f"the same on {member['consistent']} of {member['repeats']} repeats")
        facts += {"open": [], "revoked": ["link revoked"], None: ["by packet"]}[member["link"]]
        yield f"{name}: {'; '.join(facts)}"
    if (agreed := report["agreement"])["words"]:
        f1, alpha = _figure(agreed["f1"], ".1f"), _figure(agreed["alpha"], ".2f")
        yield f"Agreement on {agreed['words']:,} words: span F1 {f1}, Krippendorff's alpha {alpha}"
        yield f"Disagreements to review: {report['disagreements']:,}"


def _figure(value: float | None, style: str) -> str:
    return "undefined" if value is None else format(value, style)


def _tags(project: Project, actions: Iterable[Action]) -> Tags:
    """One person's in one sentence. A name of unknown type agrees and disagrees with nothing."""
    numbers = {action.number: action.labels[0].question.sentence for action in actions}
    (sentence,) = set(numbers.values())
    others = {action.number for action, _ in project.history.labels(sentence)} - numbers.keys()
    tags = project.history.tags(sentence, len(project.store.entry(sentence).sentence), without=others)
    return [None if tag in UNTYPED_TAGS else tag for tag in tags]


def _consistency(project: Project, actions: Iterable[Action]) -> dict[str, int]:
    answers: defaultdict[Question, list[Action]] = defaultdict(list)
    for action in actions:
        answers[action.labels[0].question].append(action)
    pairs = ([_tags(project, [action]) for action in each[:2]] for each in answers.values() if len(each) > 1)
    repeats = [overlap for pair in pairs if (overlap := Overlap.of(*pair)).words]
    return {"repeats": len(repeats), "consistent": sum(2 * each.matches == each.found for each in repeats)}
