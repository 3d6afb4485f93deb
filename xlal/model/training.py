"""Train a network to tag: for the source, for consolidation and for `--learner finetune`."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from xlal.model.descent import Optimiser
from xlal.model.network import Network
from xlal.model.subwords import Window, batches
from xlal.storage import digest
from xlal.text.layout import Flags, Floats, Layout

CLASSIFIER_SPEEDUP = 10
FEWEST_STEPS = 100
MOST_EPOCHS = 5
SUBWORDS_AT_ONCE = 2048  # Bounds memory; a larger batch adds up its gradient in parts.


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    rate: float = 7e-5
    frozen: float = 1 / 2  # The share of layers, from the bottom, that stay as they are.
    exits: tuple[int, ...] = ()  # The network also learns to tag when it is `shortened` to these depths.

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
    sizes = [sum(len(window.ids) for window in step) for step in steps]
    job = digest(network.fingerprint(), asdict(schedule), seed, targets.digest())
    last = f"{network.classifier}."
    network.freeze(int(schedule.frozen * network.depth))
    optimiser = Optimiser(
        network.model,
        lambda key: schedule.rate * (CLASSIFIER_SPEEDUP if key.startswith(last) else 1),
        network.weights,
    )
    network.weights |= optimiser.weights
    optimiser.descend(
        sizes,
        lambda step: _backward(network, steps[step], targets, schedule.exits),
        task=task,
        job=job,
        snapshot=snapshot,
    )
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


def _backward(network: Network, step: Sequence[Window], targets: Targets, exits: Sequence[int]) -> None:
    total = float(sum(targets.weights[window.words].sum() for window in step))
    for batch in batches(step, SUBWORDS_AT_ONCE):
        words = np.concatenate([window.words for window in batch])
        tags, soft = (
            torch.from_numpy(part[words]).to(network.device) for part in (targets.tags, targets.soft)
        )
        weights = torch.tensor(targets.weights[words] / total, dtype=torch.float32, device=network.device)
        losses = [word_losses(logits, tags, soft) @ weights for logits in network.exits(batch, exits)]
        torch.stack(losses).mean().backward()
