"""The device and precision that suit this machine."""

import ctypes
import gc
import os
import sys

import torch

from xlal.errors import XlalError

PRECISIONS = {"bf16": torch.bfloat16, "fp32": torch.float32}

# oneDNN keeps kernels for its last 1,024 shapes. Packed batches seldom repeat one, so that only holds memory.
for _variable in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
    os.environ.setdefault(_variable, "64")


def device() -> torch.device:
    if name := os.environ.get("XLAL_DEVICE"):
        try:
            return torch.empty(0, device=name).device
        except (RuntimeError, AssertionError) as error:
            raise XlalError(f"XLAL_DEVICE={name} cannot be used here. Try cpu, or unset it.") from error
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def cpu_has_bf16() -> bool:
    return any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16"))


def precision(on: torch.device) -> torch.dtype:
    """bf16 where the hardware computes in it. Emulated, it is slower than fp32."""
    if name := os.environ.get("XLAL_PRECISION"):
        if name not in PRECISIONS:
            raise XlalError(f"XLAL_PRECISION={name} is not known. Use {' or '.join(PRECISIONS)}.")
        return PRECISIONS[name]
    if on.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = on.type == "cpu" and cpu_has_bf16()
    return torch.bfloat16 if native else torch.float32


def release_memory() -> None:
    """After letting go of a model, which only the cycle collector frees."""
    gc.collect()
    trim_heap()


def trim_heap() -> None:
    """glibc keeps what the encoder frees, and over a long text that comes to most of a gigabyte."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
