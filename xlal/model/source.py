"""The source tagger: trained once on a language that has labels, and cached."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from xlal.errors import XlalError
from xlal.formats.published import Data, Published, corpus_of
from xlal.model import calibration, labels
from xlal.model.network import Network
from xlal.model.origin import Origin
from xlal.model.tagger import Tagger
from xlal.model.training import FEWEST_STEPS, Schedule, Targets, train
from xlal.progress import log
from xlal.storage import atomic, cache_folder, cached, digest
from xlal.text.layout import Flags, Layout
from xlal.text.sentence import Corpus
from xlal.text.tags import TagSet

VERSION = 2  # Part of the cache's key: raise it when training changes.
BASE = "FacebookAI/xlm-roberta-base"
ENGLISH = Published(
    "conll2003-en/train.txt",
    "https://raw.githubusercontent.com/masakhane-io/masakhane-ner/"
    "ba5843cd08aa491d5f96a5e809e71eb9ec461391/data/conll_2003_en/train.txt",
    "888f903f46f5a7b93668d7ebc81dfb7525f579229808c58c2b844415681d0081",
    "CoNLL-2003 (Tjong Kim Sang and De Meulder 2003) is Reuters text, for research use only.",
)
MOST_HELD_OUT = 300


def make_source(data: Sequence[Data] = (), base: str | Path | None = None, epochs: int | None = None) -> Path:
    """The folder of the tagger trained on these corpora (English by default), made on first need."""
    corpora = [item if isinstance(item, Published) else corpus_of(item) for item in data or [ENGLISH]]
    base, identity = _identified(base)
    key = digest(VERSION, identity, epochs, [corpus.digest() for corpus in corpora])
    snapshot = cache_folder() / "sources" / f"{key}.snapshot"
    folder = cached("sources", key, lambda draft: _train(corpora, base, epochs, draft, snapshot))
    snapshot.unlink(missing_ok=True)
    if not Origin.read(folder):
        Origin(base, corpora == [ENGLISH]).write(folder)
    return folder


def blank_source(base: str | Path | None = None) -> Path:
    """The folder of a tagger that has seen no labels: the bare encoder, which calls every word O."""
    base, identity = _identified(base)

    def make(folder: Path) -> None:
        network = Network.load(base, fresh_tags=TagSet(()))
        Tagger(network, TagSet(()), description=f"{Path(base).name} trained on no labels").save(folder)
        Origin(base, english=False).write(folder)

    return cached("sources", digest(VERSION, identity), make)


def _identified(base: str | Path | None) -> tuple[str, object]:
    """A name for it that holds in any folder, and what tells it from other models."""
    path = Path(base or BASE)
    if files := sorted(path.glob("*")):
        return str(path.absolute()), [
            (file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files
        ]
    return str(base or BASE), str(base or BASE)


def keep_source(source: Tagger, folder: Path) -> None:
    """Put a source where it outlives any cache. Cached weights are linked, where the disk allows."""

    def link_weights(original: str, copy: str) -> None:
        try:
            (os.link if original.endswith(".safetensors") else shutil.copy)(original, copy)
        except OSError:
            shutil.copy(original, copy)

    if not Path(source.network.name).is_relative_to(cache_folder()):
        source.save(folder)
        if origin := Origin.read(source.network.name):
            origin.write(folder)
        return
    with atomic(folder) as draft:
        shutil.copytree(source.network.name, draft, copy_function=link_weights)


def allowed_tags(corpus: Corpus, tagset: TagSet) -> Flags:
    """`[words, tags]`. A corpus that never marks a type does not say that its O words are not of it."""
    own = TagSet(corpus.types)
    rows = np.eye(len(tagset), dtype=bool)[labels.tag_numbers(own.tags, tagset)]
    rows[0] |= ~rows.any(axis=0)
    masks = {None: np.ones(len(tagset), bool)} | dict(zip(own.tags, rows, strict=True))
    return np.array([masks[tag] for tags in corpus.tags or () for tag in tags])


def _train(
    given: Sequence[Corpus | Published], base: str, epochs: int | None, folder: Path, snapshot: Path
) -> None:
    corpora = list(map(corpus_of, given))
    tagset = TagSet(())
    for corpus in corpora:
        if not corpus.types:
            raise XlalError(f"{corpus.name} has no tagged entities, so it cannot train a source.")
        new = (name for name in corpus.types if labels.matching_type(name, tagset) is None)
        tagset = TagSet.of([*tagset.types, *new])
    layout = Layout([sentence for corpus in corpora for sentence in corpus.sentences])
    allowed = np.concatenate([allowed_tags(corpus, tagset) for corpus in corpora])

    count = len(layout.sentences)
    held = np.sort(np.random.default_rng(0).permutation(count)[: min(count // 10, MOST_HELD_OUT)])
    held_words = np.isin(layout.sentence_of, held)
    batch = 32 if count >= 32 * FEWEST_STEPS else 16
    schedule = Schedule(epochs, batch) if epochs else Schedule.at_least(1, batch, sentences=count)
    names = ", ".join(c.path if isinstance(c, Published) else Path(c.name).name for c in given)
    log.info(
        "Training a source tagger on %s (%s words). It is cached for later runs.", names, f"{layout.size:,}"
    )
    network = Network.load(base, fresh_tags=tagset)
    targets = Targets.masks(allowed | held_words[:, None])
    train(network, layout, targets, schedule, seed=0, task="Training the source", snapshot=snapshot)

    tagger = Tagger(network, tagset, description=f"{Path(base).name} trained on {names}")
    marginals = tagger.predict([layout.sentences[sentence] for sentence in held]).uncalibrated
    # An O that might be a type its corpus never marks counts as O, the first tag that it allows.
    known = allowed[held_words].sum(axis=1) < len(tagset)
    temperature = calibration.fit_temperature(marginals[known], allowed[held_words][known].argmax(axis=1))
    tagger = replace(tagger, temperature=temperature or 1.0)
    facts = [
        f"Trained on {count - len(held):,} sentences (epochs: {schedule.epochs}).",
        f"Calibrated on {len(held)} more.",
        *(corpus.licence for corpus in given if isinstance(corpus, Published)),
    ]
    tagger.save(folder, facts)
