"""What lists find in a text on their own, with no model."""

from collections.abc import Sequence
from dataclasses import dataclass

from xlal.lists.matching import Names, keys_of
from xlal.text.layout import Layout
from xlal.text.tags import Span, spans_in, tags_for


@dataclass(frozen=True)
class Coverage:
    """Of so many `entries`, those `found`; and their firm `matches`, with the `words` in them."""

    entries: int
    found: int
    matches: int
    words: int

    @classmethod
    def of(cls, names: Names, layout: Layout) -> "Coverage":
        firm = [match for match in names.matches(layout) if match.firm]
        keys = {claim.key for match in firm for claim in match.firm}
        texts = {entry.text for each in names.lists for entry in each.entries}
        found = sum(not keys.isdisjoint(keys_of(text)) for text in texts)
        return cls(len(texts), found, len(firm), sum(match.stop - match.start for match in firm))


def tags_beside(
    names: Names, layout: Layout, gold: Sequence[Sequence[str]], types: Sequence[str]
) -> list[tuple[str, ...]]:
    """Firm matches as tags of these `types`. One that leaves its type open is given the gold's, if it may."""
    right = {(span.start, span.stop): span.type for span in spans_in([tag for tags in gold for tag in tags])}
    spans = []
    for match in names.matches(layout):
        said = {claim.type for claim in match.firm}
        if allowed := [name for name in types if name in said or None in said]:
            truth = right.get((match.start, match.stop), "")
            spans.append(Span(match.start, match.stop, truth if truth in allowed else allowed[0]))
    return layout.split(tags_for(spans, layout.size))
