"""From a team's votes to answers that can be taken as true. It needs no model, but can use one's beliefs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from xlal.aggregation import independent
from xlal.aggregation.methods import LEAST, method_named
from xlal.aggregation.votes import Votes, shares
from xlal.learning.answers import Answer, Evidence, meaning, standing
from xlal.text.layout import Flags, Floats, Ints, Layout
from xlal.text.tags import OUTSIDE, TagSet

if TYPE_CHECKING:
    from xlal.learning.loop import Loop

DEFAULT = "two-coin"
PRIOR_ANSWERS = 3  # A newcomer's usual accuracy counts as much as so many answers.
# Questions go where the model is wrong, so as a voter it is heard at this temperature.
MODEL_TEMPERATURE = 1.75
# In training, a voted word may also have any tag that is this likely, relative to the voted one.
PLAUSIBLE = 0.3

Label = tuple[bool, ...]
"""Whether a vote allows each tag."""


@dataclass(frozen=True)
class Consensus:
    """`answers` are the votes in their order, less the claims that fell, and then the owner's answers.

    `accuracies` are the estimated shares of right answers. `risks` are, for each of the answers that were
    given, the probability that it is wrong, or 0 where nothing speaks for or against it.
    """

    answers: list[Answer]
    accuracies: dict[str, float]
    risks: Floats
    words: Ints  # The pool's words that have votes, and their
    marginals: Floats  # [words, tags].

    def widened(self, allowed: Flags) -> Flags:
        """The answers' mask, opened where a vote may well be wrong."""
        allowed = allowed.copy()
        voted = (self.marginals * allowed[self.words]).max(axis=1, keepdims=True)
        allowed[self.words] |= self.marginals > PLAUSIBLE * voted
        return allowed


def consensus(answers: Sequence[Answer], pool: Layout, tagset: TagSet, method: str = DEFAULT) -> Consensus:
    """Settle the disputes among votes. Every claim in the result is one that somebody made."""
    return Ballot(answers, pool, tagset).count(method)


def doubts(loop: "Loop") -> list[float]:
    """For each of the loop's answers, 1 - its least likely tag's probability, by a head that did not see it.

    A skip has 0. An answer that came after the last refit is judged by the guess from before its question.
    """
    held_out, found = loop.held_out(), []
    for answer in loop.answers:
        words = answer.stretch.words(loop.pool)
        fitted = np.ptp(held_out[words], axis=1, keepdims=True) > 0
        beliefs = shares(
            np.where(fitted, held_out[words], loop.guesses[words]) ** (1 / loop.fit.tagger.temperature)
        )
        chances = (
            belief @ meaning(loop.task.tagset, tag, answer.unchecked)
            for belief, tag in zip(beliefs, answer.tags, strict=True)
            if tag is not None
        )
        found.append(max(1 - float(min(chances, default=1)), 0.0))
    return found


class Claim(NamedTuple):
    """An entity or an O word that a vote gives. It `stops` if the next word cannot continue it."""

    start: int
    meanings: tuple[Label, ...]
    stops: bool

    @property
    def words(self) -> range:
        return range(self.start, self.start + len(self.meanings))

    @property
    def labels(self) -> dict[int, Label]:
        return dict(enumerate(self.meanings, self.start))


