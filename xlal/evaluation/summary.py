"""All that `xlal evaluate` says of a tagger's predictions, as data and as text."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import asdict, dataclass
from typing import Any

from rich.cells import cell_len

from xlal.errors import XlalError
from xlal.evaluation.alignment import check_alignment
from xlal.evaluation.mistakes import KINDS, Kind, Mistake, find_mistakes
from xlal.evaluation.reliability import EASY_OUTSIDE, Reliability
from xlal.evaluation.resampling import LEVEL, Difference, Interval, Intervals, compare, intervals
from xlal.evaluation.scores import Scores, Tally, TypeScores, tally
from xlal.text.sentence import Corpus


@dataclass(frozen=True)
class Comparison(Difference):
    """The lead over another system, with that system's name and scores."""

    against: str
    scores: Scores


@dataclass(frozen=True)
class Evaluation(Scores):
    """Scores in percent, how sure they are, and the errors behind them."""

    name: str
    sentences: int
    intervals: Intervals
    type_intervals: dict[str, Intervals]
    comparison: Comparison | None
    reliability: Reliability | None
    errors: tuple[Mistake, ...]

    def __repr__(self) -> str:
        # The default would print every error in a notebook.
        return f"Evaluation(f1={self.f1:.1f}, precision={self.precision:.1f}, recall={self.recall:.1f})"

    @property
    def ece(self) -> float | None:
        return self.reliability.ece if self.reliability else None

    def errors_of(self, kind: Kind) -> list[Mistake]:
        return [error for error in self.errors if error.kind == kind]

    def as_json(self) -> dict[str, Any]:
        fields = asdict(self)
        for name, bounds in fields.pop("type_intervals").items():
            fields["types"][name]["intervals"] = bounds
        counts = {kind: len(self.errors_of(kind)) for kind in KINDS}
        errors = fields.pop("errors")
        return {**fields, "ece": self.ece, "error_counts": counts, "errors": errors}

    def as_text(self, errors: int = 5) -> str:
        """The scores, and up to `errors` examples of each kind of error."""
        blocks = [self._table(), self._notes(), self._comparison()]
        blocks += [self._examples(kind, errors) for kind in KINDS]
        return "\n\n".join(filter(None, map("\n".join, blocks)))

    def _table(self) -> Iterator[str]:
        def cells(name: str, scores: TypeScores, bounds: Intervals) -> list[str]:
            figures = (f"{value:.1f}" for value in (scores.precision, scores.recall, scores.f1))
            return [name, *figures, _range(bounds.f1), f"{scores.support:,}"]

        rows = [["type", "precision", "recall", "F1", f"{LEVEL}% interval", "support"]]
        rows += [cells(name, scores, self.type_intervals[name]) for name, scores in self.types.items()]
        rows.append(cells("all types", self, self.intervals))
        widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
        for name, *figures in rows:
            # Tone marks take no room on a terminal, and Han characters take double.
            padding = " " * (widths[0] - cell_len(name))
            yield "   ".join([name + padding, *map(str.rjust, figures, widths[1:])])

    def _notes(self) -> Iterator[str]:
        yield f"Intervals are for F1, by bootstrap over sentences ({self.sentences:,})."
        if self.reliability and self.ece is not None:
            words = sum(bin.count for bin in self.reliability.bins)
            yield f"ECE is {self.ece:.3f}, over words with P(O) under {EASY_OUTSIDE} ({words:,})."
        systems: list[tuple[str, Scores]] = [(self.name, self)]
        if self.comparison:
            systems.append((self.comparison.against, self.comparison.scores))
        for name, scores in systems:
            if unused := [kind for kind, row in scores.types.items() if not row.support]:
                yield f"{name} predicts {', '.join(unused)}, which the gold never uses: each counts as wrong."

    def _comparison(self) -> Iterator[str]:
        if other := self.comparison:
            p_value = "p < 0.001" if other.p_value < 0.001 else f"p = {other.p_value:.3f}"
            yield f"F1 is {self.f1:.1f} for {self.name} and {other.scores.f1:.1f} for {other.against}."
            yield (
                f"The difference is {other.difference:+.1f} "
                f"({LEVEL}% interval {_range(other.interval, '+')}; {p_value})."
            )

    def _examples(self, kind: Kind, limit: int) -> Iterator[str]:
        errors = self.errors_of(kind)
        yield f"{kind.capitalize()} errors: {len(errors):,} ({KINDS[kind]})"
        for error in errors[: max(limit, 0)]:
            yield f"  {error.place}"
            if error.gold.entities:
                yield f"    gold       {error.gold.context}"
            if error.predicted.entities:
                yield f"    predicted  {error.predicted.context}"


def evaluate(
    gold: Corpus,
    predicted: Corpus,
    *,
    other: Corpus | None = None,
    reliability: Reliability | None = None,
    levellers: Sequence[Callable[[Tally], Tally]] = (copy, copy),
    seed: int = 0,
) -> Evaluation:
    """Judge `predicted`, and compare it with `other` if given. `seed` fixes the resampling.

    If the gold is not a uniform sample, `levellers` correct the two systems' counts.
    """
    if not gold.sentences:
        raise XlalError(f"{gold.name} has no sentences. Give a labelled file.")
    gold_tags = gold.full_tags()
    tags = _aligned_tags(gold, predicted)
    counts = levellers[0](tally(gold_tags, tags))
    comparison = None
    if other is not None:
        rival = levellers[1](tally(gold_tags, _aligned_tags(gold, other)))
        lead = compare(counts.overall, rival.overall, seed=seed)
        comparison = Comparison(**vars(lead), against=other.name, scores=rival.scores())
    return Evaluation(
        **vars(counts.scores()),
        name=predicted.name,
        sentences=len(gold),
        intervals=intervals(counts.overall, seed=seed),
        type_intervals={name: intervals(rows, seed=seed) for name, rows in counts.types.items()},
        comparison=comparison,
        reliability=reliability,
        errors=tuple(find_mistakes(gold.sentences, gold_tags, tags)),
    )


def _aligned_tags(gold: Corpus, predicted: Corpus) -> list[tuple[str, ...]]:
    check_alignment(gold, predicted)
    return predicted.with_types(gold.types).full_tags()


def _range(interval: Interval, sign: str = "") -> str:
    return " to ".join(f"{bound:{sign}.1f}" for bound in interval)
