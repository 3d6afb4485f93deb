"""Linear layers in int8, for x86 CPUs."""

from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor, nn

from xlal.model import kernels
from xlal.model.kernels import Codes, Products

TYPICAL_ROWS = 1024


class Int8Linear:
    """Layers side by side. A row's result does not depend on the others.

    A few channels of XLM-R's states are fifty times the rest, and would leave those a bit or two. So each
    is centred as in a `sample` of the input, and evened out with its weights (SmoothQuant).
    """

    def __init__(self, parts: Sequence[nn.Linear], sample: Tensor) -> None:
        weight, centre = torch.cat([part.weight.data for part in parts]), sample.mean(dim=0)
        self.bias = torch.addmv(torch.cat([part.bias.data for part in parts]), weight, centre).numpy()
        spread = sample.std(dim=0)
        # A channel that was quiet in the sample may not be in a text.
        spread = spread.clamp(min=max(float(spread.median()), 1e-6))
        gain = (weight[::8].std(dim=0).clamp(min=1e-6) / spread).sqrt()
        weight /= gain
        self.steps = torch.maximum(weight.amax(dim=1), -weight.amin(dim=1)).clamp(min=1e-12) / _top_weight()
        weight.div_(self.steps[:, None]).round_()
        self.centre, self.gain, self.sums = centre.numpy(), gain.numpy(), (weight.sum(1) * self.steps).numpy()
        self.packed = _packed(weight)

    def __call__(self, rows: Tensor) -> Products:
        return self._times(kernels.quantised(rows.numpy(), self.centre, self.gain))

    def after_gelu(self, products: Products) -> Products:
        return self._times(kernels.activated(products, self.centre, self.gain))

    def _times(self, rows: Codes) -> Products:
        values = _product(torch.from_numpy(rows.codes), self.packed, self.steps).numpy()
        return Products(values, rows.lows, rows.steps, self.sums, self.bias)


def finished(products: Products) -> Tensor:
    """The layer's output."""
    values, lows, steps, sums, bias = map(torch.from_numpy, products)
    return values * steps[:, None] + lows[:, None] * sums + bias


@cache
def _top_weight() -> int:
    """Without VNNI, pairs of products are summed in 16 bits, which hold those of 7-bit weights only."""
    codes, weights = torch.full((64, 64), 255, dtype=torch.uint8), torch.full((64, 64), 127)
    return 127 if _product(codes, _packed(weights), torch.ones(64))[0, 0] == 64 * 255 * 127 else 63


def _packed(weights: Tensor) -> Tensor:
    return torch.ops.onednn.qlinear_prepack(weights.to(torch.int8), [TYPICAL_ROWS, weights.shape[1]])


def _product(codes: Tensor, packed: Tensor, steps: Tensor) -> Tensor:
    zero = torch.zeros(1, dtype=torch.int64)
    return torch.ops.onednn.qlinear_pointwise(
        codes, 1.0, 0, packed, steps, zero, None, 1.0, 0, torch.float32, "none", [], ""
    )
