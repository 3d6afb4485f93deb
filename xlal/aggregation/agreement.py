"""How far people agree, on the words that more than one of them labelled."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from xlal.aggregation.votes import Labellings
from xlal.text.tags import Span, Tags, spans_in


@dataclass(frozen=True)
class Overlap:
    """Two people's `words` in common, the entities that each found there, added up, and those that match."""

    words: int = 0
    found: int = 0
    matches: int = 0

    @classmethod
    def of(cls, one: Tags, other: Tags) -> "Overlap":
        """An entity counts, cut to the words that both labelled, if it holds any of them."""
        both = [bool(first and second) for first, second in zip(one, other, strict=True)]
        ours, theirs = (_within(spans_in(tags), both) for tags in (one, other))
        return cls(sum(both), len(ours) + len(theirs), len(ours & theirs))

    def __add__(self, other: "Overlap") -> "Overlap":
        return Overlap(self.words + other.words, self.found + other.found, self.matches + other.matches)

    @property
    def f1(self) -> float | None:
        """In percent; `None` if neither found an entity."""
        return 200 * self.matches / self.found if self.found else None


@dataclass(frozen=True)
class Agreement:
    """`pairs` are by two names in alphabetical order. `words` have two labels or more."""

    pairs: dict[tuple[str, str], Overlap]
    alpha: float | None
    words: int

    @property
    def f1(self) -> float | None:
        """Span F1 over all pairs' entities."""
        return sum(self.pairs.values(), Overlap()).f1


def agreement(sentences: Iterable[Labellings]) -> Agreement:
    pairs: defaultdict[tuple[str, str], Overlap] = defaultdict(Overlap)
    units: list[tuple[str | None, ...]] = []
    for labellings in sentences:
        for one, other in combinations(sorted(labellings), 2):
            if (overlap := Overlap.of(labellings[one], labellings[other])).words:
                pairs[one, other] += overlap
        units += (unit for unit in zip(*labellings.values(), strict=True) if len(unit) - unit.count(None) > 1)
    return Agreement(dict(sorted(pairs.items())), krippendorff_alpha(units), len(units))


def krippendorff_alpha(units: Iterable[Iterable[str | None]]) -> float | None:
    """For nominal values, with `None` for missing. It is undefined unless the pairable values vary."""
    overall: Counter[str] = Counter()
    observed = 0.0
    for unit, times in Counter(map(tuple, units)).items():
        counts = Counter(value for value in unit if value is not None)
        if counts.total() > 1:
            observed += times * _unlike(counts)
            overall.update({value: times * count for value, count in counts.items()})
    return 1 - observed / _unlike(overall) if len(overall) > 1 else None


def _unlike(counts: Counter[str]) -> float:
    """The ordered pairs of unlike values, over one less than the number of values."""
    return (counts.total() ** 2 - sum(count**2 for count in counts.values())) / (counts.total() - 1)


def _within(spans: Iterable[Span], both: list[bool]) -> set[Span]:
    cut = ((span, [word for word in range(span.start, span.stop) if both[word]]) for span in spans)
    return {Span(words[0], words[-1] + 1, span.type) for span, words in cut if words}
