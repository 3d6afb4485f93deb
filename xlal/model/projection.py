"""From the encoder's states to short word vectors."""

import hashlib
from dataclasses import dataclass

import numpy as np
import torch
from scipy import linalg

from xlal.model import hardware
from xlal.text.layout import Floats
from xlal.text.mapped import chunks, gathered

AXES = 384
SAMPLE = 12_000
CHUNK = 512
SPARE_AXES = 128
ITERATIONS = 4
NORMS_AVERAGED = 3000


@dataclass(frozen=True)
class Projection:
    """Standardise, then keep the top principal axes, half whitened and scaled to a mean norm of 1."""

    mean: Floats
    matrix: Floats

    @classmethod
    def fit(cls, states: Floats, rng: np.random.Generator) -> "Projection":
        rows = np.sort(rng.choice(len(states), min(SAMPLE, len(states)), replace=False))
        sample = torch.from_numpy(gathered(states, rows)).float().numpy()
        sample -= (mean := sample.mean(axis=0, dtype=np.float64).astype(np.float32))
        covariance = sample.T @ sample / np.float32(len(sample))
        spread = np.maximum(np.sqrt(covariance.diagonal()), 1e-3)
        variances, axes = _top_axes(covariance / np.outer(spread, spread), rng)
        # A pool of a few words spans few axes; the rest are rounding noise, which whitening would blow up.
        matrix = axes * (variances > 1e-3) / np.maximum(variances, 1e-3) ** 0.25 / spread[:, None]
        norms = np.linalg.norm(sample[:: -(-len(sample) // NORMS_AVERAGED)] @ matrix, axis=1)
        return cls(mean, np.ascontiguousarray(matrix / max(norms.mean(), 1e-6)))

    def __call__(self, states: Floats) -> Floats:
        """`[words, axes]`, in half precision."""
        vectors = torch.empty((len(states), self.matrix.shape[1]), dtype=torch.float16)
        dtype = hardware.precision(torch.device("cpu"))
        mean, matrix = torch.from_numpy(self.mean), torch.from_numpy(self.matrix).to(dtype)
        for start, chunk in chunks(states, CHUNK):
            centred = torch.from_numpy(chunk).to(torch.float32, copy=True).sub_(mean)
            vectors[start : start + CHUNK] = centred.to(dtype) @ matrix
        return vectors.numpy()

    def fingerprint(self) -> str:
        return hashlib.sha256(self.mean.tobytes() + self.matrix.tobytes()).hexdigest()[:16]


def _top_axes(correlation: Floats, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Variances, largest first, and their axes, by subspace iteration. Finding all would take far longer."""
    width = len(correlation)
    basis = rng.standard_normal((width, min(AXES + SPARE_AXES, width)), np.float32)
    for _ in range(ITERATIONS - 1):
        basis = linalg.lu(correlation @ basis, permute_l=True)[0]
    basis = linalg.qr(correlation @ basis, mode="economic")[0]
    variances, turn = linalg.eigh(basis.T @ correlation @ basis, driver="evd")
    return variances[::-1][:AXES], basis @ turn[:, ::-1][:, :AXES]
