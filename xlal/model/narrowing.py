"""Cut a trained network's upper feed-forward layers down to its language and task, which need few neurons.

The lower layers stay whole: the same cut there changes the tags five times as much.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from xlal.model import stack
from xlal.model.network import Network
from xlal.model.subwords import batches
from xlal.model.training import SUBWORDS_AT_ONCE
from xlal.text.layout import Floats, Ints, Layout

KEPT = 1 / 2  # Of each layer's neurons.
FEWEST_WORDS, MOST_WORDS = 5000, 10_000  # A shorter text does not show which neurons its language uses.
PENALTY = 0.05  # On each weight, as a share of a neuron's mean variance.


@dataclass(frozen=True)
class Narrowing:
    """For each of the top layers, the neurons that stay, and the map from those alone to its output."""

    kept: Ints  # [layers, neurons]
    weights: Floats  # [layers, width, neurons], in half precision
    biases: Floats  # [layers, width]

    @classmethod
    def fit(cls, network: Network, text: Layout, rng: np.random.Generator) -> "Narrowing | None":
        """`None` if the network is not `stacked`, or the text is too short."""
        if not network.stacked or text.size < FEWEST_WORDS:
            return None
        watched, whole = network.variant({}, network.labels, network.scheme), network.depth // 2
        layers = [_Watched(block) for block in stack.blocks(watched.model)[whole:]]
        watched.freeze(whole)  # The rest then run their own modules, and not int8 ones.
        with torch.no_grad():
            for batch in batches(watched.windows(text.sample(MOST_WORDS, rng)[0]), SUBWORDS_AT_ONCE):
                watched.read(batch)
        parts = zip(*(layer.narrowed() for layer in layers), strict=True)
        return cls(*(torch.stack(each).numpy() for each in parts))

    def of(self, network: Network) -> Network:
        names = {parameter: name for name, parameter in network.model.named_parameters()}
        weights: dict[str, Tensor] = {}
        top = stack.blocks(network.model)[-len(self.kept) :]
        for block, *arrays in zip(top, self.kept, self.weights, self.biases, strict=True):
            kept, weight, bias = (torch.tensor(each, device=network.device) for each in arrays)
            weights |= {names[p]: network.weights[names[p]][kept] for p in block.intermediate.parameters()}
            out = block.output.dense
            weights |= {names[out.weight]: weight.float(), names[out.bias]: bias}
        return network.variant(weights, network.labels, network.scheme)


class _Watched:
    """A block, and the moments of its neurons over all that it reads from now on."""

    def __init__(self, block: Any) -> None:
        self.weight, self.bias = (parameter.data.cpu() for parameter in block.output.dense.parameters())
        width = self.weight.shape[1]
        self.count, self.sums, self.products = 0, np.zeros(width), np.zeros((width, width), np.float32)
        block.intermediate.register_forward_hook(lambda module, given, rows: self._add(rows))

    def _add(self, rows: Tensor) -> None:
        values = rows.float().cpu().numpy()
        self.count += len(values)
        self.sums += values.sum(axis=0)
        self.products += values.T @ values

    def narrowed(self) -> tuple[Tensor, Tensor, Tensor]:
        """Those that move the output most stay, and take over the rest's part in it by ridge regression."""
        mean = torch.from_numpy(self.sums / self.count).float()
        covariance = torch.from_numpy(self.products) / self.count - torch.outer(mean, mean)
        ridged = covariance + PENALTY * covariance.diagonal().mean().clamp(min=1e-9) * torch.eye(len(mean))
        effects = covariance.diagonal() * self.weight.square().sum(dim=0)
        kept = effects.topk(round(KEPT * len(effects))).indices.sort().values
        factor = torch.linalg.cholesky(ridged[kept][:, kept])
        weight = torch.cholesky_solve(ridged[kept] @ self.weight.T, factor).T.half()
        return kept, weight, self.bias + self.weight @ mean - weight.float() @ mean[kept]
