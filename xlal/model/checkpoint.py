"""Open and save Hugging Face checkpoints, with no pickles and no remote code."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import constants, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor
from transformers import (
    AutoModelForMaskedLM,
    AutoModelForTokenClassification,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils import logging as transformers_logging

from xlal.errors import NO_ROOM, XlalError, refusal
from xlal.model.tokenizer import load_tokenizer
from xlal.storage import remedy

HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")
_LOADING = threading.Lock()  # transformers patches torch while it loads.


def load(name: str | Path, *, trained: bool) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A token classifier in fp32. Unless it must be `trained`, a bare encoder will do."""
    with _opening(name):
        model, whole = _weights(AutoModelForTokenClassification, name)
        tokenizer = load_tokenizer(name)
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise XlalError(f"{name} has no tokenizer. Save the model's tokenizer in the same folder.")
    if trained and not whole:
        raise XlalError(f"{name} is not a trained token classifier. Train one: xlal source --base {name}")
    return model, tokenizer


def load_again(name: str | Path) -> PreTrainedModel:
    """Just the model of a checkpoint that has loaded before. Weights take no memory until they are read."""
    with _opening(name):
        return _weights(AutoModelForTokenClassification, name)[0]


def load_language_model(name: str | Path) -> PreTrainedModel:
    """An encoder with its masked-LM head, in fp32. If it was saved without one, the head is new."""
    with _opening(name), torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        return _weights(AutoModelForMaskedLM, name)[0]


def save(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    with _quiet():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)


def save_tensors(tensors: dict[str, Tensor], path: Path) -> None:
    save_file(tensors, path)


def load_tensors(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise XlalError(f"{path} is missing or damaged. {remedy(path)}") from error


def _weights(kind: Any, name: str | Path) -> tuple[PreTrainedModel, bool]:
    """The model, and whether the checkpoint had all of it."""
    model, report = kind.from_pretrained(
        name, use_safetensors=True, trust_remote_code=False, dtype=torch.float32, output_loading_info=True
    )
    return model, not report["missing_keys"]


@contextmanager
def _opening(name: str | Path) -> Iterator[None]:
    path = Path(name)
    if not path.is_dir() and (path.exists() or not HUB_NAME.fullmatch(str(name))):
        raise XlalError(f"Cannot open the model {name}: there is no such folder.")
    if path.is_dir() and not any(path.glob("*.safetensors")) and not (path / "config.json").exists():
        raise XlalError(
            f"Cannot open the model {name}: it holds none. Give the folder of a model, a project or a "
            "finished run."
        )
    try:
        with _LOADING, _quiet():
            yield
    except MemoryError:
        raise
    except Exception as error:  # Damaged files give every kind, and from tokenizers the bare one.
        cause = str(error).strip().partition("\n")[0]
        raise XlalError(f"Cannot open the model {name}. {_advice(name, error)}\nCause: {cause}") from error


def _advice(name: str | Path, error: Exception) -> str:
    if (folder := Path(name)).is_dir():
        return (
            "It needs config.json, safetensors weights and a tokenizer, and one is missing or damaged. "
            + remedy(folder)
        )
    if any(cause and cause.errno in NO_ROOM for cause in map(refusal, (error, error.__context__))):
        return (
            f"There is no room to download it in {constants.HF_HUB_CACHE}. "
            "Make room, or set HF_HOME to a folder on another disk."
        )
    if isinstance(config := try_to_load_from_cache(str(name), "config.json"), str):
        return (
            "It needs safetensors weights, and the network until they are downloaded. "
            f"If its download is damaged, delete {Path(config).parents[2]}."
        )
    return (
        "There is no such folder, and it could not be downloaded from Hugging Face. Check the name and the "
        "connection, or download it elsewhere and give its folder."
    )


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back transformers' reports on weights, which are checked here. Download bars still show."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    hook = transformers_logging.set_tqdm_hook(
        lambda bar, args, options: bar(*args, **options | {"disable": True})
    )
    try:
        yield
    finally:
        transformers_logging.set_tqdm_hook(hook)
        transformers_logging.set_verbosity(verbosity)
