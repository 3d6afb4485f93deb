"""A Hugging Face token classifier and its tokenizer. Checkpoints are opened and saved only here."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)
from transformers.utils import logging as transformers_logging

from xlal.errors import XlalError
from xlal.model import hardware, labels, linear, packing, subwords
from xlal.model.subwords import Window
from xlal.text.layout import Layout
from xlal.text.tags import TagSet

HUB_NAME = re.compile(r"(?:\w[\w.-]*/)?\w[\w.-]*")
LONGEST_WINDOW = 512
# A new type's logit starts this far below O's: too low to be predicted, near enough to be learnt soon.
NEW_TYPE_GAP = 4.0


class Network:
    """The model computes in the machine's precision; `weights` keeps its parameters in fp32."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, name: str) -> None:
        self.name = name
        self.tokenizer = tokenizer
        self.device = hardware.device()
        self.dtype = hardware.precision(self.device)
        self.model = nn.Module.to(model, self.device).eval()  # Training too runs without dropout.
        self.weights = {key: parameter.data for key, parameter in model.named_parameters()}
        packing.prepare(model)
        # The embedding table is most of XLM-R: it is never trained or copied, and its rows are cast as read.
        dtype = self.dtype
        model.get_input_embeddings().register_forward_hook(lambda module, ids, rows: rows.to(dtype))
        self.use_weights()

    @classmethod
    def load(cls, name: str | Path, *, fresh_tags: TagSet | None = None) -> "Network":
        """Open a folder or Hub name. With `fresh_tags` it may be a bare encoder: it gets a new last layer."""
        if not Path(name).is_dir() and not HUB_NAME.fullmatch(str(name)):
            raise XlalError(f"Cannot open the model {name}: there is no such folder.")
        options: dict[str, Any] = {
            "use_safetensors": True,
            "dtype": torch.float32,
            "trust_remote_code": False,
        }
        try:
            with _quiet():
                model, report = AutoModelForTokenClassification.from_pretrained(
                    name, output_loading_info=True, **options
                )
                tokenizer = AutoTokenizer.from_pretrained(
                    name, add_prefix_space=True, trust_remote_code=False
                )
        except (OSError, ValueError, RuntimeError, SafetensorError) as error:
            raise XlalError(
                f"Cannot open the model {name}. Give a folder with safetensors weights and a tokenizer, or a "
                "Hugging Face name (which needs the network the first time).\n"
                f"Cause: {str(error).strip().splitlines()[0]}"
            ) from error
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise XlalError(f"{name} has no tokenizer. Save the model's tokenizer in the same folder.")
        if report["missing_keys"] and fresh_tags is None:
            raise XlalError(
                f"{name} is not a trained token classifier. Train one from it: xlal source --base {name}"
            )
        network = cls(model, tokenizer, str(name))
        if fresh_tags is not None:
            shape = (len(fresh_tags), network.weights[f"{network.classifier}.weight"].shape[1])
            weight = torch.normal(0, 0.02, shape, generator=torch.Generator().manual_seed(0))
            network._set_classifier(fresh_tags, weight, torch.zeros(len(fresh_tags)))
        return network

    @property
    def labels(self) -> list[str]:
        names = self.model.config.id2label
        return [str(names[number]) for number in sorted(names)]

    @property
    def classifier(self) -> str:
        """The name of the last layer."""
        layers = [key for key, module in self.model.named_modules() if isinstance(module, nn.Linear)]
        return [key for key in layers if not key.startswith(f"{self.model.base_model_prefix}.")][-1]

    def fingerprint(self) -> str:
        """Tells models apart by a sample of every tensor, wherever they are kept."""
        hasher = hashlib.sha256(repr((self.labels, len(self.tokenizer))).encode())
        for _, weight in sorted(self.weights.items()):
            hasher.update(weight.flatten()[:: max(weight.numel() // 61, 1)].cpu().numpy().tobytes())
        return hasher.hexdigest()[:16]

    def windows(self, layout: Layout) -> list[Window]:
        positions = getattr(self.model.config, "max_position_embeddings", LONGEST_WINDOW)
        limit = min(LONGEST_WINDOW, positions - packing.first_position(self.model))
        return subwords.windows(layout, self.tokenizer, limit)

    def read(self, batch: Sequence[Window], layers: Sequence[int] = ()) -> list[Tensor]:
        """Per word, in fp32: the logits, then its state after each of `layers`.

        Logits and the last of `layers` are read at the first subword; the others are means over subwords.
        """
        logits, *states = packing.run(self.model, [window.ids for window in batch], layers)
        shifts = np.cumsum([0, *(len(window.ids) for window in batch[:-1])])
        cuts = [window.cuts + shift for window, shift in zip(batch, shifts, strict=True)]
        first = torch.from_numpy(np.concatenate([cut[:-1] for cut in cuts])).to(self.device)
        stop = torch.from_numpy(np.concatenate([cut[1:] for cut in cuts])).to(self.device)
        sums = (nn.functional.pad(state.float().cumsum(0), (0, 0, 1, 0)) for state in states[:-1])
        means = [(running[stop] - running[first]) / (stop - first)[:, None] for running in sums]
        return [logits[first].float(), *means, *(state[first].float() for state in states[-1:])]

    def use_weights(self) -> None:
        """Have the model compute with `weights` as they now are."""
        table = self.model.get_input_embeddings().weight
        for key, parameter in self.model.named_parameters():
            parameter.data = self.weights[key] if parameter is table else self.weights[key].to(self.dtype)
        linear.lay_out(self.model.base_model, self.device, self.dtype)

    def relabel(self, tagset: TagSet) -> None:
        """Make the last layer predict a task's tags, keeping what it knows of them."""
        numbers = labels.tag_numbers(self.labels, tagset)
        outside = [label.upper() for label in self.labels].index("O")
        rows = [
            outside,
            *(numbers.index(tag) if tag in numbers else outside for tag in range(1, len(tagset))),
        ]
        weight, bias = (self.weights[f"{self.classifier}.{part}"][rows] for part in ("weight", "bias"))
        bias[[tag for tag in range(1, len(tagset)) if tag not in numbers]] -= NEW_TYPE_GAP
        self._set_classifier(tagset, weight, bias)

    def _set_classifier(self, tagset: TagSet, weight: Tensor, bias: Tensor) -> None:
        key = self.classifier
        self.model.set_submodule(key, nn.Linear(weight.shape[1], len(tagset), device=self.device))
        self.weights |= {f"{key}.weight": weight.to(self.device), f"{key}.bias": bias.to(self.device)}
        self.model.config.id2label = dict(enumerate(tagset.tags))
        self.model.config.label2id = dict(tagset.index)
        self.use_weights()

    def save(self, folder: Path) -> None:
        """Write an ordinary fp32 checkpoint."""
        for key, parameter in self.model.named_parameters():
            parameter.data = self.weights[key]
        try:
            with _quiet():
                self.model.save_pretrained(folder)
                self.tokenizer.save_pretrained(folder)
        finally:
            self.use_weights()


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back transformers' reports on weights, which xlal checks itself. Download bars still show."""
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
