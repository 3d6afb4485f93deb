"""A consolidated network and the head that taught it, deciding together. They make different mistakes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import log_softmax

from xlal.chain import Chain
from xlal.lists.matching import Names
from xlal.model import checkpoint, encoder, labels
from xlal.model.tagger import HeadTagger, Tagger
from xlal.text.layout import Layout

SOURCE_WEIGHTS = "source.safetensors"
# No answer is held out from the network to fit these on, so they were chosen on dev sets.
NETWORK_WEIGHT = 0.25
TEMPERATURE = 1.75


@dataclass(frozen=True, kw_only=True)
class JointTagger(Tagger):
    """Saved, it is an ordinary checkpoint with the head, and the source weights that it needs, beside it."""

    partner: HeadTagger
    temperature_alone: float
    weight: float = NETWORK_WEIGHT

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
        source, plain = self.partner.network, replace(self.alone(), hints=self.names)
        plain._write(
            folder,
            [
                *facts,
                "xlal tags with this checkpoint and the head beside it. Alone, it usually scores less.",
            ],
        )
        self.partner.save_arrays(folder)
        own = {
            key: weight for key, weight in source.weights.items() if weight is not self.network.weights[key]
        }
        checkpoint.save_tensors(own, folder / SOURCE_WEIGHTS)
        joint = {
            "temperature": self.temperature,
            "weight": self.weight,
            "head_temperature": self.partner.temperature,
            "fingerprint": self.network.fingerprint(),
            "types": self.partner.tagset.types,
            "source_labels": source.labels,
            "source_scheme": source.scheme,
        }
        plain._save_settings(folder, joint=joint)
