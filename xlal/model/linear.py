"""Linear layers that lay their weights out for oneDNN once, where torch does so at every call."""

import torch
from torch import Tensor, nn

from xlal.model import hardware

TYPICAL_ROWS = 2048


class LaidOutLinear(nn.Linear):
    """Shares another layer's parameters. Without gradients, it uses their values as of its first call."""

    def __init__(self, plain: nn.Linear) -> None:
        super().__init__(plain.in_features, plain.out_features, device="meta")
        self.weight, self.bias = plain.weight, plain.bias
        self.laid_out: Tensor | None = None

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_grad_enabled():
            return super().forward(input)
        if self.laid_out is None:
            self.laid_out = torch.ops.mkldnn._reorder_linear_weight(self.weight, TYPICAL_ROWS)
        return torch.ops.mkldnn._linear_pointwise(input, self.laid_out, self.bias, "none", [], "")


def lay_out(model: nn.Module, device: torch.device, dtype: torch.dtype) -> None:
    """Call it whenever the model's weights have changed."""
    available = hardware.has_operators("mkldnn", "_reorder_linear_weight", "_linear_pointwise")
    if device.type == "cpu" and available and (dtype != torch.bfloat16 or hardware.cpu_has_bf16()):
        for name, module in list(model.named_modules()):
            if type(module) in (nn.Linear, LaidOutLinear):
                model.set_submodule(name, LaidOutLinear(module))
