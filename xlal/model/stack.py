"""Step through the layers of BERT and its kin, doing no more than the words that are read need.

The lower layers can run in int8, and the last runs only where it is read. Sentences lie end to end.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from xlal.model import attention, kernels, packing
from xlal.model.int8 import Int8Linear, finished
from xlal.text.layout import Ints, bounds_of

ARCHITECTURES = {"bert", "camembert", "roberta", "xlm-roberta"}
SAMPLE = (8, 30)  # Sentences and their length.


def suits(model: PreTrainedModel) -> bool:
    return model.config.model_type in ARCHITECTURES and model.config.hidden_act == "gelu"


def blocks(model: Any) -> Any:
    return model.base_model.encoder.layer


def lower(model: Any, depth: int) -> list[nn.Module]:
    """The embeddings, and this many layers."""
    return [model.base_model.embeddings, *blocks(model)[:depth]]


def shorten(model: Any, depth: int) -> None:
    del blocks(model)[depth:]
    model.config.num_hidden_layers = depth


class Layer:
    """One of the model's own blocks."""

    def __init__(self, block: Any) -> None:
        self.block, own = block, block.attention.self
        self.heads, self.projections = own.num_attention_heads, [own.query, own.key, own.value]

    def __call__(self, states: Tensor, lengths: Sequence[int], kept: Tensor | slice) -> Tensor:
        states = states.to(self.block.output.LayerNorm.weight.dtype)
        three = [part(states).unflatten(1, (self.heads, -1)) for part in self.projections]
        states = self.block.attention.output(packing.attend(three, lengths).flatten(1)[kept], states[kept])
        return self.block.output(self.block.intermediate(states), states)


class Int8Layer(Layer):
    """Its first input is the sample that it is quantised for."""

    def __init__(self, block: Any) -> None:
        super().__init__(block)
        self.linears: dict[nn.Linear, Int8Linear] = {}

    def __call__(self, states: Tensor, lengths: Sequence[int], kept: Tensor | slice) -> Tensor:
        mix, expand, contract = self.block.attention.output, self.block.intermediate, self.block.output
        three = self._linear(self.projections, lambda: states)(states)
        mixed = torch.from_numpy(attention.attend(three, self.heads, bounds_of(lengths)))[kept]
        between = _normalised(self._linear([mix.dense], lambda: mixed)(mixed), states[kept], mix.LayerNorm)
        wide = self._linear([expand.dense], lambda: between)(between)
        last = self._linear([contract.dense], lambda: nn.functional.gelu(finished(wide)))
        return _normalised(last.after_gelu(wide), between, contract.LayerNorm)

    def _linear(self, parts: Sequence[nn.Linear], sample: Callable[[], Tensor]) -> Int8Linear:
        if parts[0] not in self.linears:
            self.linears[parts[0]] = Int8Linear(parts, sample())
        return self.linears[parts[0]]


def _normalised(products: kernels.Products, residual: Tensor, norm: nn.LayerNorm) -> Tensor:
    weight, bias = norm.weight.data.numpy(), norm.bias.data.numpy()
    return torch.from_numpy(kernels.normalised(products, residual.numpy(), weight, bias, norm.eps))


class Stack:
    """The first `in_int8` layers must hold fp32 weights, which are read now."""

    def __init__(self, model: Any, in_int8: int, marks: tuple[list[int], list[int]]) -> None:
        self.model = model
        self.layers: list[Layer] = list(map(Int8Layer, blocks(model)[:in_int8]))
        # The same channels stand out in any text, and a fixed one makes results depend on no other.
        noise = np.random.default_rng(0).integers(model.config.vocab_size, size=SAMPLE)
        sample = [np.array([*marks[0], *row, *marks[1]]) for row in noise]
        with torch.no_grad():
            states = self._embedded(sample)
            for layer in self.layers:
                states = layer(states, [len(row) for row in sample], slice(None))
        self.layers += map(Layer, blocks(model)[in_int8:])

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
