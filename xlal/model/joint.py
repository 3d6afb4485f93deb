"""A consolidated checkpoint with a head beside it. They make different mistakes, so they decide together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from xlal.chain import Chain
from xlal.lists.matching import Names
from xlal.model import checkpoint, encoder, labels
from xlal.model.narrowing import Narrowing
from xlal.model.tagger import FORMAT, UNNARROWED_FORMAT, HeadTagger, Tagger
from xlal.text.layout import Layout

SOURCE_WEIGHTS = "source.safetensors"


@dataclass(frozen=True, kw_only=True)
class JointTagger(Tagger):
    """The head reads the checkpoint's first layers, after any `narrowing`, and they also give their own tags.

    In a model saved by xlal 0.3 it reads the source, and the checkpoint reads the text again for `weight`.
    """

    partner: HeadTagger
    temperature_alone: float
    narrowing: Narrowing | None = None
    weight: float = 0.0

    @property
    def names(self) -> Names:
        return self.partner.names

    def chain(self, layout: Layout) -> Chain:
        both = self.partner.chain(layout)
        if self.weight:
            own = log_softmax(encoder.logits(self.network, layout), axis=1)
            both = replace(both, scores=both.scores + self.weight * own)
        # Types may since have been renamed, which reorders the tags; or merged or left out.
        numbers = labels.tag_numbers(self.network.labels, self.tagset)
        if len(set(numbers)) == len(numbers) == len(self.tagset):
            order = np.argsort(numbers)
            return Chain(both.scores[:, order], both.transitions[np.ix_(order, order)], layout.bounds)
        scores = np.log(np.maximum(both.marginals(), 1e-12))
        return Chain.bio(self.network.log_probabilities(scores, layout.bounds, self.tagset), layout.bounds)

    def fast(self) -> Tagger:
        return replace(self, weight=0.0, temperature=self.partner.temperature)

    def alone(self) -> Tagger:
        return Tagger(self.network, self.tagset, self.temperature_alone, self.description)

    def _write(self, folder: Path, facts: Sequence[str]) -> None:
        read, plain = self.partner.network, replace(self.alone(), hints=self.names)
        plain._write(
            folder,
            [
                *facts,
                "xlal tags with this checkpoint and the head beside it. Alone, it usually scores less.",
            ],
        )
        self.partner.save_arrays(folder, **({"narrowing": self.narrowing} if self.narrowing else {}))
        joint = {
            "temperature": self.temperature,
            "weight": self.weight,
            "head_temperature": self.partner.temperature,
            "fingerprint": self.network.fingerprint(),
            "types": self.partner.tagset.types,
        }
        own = {key: part for key, part in read.weights.items() if part is not self.network.weights[key]}
        if self.narrowing or not own:
            number = FORMAT if self.narrowing else UNNARROWED_FORMAT
            plain._save_settings(folder, format=number, joint=joint | {"depth": read.depth})
        else:
            checkpoint.save_tensors(own, folder / SOURCE_WEIGHTS)
            plain._save_settings(
                folder, joint=joint | {"source_labels": read.labels, "source_scheme": read.scheme}
            )
