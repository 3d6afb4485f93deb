"""A token classifier and its tokenizer, ready to run on this machine."""

import copy
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from xlal.model import checkpoint, hardware, labels, linear, packing, subwords
from xlal.model.subwords import Window
from xlal.text.layout import Floats, Ints, Layout
from xlal.text.tags import TagSet

IOB2 = "IOB2"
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
        network = cls(*checkpoint.load(name, trained=fresh_tags is None), str(name))
        if fresh_tags is None:
            return network
        weight, bias = (f"{network.classifier}.{part}" for part in ("weight", "bias"))
        shape, generator = (
            (len(fresh_tags), network.weights[weight].shape[1]),
            torch.Generator().manual_seed(0),
        )
        last = {weight: torch.normal(0, 0.02, shape, generator=generator), bias: torch.zeros(len(fresh_tags))}
        return network.variant(last, fresh_tags.tags, IOB2)

    @property
    def scheme(self) -> str | None:
        return getattr(self.model.config, "tag_scheme", None)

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
        positions = getattr(self.model.config, "max_position_embeddings", None) or 0
        room = positions - packing.first_position(self.model) if positions > 0 else LONGEST_WINDOW
        return subwords.windows(layout, self.tokenizer, min(room, LONGEST_WINDOW))

    def log_probabilities(self, logits: Floats, bounds: Ints, tagset: TagSet) -> Floats:
        """`[words, tags]` for a task, from this network's `[words, labels]`."""
        return labels.log_probabilities(logits, bounds, self.labels, tagset, iob2=self.scheme == IOB2)

    def read(self, batch: Sequence[Window], layers: Sequence[int] = ()) -> list[Tensor]:
        """Per word, in fp32: the logits, then its state after each of `layers`.

        Logits and the last of `layers` are read at the first subword; the others are means over subwords.
        """
        if self._resting:
            self.use_weights()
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
        self._resting = False

    def rest(self) -> None:
        """Give its memory back until it next reads. It must be as it was loaded."""
        if not self._resting and self.device.type == "cpu":
            self.weights = {key: p.data for key, p in checkpoint.load_again(self.name).named_parameters()}
            for key, parameter in self.model.named_parameters():
                parameter.data = self.weights[key]
            linear.lay_out(self.model.base_model, self.device, self.dtype)
            self._resting = True
            hardware.release_memory()

    def relabelled(self, tagset: TagSet) -> "Network":
        """A network to train, whose last layer has a task's tags and keeps what this one knows of them."""
        mix, new = (
            torch.from_numpy(part).to(self.device) for part in labels.starting_mix(self.labels, tagset)
        )
        weight, bias = (f"{self.classifier}.{part}" for part in ("weight", "bias"))
        last = {weight: mix @ self.weights[weight], bias: mix @ self.weights[bias] - NEW_TYPE_GAP * new}
        return self.variant(last, tagset.tags, IOB2)

    def variant(self, weights: Mapping[str, Tensor], names: Sequence[str], scheme: str | None) -> "Network":
        """A network with other labels and some other weights.

        It shares the rest of this one's tensors, as training works on copies of those that it changes.
        """
        other = copy.copy(self)
        shared = {id(p): nn.Parameter(p.data, p.requires_grad) for p in self.model.parameters()}
        self.use_weights()  # Drops laid-out weights, which cannot be copied.
        other.model = copy.deepcopy(self.model, shared)
        other.weights = self.weights | {key: weight.to(self.device) for key, weight in weights.items()}
        width = self.weights[f"{self.classifier}.weight"].shape[1]
        other.model.set_submodule(self.classifier, nn.Linear(width, len(names), device=self.device))
        other.model.config.id2label = dict(enumerate(names))
        other.model.config.label2id = {name: number for number, name in enumerate(names)}
        other.model.config.tag_scheme = scheme
        other.use_weights()
        return other

    def save(self, folder: Path) -> None:
        """Write an ordinary fp32 checkpoint."""
        for key, parameter in self.model.named_parameters():
            parameter.data = self.weights[key]
        try:
            checkpoint.save(self.model, self.tokenizer, folder)
        finally:
            self.use_weights()
