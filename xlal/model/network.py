"""A token classifier and its tokenizer, ready to run on this machine."""

import copy
import hashlib
import threading
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from xlal.model import checkpoint, hardware, labels, linear, packing, stack, subwords
from xlal.model.subwords import Window
from xlal.text.layout import Floats, Ints, Layout, bounds_of
from xlal.text.tags import TagSet

IOB2 = "IOB2"
LONGEST_WINDOW = 512
# A new type's logit starts this far below O's: too low to be predicted, near enough to be learnt soon.
NEW_TYPE_GAP = 4.0
_PREPARING = threading.Lock()

Run = Callable[[Sequence[Ints], Tensor, Sequence[int]], list[Tensor]]


class Network:
    """`weights` keeps the parameters in fp32. It trains in `dtype`, and reads in that or in `int8`."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, name: str) -> None:
        self.name = name
        self.tokenizer = tokenizer
        self.device = hardware.device()
        self.dtype = dtype = hardware.precision(self.device)
        self.model = nn.Module.to(model, self.device).eval()  # Training too runs without dropout.
        self.weights = {key: parameter.data for key, parameter in model.named_parameters()}
        self.stacked = stack.suits(model)
        self.int8 = self.stacked and hardware.reads_in_int8(self.device)
        if not self.stacked:
            packing.prepare(model)
            # The embedding table is most of a model: it is never copied, and its rows are cast as read.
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
    def precision(self) -> str:
        """The one that it reads in."""
        return "int8" if self.int8 else str(self.dtype)

    @property
    def depth(self) -> int:
        return self.model.config.num_hidden_layers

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
        """Per word, in fp32: the logits and last state of its first subword, then its mean after `layers`.

        Threads can read at once. `layers` must be in order.
        """
        first, sizes = self._places(batch)
        logits, last, *states = (part.float() for part in self._pass(batch, first, layers))
        starts = sizes.cumsum(0) - sizes
        pieces = (first - starts).repeat_interleave(sizes) + torch.arange(
            int(sizes.sum()), device=self.device
        )
        return [logits, last, *(nn.functional.embedding_bag(pieces, state, starts) for state in states)]

    def exits(self, batch: Sequence[Window], depths: Sequence[int]) -> list[Tensor]:
        """Each word's logits, then those that it would have if the network were `shortened` to `depths`."""
        first, _ = self._places(batch)
        logits, _, *states = self._pass(batch, first, depths)
        last = self.model.get_submodule(self.classifier)
        return [logits.float(), *(last(state[first]).float() for state in states)]

    def _places(self, batch: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """Where each word starts when the windows lie end to end, and how many subwords it has."""
        shifts = bounds_of([len(window.ids) for window in batch])
        first = np.concatenate(
            [window.cuts[:-1] + shift for window, shift in zip(batch, shifts, strict=False)]
        )
        sizes = np.concatenate([np.diff(window.cuts) for window in batch])
        return torch.from_numpy(first).to(self.device), torch.from_numpy(sizes).to(self.device)

    def _pass(self, batch: Sequence[Window], places: Tensor, layers: Sequence[int]) -> list[Tensor]:
        with _PREPARING:
            run = self._run or self._prepare(self.depth if self.int8 else 0)
        return run([window.ids for window in batch], places, layers)

    def use_weights(self) -> None:
        """Have the model compute with `weights` as they now are."""
        self._run: Run | None = None
        for key, parameter in self.model.named_parameters():
            parameter.data = self.weights[key]
        linear.lay_out(self.model.base_model, self.device, self.dtype)

    def freeze(self, layers: int) -> None:
        """Make ready to train all but the embeddings and, if it is `stacked`, this many layers."""
        self.use_weights()
        self.model.requires_grad_(True)
        frozen = [module for module in self.model.modules() if isinstance(module, nn.Embedding)]
        for module in stack.lower(self.model, layers) if self.stacked else frozen:
            module.requires_grad_(False)
        self._prepare(layers if self.int8 else 0)

    def _prepare(self, in_int8: int) -> Run:
        if not self.stacked:
            exact, self._run = [self.model.get_input_embeddings()], partial(packing.read, self.model)
        else:
            exact = [self.model] if in_int8 == self.depth else stack.lower(self.model, in_int8)
            self._run = stack.Stack(self.model, in_int8, subwords.marks(self.tokenizer))
        for parameter in set(self.model.parameters()).difference(*(part.parameters() for part in exact)):
            parameter.data = parameter.data.to(self.dtype)
        return self._run

    def rest(self) -> None:
        """Give its memory back until it next reads. It must be as it was loaded."""
        if self._run and self.device.type == "cpu":
            self.weights = {key: p.data for key, p in checkpoint.load_again(self.name).named_parameters()}
            self.use_weights()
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
        self.use_weights()  # Drops laid-out weights, which cannot be copied.
        other = copy.copy(self)
        shared = {id(p): nn.Parameter(p.data, p.requires_grad) for p in self.model.parameters()}
        other.model = copy.deepcopy(self.model, shared)
        other.weights = self.weights | {key: weight.to(self.device) for key, weight in weights.items()}
        width = self.weights[f"{self.classifier}.weight"].shape[1]
        other.model.set_submodule(self.classifier, nn.Linear(width, len(names), device=self.device))
        other.model.config.id2label = dict(enumerate(names))
        other.model.config.label2id = {name: number for number, name in enumerate(names)}
        other.model.config.tag_scheme = scheme
        other.use_weights()
        return other

    def shortened(self, depth: int, names: Sequence[str] = ()) -> "Network":
        """With only its first layers under the last, if it is `stacked`. `names` replace its labels."""
        other = self.variant({}, names or self.labels, self.scheme)
        if self.stacked:
            stack.shorten(other.model, depth)
            other.weights = {key: other.weights[key] for key, _ in other.model.named_parameters()}
        return other

    def save(self, folder: Path) -> None:
        """Write an ordinary fp32 checkpoint."""
        self.use_weights()
        checkpoint.save(self.model, self.tokenizer, folder)
