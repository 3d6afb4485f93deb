"""Gradient descent that survives an interruption. Everything that trains an encoder goes through it."""

import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from xlal.progress import log, progress
from xlal.storage import atomic

WARM_UP = 0.1
SECONDS_BETWEEN_SNAPSHOTS = 60.0


class Optimiser:
    """AdamW on fp32 `weights`, from the gradients of `working` parameters in the machine's precision.

    Weights start as copies of those in `exact`.
    """

    def __init__(
        self, model: nn.Module, rate_of: Callable[[str], float], exact: Mapping[str, Tensor]
    ) -> None:
        self.working = {key: p for key, p in model.named_parameters() if p.requires_grad}
        self.weights = {
            key: exact[key].to(parameter.device, torch.float32, copy=True)
            for key, parameter in self.working.items()
        }
        self.rate_of = rate_of
        self.adams = {key: torch.optim.AdamW([weight], fused=True) for key, weight in self.weights.items()}
        for key, parameter in self.working.items():
            parameter.data = self.weights[key].to(parameter.dtype)

    def descend(
        self,
        sizes: Sequence[int],
        backward: Callable[[int], None],
        *,
        task: str,
        job: str,
        snapshot: Path | None,
    ) -> None:
        """Take a step for each of `sizes`. An interrupted `job` goes on from `snapshot`."""
        done, steps = self._restore(snapshot, job) if snapshot else 0, len(sizes)
        if done:
            log.info("%s: going on from step %d of %d", task, done, steps)
        warm_up = max(WARM_UP * steps, 1)
        saved = time.monotonic()
        with progress(task, sum(sizes), sum(sizes[:done])) as advance:
            for number in range(done, steps):
                with torch.enable_grad():
                    backward(number)
                self._step(min((number + 1) / warm_up, (steps - number) / max(steps - warm_up, 1)))
                if snapshot is not None and time.monotonic() - saved >= SECONDS_BETWEEN_SNAPSHOTS:
                    self._save(snapshot, job, number + 1)
                    saved = time.monotonic()
                advance(sizes[number])

    @torch.no_grad()
    def _step(self, share_of_rate: float) -> None:
        """A tensor at a time, so that it stays in the CPU's cache and no fp32 gradients are kept."""
        gradients = {key: p.grad for key, p in self.working.items() if p.grad is not None}
        clipping = (1 / nn.utils.get_total_norm(gradients.values()).float()).clamp(max=1)
        for key in list(gradients):
            weight, adam = self.weights[key], self.adams[key]
            weight.grad = gradients.pop(key).float().mul_(clipping)
            adam.param_groups[0]["lr"] = self.rate_of(key) * share_of_rate
            adam.step()
            self.working[key].copy_(weight)
            weight.grad = self.working[key].grad = None

    def _save(self, path: Path, job: str, done: int) -> None:
        tensors = {"done": torch.tensor(done)}
        for key, weight in self.weights.items():
            tensors |= {key: weight} | {
                f"{key}/{part}": value for part, value in self.adams[key].state[weight].items()
            }
        with atomic(path) as draft:
            save_file(tensors, draft, {"job": job})

    def _restore(self, path: Path, job: str) -> int:
        """The steps already done: none, unless `path` is a sound snapshot of this very job."""
        try:
            with safe_open(path, "pt") as stored:
                if stored.metadata() != {"job": job}:
                    return 0
            tensors = load_file(path)
        except (FileNotFoundError, SafetensorError):
            return 0
        for key, weight in self.weights.items():
            weight.copy_(tensors[key])
            self.working[key].data.copy_(weight)
            names = {part: f"{key}/{part}" for part in ("step", "exp_avg", "exp_avg_sq")}
            self.adams[key].state[weight] = {
                part: tensors[name].to(weight.device, copy=True)
                for part, name in names.items()
                if name in tensors
            }
        return int(tensors["done"])
