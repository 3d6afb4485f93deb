"""Finished taggers: an ordinary checkpoint, or a head over one."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from xlal.chain import Chain
from xlal.errors import XlalError
from xlal.lists.matching import Names
from xlal.model import calibration, checkpoint, encoder, labels
from xlal.model.card import card
from xlal.model.features import Featuriser, nudged
from xlal.model.head import Head
from xlal.model.network import Network
from xlal.storage import new_folder, write_json, write_text
from xlal.text.layout import Floats, Ints, Layout
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import TagSet

# A model is saved in the lowest format that holds it, which older releases may open too.
FORMAT, UNNARROWED_FORMAT, NAMES_FORMAT = 3, 2, 2
SETTINGS = "xlal.json"
HEAD = "head.safetensors"
NAMES = "names.json"


@dataclass(frozen=True)
class Prediction:
    """A text's best tags, and per word the `[words, tags]` marginals before and after calibration."""

    layout: Layout
    tagset: TagSet
    path: Ints
    uncalibrated: Floats
    temperature: float

    @classmethod
    def of(cls, chain: Chain, layout: Layout, tagset: TagSet, temperature: float) -> "Prediction":
        return cls(layout, tagset, chain.best_path(), chain.marginals(), temperature)

    @property
    def probabilities(self) -> Floats:
        return calibration.scaled(self.uncalibrated, self.temperature)

    @property
    def tags(self) -> list[tuple[str, ...]]:
        return self.layout.split([self.tagset.tags[tag] for tag in self.path.tolist()])

    def first(self, sentences: int) -> "Prediction":
        layout = Layout(self.layout.sentences[:sentences])
        return replace(
            self, layout=layout, path=self.path[: layout.size], uncalibrated=self.uncalibrated[: layout.size]
        )

    def corpus(self, name: str = "predictions") -> Corpus:
        return Corpus(self.layout.sentences, self.tags, name)


@dataclass(frozen=True)
class Tagger:
    """Any token-classification checkpoint, decoded under BIO constraints."""

    network: Network
    tagset: TagSet
    temperature: float = 1.0
    description: str = ""
    hints: Names = field(default_factory=Names, kw_only=True)

    @property
    def names(self) -> Names:
        """The name lists that it tags with."""
        return self.hints

    def chain(self, layout: Layout) -> Chain:
        logits = encoder.logits(self.network, layout)
        scores = self.network.log_probabilities(logits, layout.bounds, self.tagset)
        return Chain.bio(nudged(scores, self.names.matches(layout), self.tagset), layout.bounds)

    def predict(self, sentences: Sequence[Sentence]) -> Prediction:
        layout = Layout(sentences)
        return Prediction.of(self.chain(layout), layout, self.tagset, self.temperature)

    def fast(self) -> "Tagger":
        """The best of it that reads a text only once."""
        return self

    def alone(self) -> "Tagger":
        """Just its checkpoint, which can be a source."""
        return replace(self, hints=Names()) if self.hints else self

    def only(self, types: Sequence[str]) -> "Tagger":
        """The same tagger for just these types, under these names. Others count as O."""
        for name in types:
            if labels.matching_type(name, self.tagset) is None:
                raise XlalError(f"The model has no type {name}. It has {', '.join(self.tagset.types)}.")
        return replace(self, tagset=TagSet.of(types))

    def save(self, folder: str | Path, facts: Sequence[str] = ()) -> None:
        """Make a new folder that `load` opens, whole or not at all. `facts` go on its model card."""
        with new_folder(Path(folder)) as draft:
            self._write(draft, facts)

    def _write(self, folder: Path, facts: Sequence[str]) -> None:
        self.network.save(folder)
        self._save_settings(folder)
        if self.names:
            facts = [
                *facts,
                f"xlal tags with name lists too. Whoever has this folder can read them in {NAMES}.",
            ]
        write_text(folder / "README.md", card(self.description, self.tagset.types, self.temperature, facts))

    def _save_settings(self, folder: Path, **more: object) -> None:
        settings = {
            "format": NAMES_FORMAT if self.names else 1,
            "types": self.tagset.types,
            "temperature": self.temperature,
            "description": self.description,
            **more,
        }
        if self.names:
            write_json(folder / NAMES, {"format": NAMES_FORMAT} | asdict(self.names))
            settings["names"] = self.names.digest()
        write_json(folder / SETTINGS, settings)


@dataclass(frozen=True, kw_only=True)
class HeadTagger(Tagger):
    """A CRF head over the source network. Saved, it names the folder that holds the source."""

    featuriser: Featuriser
    head: Head

    @property
    def names(self) -> Names:
        return self.featuriser.names

    def chain(self, layout: Layout) -> Chain:
        parts = [
            self.head.chain_of(self.featuriser, part, encoder.encode(self.network, part))
            for part in layout.parts()
        ]
        scores = np.concatenate([part.scores for part in parts])
        return Chain(scores, parts[0].transitions, layout.bounds)

    def alone(self) -> Tagger:
        raise XlalError("A head is not a checkpoint, and cannot be a source. Give a run's model/ folder.")

    def only(self, types: Sequence[str]) -> "Tagger":
        if TagSet.of(types) != self.tagset:
            raise XlalError(f"A head tags exactly the types that it learnt: {', '.join(self.tagset.types)}.")
        return self

    def _write(self, folder: Path, facts: Sequence[str]) -> None:
        self.network.save(folder / "source")
        self.save_over(folder, folder / "source")

    def save_over(self, folder: Path, source: Path) -> None:
        """Save the head in `folder`, to be used with the checkpoint saved at `source`."""
        folder.mkdir(parents=True, exist_ok=True)
        self.save_arrays(folder)
        self._save_settings(
            folder,
            source=Path(os.path.relpath(source, folder)).as_posix(),
            fingerprint=self.network.fingerprint(),
        )

    def save_arrays(self, folder: Path, **more: object) -> None:
        parts = {
            "head": self.head,
            "projection": self.featuriser.projection,
            "habits": self.featuriser.habits,
            **more,
        }
        arrays = {f"{part}.{name}": array for part in parts for name, array in vars(parts[part]).items()}
        checkpoint.save_tensors({key: torch.tensor(array) for key, array in arrays.items()}, folder / HEAD)