class Ballot:
    """The votes as labels for words, numbered within just the sentences that have any."""

    def __init__(self, answers: Sequence[Answer], pool: Layout, tagset: TagSet) -> None:
        self._answers = answers
        sentences = sorted({answer.question.sentence for answer in answers if answer.who})
        text, places = (
            Layout([pool.sentences[n] for n in sentences]),
            {n: at for at, n in enumerate(sentences)},
        )
        self._in_pool = np.arange(text.size) + (pool.bounds[sentences] - text.bounds[:-1])[text.sentence_of]
        by_person: defaultdict[str, dict[int, Answer]] = defaultdict(dict)
        for number, answer in enumerate(answers):
            if (place := places.get(answer.question.sentence)) is not None:
                by_person[answer.who][number] = answer.moved_to(place)
        owners = by_person.pop("", {})
        self._owners_mask = Evidence.of(list(owners.values()), text, tagset).allowed
        self._owners_words = {word for _, claim in _claims(owners, text, tagset) for word in claim.words}
        names = tuple(sorted(by_person))
        self._person = {number: who for who, name in enumerate(names) for number in by_person[name]}
        # By the answer's number, and where the claim starts in its tags.
        self._claims = {key: claim for name in names for key, claim in _claims(by_person[name], text, tagset)}
        self._inner = {word for claim in self._claims.values() for word in claim.words[1:]}
        claimed = Counter(word for claim in self._claims.values() for word in claim.words)
        self._undisputed = {
            key for key, claim in self._claims.items() if all(claimed[word] == 1 for word in claim.words)
        }
        self._no_inside = tuple(not tag.startswith("I-") for tag in tagset.tags)
        self._votes, self._vote_of = self._cast(text, tagset, names)

    def count(self, method: str = DEFAULT, *, model: Floats | None = None) -> Consensus:
        """`model` is `[the pool's words, tags]` marginals, which only the default method listens to."""
        votes, aggregate, belief = self._votes, method_named(method), self._owners_mask.astype(float)
        if model is not None:
            belief *= (model[self._in_pool].astype(float) + LEAST) ** (1 / MODEL_TEMPERATURE)
        if aggregate is independent.two_coin or not len(votes.word):
            marginals = independent.two_coin(votes, belief)
        else:
            marginals = shares((aggregate(votes) + LEAST) * self._owners_mask)
        checked, risks = independent.checked(votes, belief), np.zeros(len(self._answers))
        np.maximum.at(risks, self._vote_of[checked], 1 - votes.support(marginals)[checked])
        accuracies = {}
        for who, name in enumerate(votes.names):
            judged = np.unique(self._vote_of[checked & (votes.who == who)])
            right = (1 - risks[judged]).sum() + PRIOR_ANSWERS * independent.USUAL_ACCURACY
            accuracies[name] = float(right / (len(judged) + PRIOR_ANSWERS))
        voted = np.flatnonzero(votes.turnout)
        return Consensus(self._settled(marginals), accuracies, risks, self._in_pool[voted], marginals[voted])

    def _stop(self, claim: Claim) -> dict[int, Label]:
        """To stop a name where someone else goes on with it is a vote on the next word too."""
        return {claim.words.stop: self._no_inside} if claim.stops and claim.words.stop in self._inner else {}

    def _cast(self, text: Layout, tagset: TagSet, names: tuple[str, ...]) -> tuple[Votes, Ints]:
        """The votes, and the number of the answer that each is from."""
        cast = {
            (self._person[number], word): (label, number)
            for (number, _), claim in self._claims.items()
            for word, label in claim.labels.items()
        }
        for (number, _), claim in self._claims.items():
            for word, label in self._stop(claim).items():
                cast.setdefault((self._person[number], word), (label, number))
        labels = {meaning(tagset, tag): number for number, tag in enumerate(tagset.tags)}
        rows = [(*key, labels.setdefault(said, len(labels)), n) for key, (said, n) in sorted(cast.items())]
        who, words, given, answer = np.array(rows, np.int64).reshape(-1, 4).T
        return Votes(text, tagset, names, np.array(list(labels)), words, who, given), answer

    def _settled(self, marginals: Floats) -> list[Answer]:
        """Of claims that overlap, the nearest to the likeliest tags stands; then the one that says most."""
        scores = np.log(marginals + LEAST)
        regrets = (scores.max(axis=1, keepdims=True) - scores)[self._votes.word]
        at = dict(zip(self._votes.word.tolist(), regrets.tolist(), strict=True))

        def rank(key: tuple[int, int]) -> tuple[float, ...]:
            number, claim = key[0], self._claims[key]
            said = claim.labels | self._stop(claim)
            regret = max(min(compress(at[word], allowed)) for word, allowed in said.items())
            return round(regret, 6), -len(claim.words), sum(claim.meanings[0]), not claim.stops, -number

        taken, winners = set(self._owners_words), set()
        for key in [*self._undisputed, *sorted(self._claims.keys() - self._undisputed, key=rank)]:
            if taken.isdisjoint((claim := self._claims[key]).words):
                taken.update(claim.words)
                winners.add(claim)
        kept = []
        for number, answer in enumerate(self._answers):
            if answer.who:
                tags = list(answer.tags)
                for part in answer.claims():
                    if self._claims.get((number, part.start)) not in winners:
                        tags[part] = [None] * (part.stop - part.start)
                kept.append(replace(answer, tags=tuple(tags), who=""))
        return kept + [answer for answer in self._answers if not answer.who]


def _claims(own: dict[int, Answer], text: Layout, tagset: TagSet) -> Iterator[tuple[tuple[int, int], Claim]]:
    """Those of one person's claims that they have not overruled themselves."""
    numbers, answers = list(own), list(own.values())
    for place, part in standing(answers):
        answer = answers[place]
        start = int(text.bounds[answer.question.sentence]) + answer.start + part.start
        meanings = tuple(meaning(tagset, str(tag), answer.unchecked) for tag in answer.tags[part])
        yield (
            (numbers[place], part.start),
            Claim(start, meanings, answer.confirmed and answer.tags[part.start] != OUTSIDE),
        )
