"""What goes into a new packet."""

import uuid
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from xlal.packets.packet import Item, Packet
from xlal.project import planning
from xlal.project.adapting import adapt
from xlal.project.examples import Seeker, by_turns
from xlal.project.folder import Project
from xlal.project.history import Kind
from xlal.project.leases import in_packets
from xlal.project.pupil import Pupil
from xlal.project.team import Team
from xlal.project.variety import RECENT, Look
from xlal.query.batch import batch
from xlal.query.beliefs import Question
from xlal.query.costs import Budget

# Questions are chosen from at least this much of the pool, and from any more that a session has read.
WORDS_READ = 50_000


def choose(project: Project, who: str, budget: Budget, held_out: int) -> Packet:
    fresh = _fresh(project, who, budget) if budget.amount else []
    history = project.history
    doubled = list(islice(_second_opinions(project, who), round(Team.of(history).overlap * len(fresh))))
    taken = {item.question.sentence for item in doubled}
    kept = [item for item in fresh if item.question.sentence not in taken][: len(fresh) - len(doubled)]
    items = (*_spaced(project, [*kept, *doubled]), *islice(_held_out(project), held_out))
    return Packet(uuid.uuid4().hex[:12], who, items, history.names, history.through)


def _fresh(project: Project, who: str, budget: Budget) -> list[Item]:
    """The best that no one has answered and no packet holds. Minutes go by this person's own pace."""
    adapt(project)
    pupil, history = Pupil.from_cache(project, quick=True), project.history
    pupil.read_up_to(WORDS_READ)
    sought = (seeker := Seeker(pupil)).wanted()
    loop, answers = planning.askable(pupil, seeker), history.live(Kind.ANSWER)
    seeking = list(islice(by_turns(*(seeker.questions(each, loop) for each in sought)), planning.MOST_SOUGHT))
    budget = replace(budget, prices=planning.own_prices([each for each in answers if each.who == who]))
    questions = batch(loop.beliefs(), budget, np.random.default_rng(history.through), first=seeking)
    ids, path = list(pupil.ids), loop.chain.best_path()
    return [
        Item(replace(each, sentence=ids[each.sentence]), *planning.guess_for(loop, path, each))
        for each in questions
    ]


def _second_opinions(project: Project, who: str) -> Iterator[Item]:
    """Questions that are out with just one other person, at random, with the guess that they were shown."""
    history, tags = project.history, set(project.tagset.tags)
    out, found = Counter(in_packets(history)), {}
    packets = [Packet.of(entry) for entry in history.packets.values()]
    own = {item.question for packet in packets if packet.who == who for item in packet.items}
    for packet in packets:
        for item in packet.items:
            guess = tuple(map(str, packet.respelt(item.guess, history)))
            if out[item.question] == 1 and item.question not in own and guess and tags.issuperset(guess):
                found[item.question.sentence] = replace(item, guess=guess)
    items = list(found.values())
    return (items[place] for place in np.random.default_rng(history.through).permutation(len(items)))


def _held_out(project: Project) -> Iterator[Item]:
    """In their own random order, so that the draw is uniform."""
    sent = {question.sentence for question in in_packets(project.history)}
    for id in project.held_out:
        if id not in sent and not project.history.labels(id):
            yield Item(Question(id, 0, len(project.store.entry(id).sentence)))


def _spaced(project: Project, items: Sequence[Item]) -> Iterator[Item]:
    """Best first, except that each is unlike the last few where it can be."""
    looks = {
        item: Look.of(
            project.store.entry(item.question.sentence).sentence, item.question, item.start, item.guess
        )
        for item in items
    }
    recent: list[Look] = []
    while looks:
        item = min(islice(looks, 4 * RECENT), key=lambda each: looks[each].sameness(recent))
        recent = [looks.pop(item), *recent[: RECENT - 1]]
        yield item
