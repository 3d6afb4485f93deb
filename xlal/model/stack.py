"""Step through the layers of BERT and its kin, doing no more than the words that are read need.

The lower layers can run in int8, and the last runs only where it is read. Sentences lie end to end.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from xlal.model import attention, packing
from xlal.model.int8 import Int8Linear
from xlal.text.layout import Ints, bounds_of

ARCHITECTURES = {"bert", "camembert", "roberta", "xlm-roberta"}
SAMPLE = (8, 32)  # Sentences and their length.

Step = Callable[[Tensor], Tensor]


def suits(model: PreTrainedModel) -> bool:
    return model.config.model_type in ARCHITECTURES and model.config.hidden_act == "gelu"


def lower(model: Any, depth: int) -> list[nn.Module]:
    """The embeddings, and this many layers."""
    return [model.base_model.embeddings, *model.base_model.encoder.layer[:depth]]


def shorten(model: Any, depth: int) -> None:
    del model.base_model.encoder.layer[depth:]
    model.config.num_hidden_layers = depth


@dataclass(frozen=True)
class Layer:
    """One of the model's own `block`s, with some way to do its products."""

    block: Any
    attend: Callable[[Tensor, Sequence[int]], Tensor]
    mix: Step
    expand: Step
    contract: Step

    @classmethod
    def exact(cls, block: Any) -> "Layer":
        own = block.attention.self

        def attend(states: Tensor, lengths: Sequence[int]) -> Tensor:
            three = [part(states).unflatten(1, (own.num_attention_heads, -1)) for part in _projections(own)]
            return packing.attend(three, lengths).flatten(1)

        return cls(block, attend, block.attention.output.dense, block.intermediate, block.output.dense)

    @classmethod
    def int8(cls, block: Any) -> "Layer":
        own = block.attention.self
        project = Int8Linear(_projections(own))

        def attend(states: Tensor, lengths: Sequence[int]) -> Tensor:
            three = project(states).unflatten(1, (3, own.num_attention_heads, -1))
            return torch.from_numpy(attention.attend(three.numpy(), bounds_of(lengths))).flatten(1)

        mix, contract = Int8Linear([block.attention.output.dense]), Int8Linear([block.output.dense])
        return cls(block, attend, mix, Int8Linear([block.intermediate.dense], gelu=True), contract)

    def __call__(self, states: Tensor, lengths: Sequence[int], kept: Tensor | slice) -> Tensor:
        states = states.to(self.block.output.LayerNorm.weight.dtype)
        mixed = self.mix(self.attend(states, lengths)[kept])
        states = self.block.attention.output.LayerNorm(mixed.add_(states[kept]))
        return self.block.output.LayerNorm(self.contract(self.expand(states)).add_(states))


class Stack:
    """The first `in_int8` layers must hold fp32 weights, which are read now."""

    def __init__(self, model: Any, in_int8: int) -> None:
        self.model, blocks = model, model.base_model.encoder.layer
        self.layers = list(map(Layer.int8, blocks[:in_int8]))
        # The channels that stand out are the same for any text. This one keeps results apart from all others.
        sample = np.random.default_rng(0).integers(model.config.vocab_size, size=SAMPLE)
        sample[:, 0], sample[:, -1] = model.config.bos_token_id or 0, model.config.eos_token_id or 0
        with torch.no_grad():
            states = self._embedded(list(sample))
            for layer in self.layers:
                states = layer(states, [SAMPLE[1]] * SAMPLE[0], slice(None))
        self.layers += map(Layer.exact, blocks[in_int8:])

    def __call__(self, rows: Sequence[Ints], places: Tensor, layers: Sequence[int]) -> list[Tensor]:
        """As `packing.read`."""
        lengths, states = [len(row) for row in rows], self._embedded(rows)
        found, trimmed = [states] * layers.count(0), len(self.layers) not in layers
        for depth, layer in enumerate(self.layers, 1):
            states = layer(states, lengths, places if trimmed and depth == len(self.layers) else slice(None))
            found += [states] * layers.count(depth)
        last = states if trimmed else states[places]
        return [self.model.classifier(last), last, *found]

    def _embedded(self, rows: Sequence[Ints]) -> Tensor:
        return self.model.base_model.embeddings(**packing.inputs(self.model, rows))[0]


def _projections(own: Any) -> list[Any]:
    return [own.query, own.key, own.value]
