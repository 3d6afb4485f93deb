"""What stays fixed while a language is learnt: the source, the types and the pool."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from xlal.errors import XlalError
from xlal.lists.entries import spellings
from xlal.lists.matching import Names
from xlal.lists.reading import read_all
from xlal.model import labels
from xlal.model.encoding_cache import project_pool, project_text
from xlal.model.features import Features, Featuriser, Projected
from xlal.model.lexical import CaseHabits
from xlal.model.subwords import Coverage
from xlal.model.tagger import Tagger
from xlal.progress import log
from xlal.text.layout import Layout
from xlal.text.sentence import Sentence
from xlal.text.tags import TagSet

POOR_COVERAGE = 0.05


class Task:
    """Encodes the pool, unless it is cached or given as `projected`. `seed` fixes every random choice.

    `names` are lists of names or patterns, or their files. They guide the model, and are never answers.
    """

    def __init__(
        self,
        source: Tagger,
        pool: Sequence[Sentence],
        types: Sequence[str],
        *,
        seed: int = 0,
        projected: Projected | None = None,
        names: Names | str | Path | Sequence[str | Path] = (),
    ) -> None:
        layout = Layout(pool)
        source = source.alone()
        if not layout.size or not types:
            raise XlalError("There is nothing to learn: the pool needs some words, and the task some types.")
        self.tagset = TagSet.of(types)
        if not isinstance(names, Names):
            names = read_names([names] if isinstance(names, str | Path) else names, self.tagset.types)
        self.source = replace(source, hints=names) if names else source
        self.seed = seed
        if projected is None:
            for weakness in weaknesses(source, Coverage.of(layout, source.network.tokenizer), self.tagset):
                log.warning("%s", weakness)
            projected = project_pool(source.network, layout, seed)
        self.featuriser = Featuriser(
            source.network, self.tagset, projected.projection, CaseHabits.fit(layout), names
        )
        self.pool = self.featuriser.of_projected(layout, projected)

    def features(self, sentences: Sequence[Sentence]) -> Features:
        """For another text that will be scored again and again."""
        layout = Layout(sentences)
        projected = project_text(self.source.network, layout, self.featuriser.projection)
        return self.featuriser.of_projected(layout, projected)


def read_names(files: Sequence[str | Path], types: Sequence[str], encoding: str = "utf-8") -> Names:
    return read_all(files, spellings(types, labels.SYNONYMS), encoding)


def weaknesses(source: Tagger, coverage: Coverage, tagset: TagSet) -> Iterator[str]:
    if not any(labels.tag_numbers(source.network.labels, tagset)):
        yield f"The source knows none of {', '.join(tagset.types)}, so all are learnt from the answers."
    if (unknown := coverage.unknown_share) > POOR_COVERAGE:
        yield (
            f"{unknown:.0%} of the pool's words hold characters that the source does not know, which weakens "
            "the tagger. Another source, or another script for the text, may do better."
        )
