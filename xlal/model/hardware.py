"""The device and precision that suit this machine."""

import ctypes
import gc
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from typing import TypeVar

import torch

from xlal.errors import XlalError

Item = TypeVar("Item")
Result = TypeVar("Result")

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


def has_operators(library: str, *names: str) -> bool:
    """Those of torch's compiler, for x86. They are not public, so a release may drop them."""
    operators = getattr(torch.ops, library)
    return bool(torch.cpu.get_capabilities().get("avx2")) and all(hasattr(operators, name) for name in names)


def has_int8() -> bool:
    return has_operators("onednn", "qlinear_prepack", "qlinear_pointwise")


def cpu_has_bf16() -> bool:
    """And oneDNN, which computes in it, has not been limited to older instructions."""
    native = any(torch.cpu.get_capabilities().get(flag) for flag in ("avx512_bf16", "amx_bf16"))
    return native and torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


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


def reads_in_int8(on: torch.device) -> bool:
    """Wherever it is quicker, unless a precision is asked for."""
    return on.type == "cpu" and not os.environ.get("XLAL_PRECISION") and has_int8()


def a_core_each(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """Like `map`, on torch's share of the cores. Small steps split across cores would leave some idle."""
    cores = torch.get_num_threads()
    if len(items) < 2 or cores == 1:
        yield from map(work, items)
        return

    def take_one_core() -> None:
        torch.get_num_threads()  # Otherwise torch sets this thread's count again at its first use.
        torch.set_num_threads(1)
        # That also set the count for threads yet to start. Another thread can put it back.
        (restoring := Thread(target=torch.set_num_threads, args=[cores])).start()
        restoring.join()

    with ThreadPoolExecutor(cores, initializer=take_one_core) as pool:
        yield from pool.map(work, items)


def release_memory() -> None:
    """After letting go of a model, which only the cycle collector frees."""
    gc.collect()
    trim_heap()


def trim_heap() -> None:
    """glibc keeps what the encoder frees, and over a long text that comes to most of a gigabyte."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
