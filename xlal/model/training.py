"""The one loop that trains the encoder: for the source, for consolidation and for `--learner finetune`."""

import hashlib
import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from xlal.model.network import Network
from xlal.model.subwords import Window, batches
from xlal.progress import log, progress
from xlal.storage import atomic, digest
from xlal.text.layout import Flags, Floats, Layout

CLASSIFIER_SPEEDUP = 10
WARM_UP = 0.1
FEWEST_STEPS = 100
MOST_EPOCHS = 5
SUBWORDS_AT_ONCE = 2048  # Bounds memory; a larger batch adds up its gradient in parts.
SECONDS_BETWEEN_SNAPSHOTS = 60.0


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    rate: float = 7e-5

    @classmethod
    def at_least(cls, epochs: int, batch: int, *, sentences: int) -> "Schedule":
        """With more epochs for a text so small that these would be too few steps to learn from."""
        return cls(max(epochs, min(math.ceil(FEWEST_STEPS * batch / sentences), MOST_EPOCHS)), batch)


@dataclass(frozen=True)
class Targets:
    """A row of `tags` for each word: a distribution where `soft`, else a mask of the allowed tags."""

    tags: Floats
    soft: Flags
    weights: Floats

    @classmethod
    def masks(cls, allowed: Flags) -> "Targets":
        """The masked partial-label loss alone. Words that allow every tag take no part."""
        told = allowed.sum(axis=1) < allowed.shape[1]
        return cls(allowed.astype(np.float32), np.zeros_like(told), told.astype(np.float32))

    def digest(self) -> str:
        return hashlib.sha256(b"".join(part.tobytes() for part in vars(self).values())).hexdigest()


def word_losses(logits: Tensor, tags: Tensor, soft: Tensor) -> Tensor:
    """Cross-entropy to a distribution, or minus the log of the probability that the allowed tags share."""
    log_p = logits.log_softmax(dim=1)
    masked = -log_p.masked_fill(tags == 0, -torch.inf).logsumexp(dim=1)
    return torch.where(soft, -(tags * log_p).sum(dim=1), masked)


def train(
    network: Network,
    layout: Layout,
    targets: Targets,
    schedule: Schedule,
    *,
    seed: int,
    task: str,
    snapshot: Path | None = None,
) -> None:
    """Train in place. An interrupted call goes on from `snapshot`, which the caller removes at the end."""
    steps = _steps(network.windows(layout), targets, schedule, np.random.default_rng(seed))
    optimiser = _Optimiser(network, schedule.rate)
    job = digest(network.fingerprint(), asdict(schedule), seed, targets.digest())
    done = optimiser.restore(snapshot, job) if snapshot else 0
    if done:
        log.info("%s: going on from step %d of %d", task, done, len(steps))
    sizes = [sum(len(window.ids) for window in step) for step in steps]
    warm_up = max(WARM_UP * len(steps), 1)
    saved = time.monotonic()
    with progress(task, sum(sizes), sum(sizes[:done])) as advance, torch.enable_grad():
        for number in range(done, len(steps)):
            _backward(network, steps[number], targets)
            optimiser.step(min((number + 1) / warm_up, (len(steps) - number) / max(len(steps) - warm_up, 1)))
            if snapshot is not None and time.monotonic() - saved >= SECONDS_BETWEEN_SNAPSHOTS:
                optimiser.save(snapshot, job, number + 1)
                saved = time.monotonic()
            advance(sizes[number])
    network.use_weights()


def _steps(
    windows: Sequence[Window], targets: Targets, schedule: Schedule, rng: np.random.Generator
) -> list[list[Window]]:
    """Shuffled batches. Packing makes mixed lengths free, so only the order within a batch is by length."""
    useful = [window for window in windows if targets.weights[window.words.start : window.words.stop].any()]
    order = [useful[index] for _ in range(schedule.epochs) for index in rng.permutation(len(useful))]
    return [
        sorted(order[start : start + schedule.batch], key=lambda window: len(window.ids))
        for start in range(0, len(order), schedule.batch)
    ]


def _backward(network: Network, step: Sequence[Window], targets: Targets) -> None:
    total = float(sum(targets.weights[window.words].sum() for window in step))
    for batch in batches(step, SUBWORDS_AT_ONCE):
        words = np.concatenate([window.words for window in batch])
        tags, soft = (
            torch.from_numpy(part[words]).to(network.device) for part in (targets.tags, targets.soft)
        )
        weights = torch.tensor(targets.weights[words] / total, dtype=torch.float32, device=network.device)
        (logits,) = network.read(batch)
        (word_losses(logits, tags, soft) @ weights).backward()


class _Optimiser:
    """AdamW on the network's fp32 weights, from gradients in its working precision. Embeddings are frozen."""

    def __init__(self, network: Network, rate: float) -> None:
        for module in network.model.modules():
            if isinstance(module, nn.Embedding):
                module.requires_grad_(False)
        self.working = {key: p for key, p in network.model.named_parameters() if p.requires_grad}
        self.weights = {key: network.weights[key].clone() for key in self.working}
        network.weights |= self.weights
        network.use_weights()
        for weight in self.weights.values():
            weight.grad = torch.zeros_like(weight)
        last = f"{network.classifier}."
        self.rates = [rate, rate * CLASSIFIER_SPEEDUP]
        groups = [
            {"params": [weight for key, weight in self.weights.items() if key.startswith(last) == in_last]}
            for in_last in (False, True)
        ]
        self.adam = torch.optim.AdamW(groups, fused=True)

    @torch.no_grad()
    def step(self, share_of_rate: float) -> None:
        for key, parameter in self.working.items():
            if parameter.grad is not None and (gradient := self.weights[key].grad) is not None:
                gradient.copy_(parameter.grad)
                parameter.grad = None
        nn.utils.clip_grad_norm_(self.weights.values(), 1.0)
        for group, rate in zip(self.adam.param_groups, self.rates, strict=True):
            group["lr"] = rate * share_of_rate
        self.adam.step()
        self._publish()

    @torch.no_grad()
    def _publish(self) -> None:
        for key, parameter in self.working.items():
            parameter.copy_(self.weights[key])

    def save(self, path: Path, job: str, done: int) -> None:
        tensors = {"done": torch.tensor(done)}
        for key, weight in self.weights.items():
            tensors |= {key: weight} | {
                f"{key}/{part}": value for part, value in self.adam.state[weight].items()
            }
        with atomic(path) as draft:
            save_file(tensors, draft, {"job": job})

    def restore(self, path: Path, job: str) -> int:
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
            parts = ("step", "exp_avg", "exp_avg_sq")
            self.adam.state[weight] = {p: tensors[f"{key}/{p}"].to(weight.device, copy=True) for p in parts}
        self._publish()
        return int(tensors["done"])
