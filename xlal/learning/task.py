"""What stays fixed while a language is learnt: the source, the types and the pool."""

from collections.abc import Sequence

from xlal.errors import XlalError
from xlal.model import encoder, labels, subwords
from xlal.model.features import Features, Featuriser
from xlal.model.tagger import HeadTagger, Tagger
from xlal.progress import log
from xlal.text.layout import Layout
from xlal.text.sentence import Sentence
from xlal.text.tags import TagSet

POOR_COVERAGE = 0.05


class Task:
    """Encodes the pool, or finds it in the cache. `seed` fixes every random choice made for the task."""

    def __init__(
        self, source: Tagger, pool: Sequence[Sentence], types: Sequence[str], *, seed: int = 0
    ) -> None:
        layout = Layout(pool)
        if isinstance(source, HeadTagger):
            raise XlalError("A head cannot be a source. Give a checkpoint, such as a run's model/ folder.")
        if not layout.size or not types:
            raise XlalError("There is nothing to learn: the pool needs some words, and the task some types.")
        self.source = source
        self.tagset = TagSet.of(types)
        self.seed = seed
        if not any(labels.tag_numbers(source.network.labels, self.tagset)):
            log.warning("The source knows none of %s, so all are learnt from the answers.", ", ".join(types))
        if (unknown := subwords.unknown_share(layout, source.network.tokenizer)) > POOR_COVERAGE:
            log.warning(
                "%.0f%% of the pool's words hold characters that the source does not know, which weakens the "
                "tagger. Another source, or another script for the text, may do better.",
                100 * unknown,
            )
        encoding = encoder.encode_cached(source.network, layout)
        self.featuriser = Featuriser.fit(layout, encoding, source.network, self.tagset, seed)
        self.pool = self.featuriser(layout, encoding)

    def features(self, sentences: Sequence[Sentence]) -> Features:
        """For another text that will be scored again and again."""
        layout = Layout(sentences)
        return self.featuriser(layout, encoder.encode_cached(self.source.network, layout))
