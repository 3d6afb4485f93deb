"""Open and save Hugging Face checkpoints, with no pickles and no remote code."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from safetensors import SafetensorError
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils import logging as transformers_logging

from xlal.errors import XlalError

HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")


def load(name: str | Path, *, trained: bool) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A token classifier in fp32. Unless it must be `trained`, a bare encoder will do."""
    if not Path(name).is_dir() and not HUB_NAME.fullmatch(str(name)):
        raise XlalError(f"Cannot open the model {name}: there is no such folder.")
    try:
        with _quiet():
            model, report = AutoModelForTokenClassification.from_pretrained(
                name,
                use_safetensors=True,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
            tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise XlalError(
            f"Cannot open the model {name}. Give a folder with safetensors weights and a tokenizer, or a "
            f"Hugging Face name (which needs the network the first time).\nCause: {cause}"
        ) from error
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise XlalError(f"{name} has no tokenizer. Save the model's tokenizer in the same folder.")
    if trained and report["missing_keys"]:
        raise XlalError(f"{name} is not a trained token classifier. Train one: xlal source --base {name}")
    return model, tokenizer


def save(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    with _quiet():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    # safetensors writes files that only their owner can read.
    for weights in folder.glob("*.safetensors"):
        shutil.copymode(folder / "config.json", weights)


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
