"""A source for one language: it learns the raw text, and then a little of its English again."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from xlal.errors import XlalError
from xlal.formats.published import corpus_of
from xlal.model import checkpoint, masked_lm, packing
from xlal.model.dates import with_dates
from xlal.model.hardware import release_memory
from xlal.model.network import Network
from xlal.model.origin import Origin
from xlal.model.source import ENGLISH, allowed_tags
from xlal.model.tagger import Tagger
from xlal.model.training import Schedule, Targets, train
from xlal.progress import log
from xlal.storage import cache_folder, digest, made_once, remove_drafts
from xlal.text.layout import Layout
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import TagSet, spans_in

VERSION = 2  # Part of the cache's key: raise it when adapting changes.
REFRESHER_SENTENCES = 1000
REFRESHER = Schedule(epochs=1, batch=16, rate=5e-5)


def can_adapt(source: Tagger) -> bool:
    """Whether xlal trained it, from a masked language model."""
    network = source.network
    suited = network.model.config.model_type in packing.PACKABLE and network.tokenizer.mask_token
    return bool(suited and Origin.read(network.name))


class Adaptation:
    """`key` tells apart all that would come out differently."""

    def __init__(self, source: Tagger, text: Sequence[Sentence]) -> None:
        origin = Origin.read(source.network.name)
        if origin is None or not can_adapt(source):
            raise XlalError(f"{source.network.name} cannot be adapted. Make a source with xlal source.")
        if not text:
            raise XlalError("There is no text to adapt the source to.")
        self.source, self.origin = source, origin
        enough, _ = Layout(text).sample(masked_lm.SUBWORDS, np.random.default_rng(0))
        self.steps = masked_lm.steps_through(source.network.windows(enough))
        ids = [row.tolist() for step in self.steps for row in step]
        self.key = digest(VERSION, source.network.fingerprint(), ids)

    def make(self, folder: Path | None = None) -> Path:
        """Save the adapted source, by default in the cache, unless it is there. It resumes if interrupted."""
        folder = folder or cache_folder() / "sources" / self.key
        snapshot = folder.with_suffix(".snapshot")
        made_once(folder, lambda draft: self._train(draft, snapshot))
        snapshot.unlink(missing_ok=True)
        return folder

    def _train(self, folder: Path, snapshot: Path) -> None:
        log.info("Adapting the source to this language's text. It is kept for later runs.")
        remove_drafts(snapshot.parent, snapshot.name)
        source, english = self.source, refresher() if self.origin.english else None
        lesson = masked_lm.learn(self.origin.base, source.network, self.steps, self.key, snapshot)
        release_memory()
        name, tagset = source.network.name, source.tagset
        network = Network(checkpoint.load_again(name), source.network.tokenizer, name)
        masked_lm.apply(lesson, network)
        del lesson
        release_memory()
        if english:
            tagset = TagSet.of(english.types)
            network, targets = network.relabelled(tagset), Targets.masks(allowed_tags(english, tagset))
            train(network, Layout(english.sentences), targets, REFRESHER, seed=0, task="Refreshing English")
        release_memory()
        Tagger(network, tagset, source.temperature, f"{source.description}, and on raw text").save(folder)


def refresher() -> Corpus:
    """English prose with names in it, and its dates marked. Much of CoNLL-2003 is tables of results."""
    english = corpus_of(ENGLISH)
    prose = [
        (sentence, with_dates(sentence.words, tags))
        for sentence, tags in zip(english.sentences, english.full_tags(), strict=True)
        if spans_in(tags)
        and len(sentence) >= 8
        and 2 * sum(map(str.islower, sentence.words)) >= len(sentence)
    ]
    chosen = [
        prose[index] for index in np.random.default_rng(0).permutation(len(prose))[:REFRESHER_SENTENCES]
    ]
    return Corpus([sentence for sentence, _ in chosen], [tags for _, tags in chosen])
