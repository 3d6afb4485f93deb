"""From the encoder's states to short word vectors."""

from dataclasses import dataclass

import numpy as np
import torch

from xlal.text.layout import Floats

AXES = 384
SAMPLE = 12_000
CHUNK = 8192


@dataclass(frozen=True)
class Projection:
    """Standardise, then keep the top principal axes, half whitened and scaled to a mean norm of 1."""

    mean: Floats
    matrix: Floats

    @classmethod
    def fit(cls, states: Floats, rng: np.random.Generator) -> "Projection":
        rows = np.sort(rng.choice(len(states), min(SAMPLE, len(states)), replace=False))
        sample = torch.from_numpy(states[rows]).float()
        mean, spread = sample.mean(dim=0), sample.std(dim=0, correction=0).clamp(min=1e-3)
        sample = (sample - mean) / spread
        variances, axes = torch.linalg.eigh(sample.T @ sample / len(sample))
        variances, axes = variances.flip(0)[:AXES], axes.flip(1)[:, :AXES]
        # A pool of a few words spans few axes; the rest are rounding noise, which whitening would blow up.
        axes = axes * (variances > 1e-3) / variances.clamp(min=1e-3) ** 0.25
        axes = axes / (sample @ axes).norm(dim=1).mean().clamp(min=1e-6)
        return cls(mean.numpy(), (axes / spread[:, None]).contiguous().numpy())

    def __call__(self, states: Floats) -> Floats:
        """`[words, axes]`, in half precision."""
        mean, matrix = torch.from_numpy(self.mean), torch.from_numpy(self.matrix)
        chunks = torch.from_numpy(states).split(CHUNK)
        return torch.cat([((chunk.float() - mean) @ matrix).half() for chunk in chunks]).numpy()
