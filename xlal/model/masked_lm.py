"""Learn a language from its raw text, by masked language modelling."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from xlal.model import checkpoint, packing
from xlal.model.descent import Optimiser
from xlal.model.hardware import release_memory
from xlal.model.network import Network
from xlal.model.subwords import Window, batches
from xlal.text.layout import Ints

SUBWORDS = 200_000
MOST_EPOCHS = 5
SUBWORDS_A_STEP = 800
MASKED = 0.3
RATE, EMBEDDING_RATE = 1e-4, 1e-3
USED, ROWS = "subwords", "embeddings"


def steps_through(windows: Sequence[Window]) -> list[list[Ints]]:
    """Shuffled batches, of the same number of subwords in all however long the text is."""
    rng = np.random.default_rng(0)
    order = chain.from_iterable(rng.permutation(len(windows)) for _ in range(MOST_EPOCHS))
    steps, total = [], 0
    for batch in batches((windows[index] for index in order), SUBWORDS_A_STEP):
        steps.append(sorted((window.ids for window in batch), key=len))
        if (total := total + sum(map(len, steps[-1]))) >= SUBWORDS:
            break
    return steps


def learn(
    base: str, like: Network, steps: Sequence[Sequence[Ints]], job: str, snapshot: Path
) -> dict[str, Tensor]:
    """What the language model `base` learns from the steps, for `apply`. It runs as `like` does."""
    special = like.tokenizer.all_special_ids
    text = np.concatenate([row for step in steps for row in step])
    used = np.union1d(text, special)
    model, optimiser = _trainee(base, used, like)

    def backward(number: int) -> None:
        rng, ids = np.random.default_rng(number), np.concatenate(steps[number])
        hidden = ~np.isin(ids, special) & (rng.random(len(ids)) < MASKED)
        # As in BERT: a tenth are swapped for other subwords, and a tenth are shown as they are.
        shown, fate = ids.copy(), rng.random(len(ids))
        shown[hidden & (fate < 0.8)] = like.tokenizer.mask_token_id
        shown = np.where(hidden & (fate > 0.9), rng.choice(text, len(ids)), shown)
        rows = np.split(np.searchsorted(used, shown), np.cumsum(list(map(len, steps[number])))[:-1])
        if hidden.any():
            wanted = torch.from_numpy(np.searchsorted(used, ids[hidden])).to(like.device)
            nn.functional.cross_entropy(_logits(model, rows, np.flatnonzero(hidden)), wanted).backward()

    sizes = [sum(map(len, step)) for step in steps]
    optimiser.descend(sizes, backward, task="Learning the language", job=job, snapshot=snapshot)
    table_key, learnt = _table_key(model), optimiser.weights
    del optimiser
    release_memory()
    changes = {
        key: learnt[key].cpu().sub_(start.data)
        for key, start in _cut_down(base, used).named_parameters()
        if key in learnt
    }
    return {USED: torch.from_numpy(used), ROWS: changes.pop(table_key)} | changes


def apply(lesson: Mapping[str, Tensor], network: Network) -> None:
    """Add, in place, what a base learnt to a network that was trained from it."""
    table = network.model.get_input_embeddings().weight.data
    table[lesson[USED]] += lesson[ROWS].to(table)
    for key in lesson.keys() & network.weights.keys():
        network.weights[key] += lesson[key].to(table)
    network.use_weights()


def _trainee(base: str, used: Ints, like: Network) -> tuple[PreTrainedModel, Optimiser]:
    """Nothing in them refers to the base's file, which would otherwise stay in memory."""
    model = _cut_down(base, used)
    exact, table_key = {key: p.data for key, p in model.named_parameters()}, _table_key(model)
    for module in model.modules():
        if isinstance(module, nn.Embedding):
            module.requires_grad_(module is model.get_input_embeddings())
    for parameter in model.parameters():
        parameter.data = parameter.data.to(like.device, like.dtype, copy=True)
    packing.prepare(nn.Module.to(model, like.device).eval())
    in_head = (key for key in exact if not key.startswith(f"{model.base_model_prefix}."))
    by_subword = {table_key, *(key for key in in_head if exact[key].shape == used.shape)}
    return model, Optimiser(model, lambda key: EMBEDDING_RATE if key in by_subword else RATE, exact)


def _table_key(model: PreTrainedModel) -> str:
    return next(key for key, p in model.named_parameters() if p is model.get_input_embeddings().weight)


def _cut_down(base: str, used: Ints) -> PreTrainedModel:
    """With only these subwords, so that the softmax is quick and their embeddings can be trained."""
    model: Any = checkpoint.load_language_model(base)
    output = model.get_output_embeddings()
    for rows in {model.get_input_embeddings().weight, output.weight, output.bias}:  # Two may be one.
        rows.data[: len(used)] = rows.data[used]
    model.resize_token_embeddings(len(used), mean_resizing=False)
    return model


def _logits(model: PreTrainedModel, rows: Sequence[Ints], places: Ints) -> Tensor:
    """The model's head sees only these places of the rows."""

    def select(module: nn.Module, inputs: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[:, places]

    with model.base_model.register_forward_hook(select):
        return packing.run(model, rows)[0].float()
