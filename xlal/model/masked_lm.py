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
    model = checkpoint.load_language_model(base)
    _keep_subwords(model, used)
    exact = {key: parameter.data for key, parameter in model.named_parameters()}
    table = model.get_input_embeddings().weight
    for module in model.modules():
        if isinstance(module, nn.Embedding):
            module.requires_grad_(module.weight is table)
    table_key = next(key for key, parameter in model.named_parameters() if parameter is table)
    nn.Module.to(model, like.device, like.dtype).eval()
    packing.prepare(model)

    def rate_of(key: str) -> float:
        return EMBEDDING_RATE if key == table_key or exact[key].shape == used.shape else RATE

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

    optimiser = Optimiser(model, rate_of, exact)
    sizes = [sum(map(len, step)) for step in steps]
    optimiser.descend(sizes, backward, task="Learning the language", job=job, snapshot=snapshot)
    changes = {key: weight.cpu().sub_(exact[key]) for key, weight in optimiser.weights.items()}
    return {USED: torch.from_numpy(used), ROWS: changes.pop(table_key)} | changes


def apply(lesson: Mapping[str, Tensor], network: Network) -> None:
    """Add, in place, what a base learnt to a network that was trained from it."""
    table = network.model.get_input_embeddings().weight.data
    table[lesson[USED]] += lesson[ROWS].to(table)
    for key in lesson.keys() & network.weights.keys():
        network.weights[key] += lesson[key].to(table)
    network.use_weights()


def _keep_subwords(model: Any, used: Ints) -> None:
    """Cut the vocabulary down to these, so that the softmax is quick and their embeddings can be trained."""
    output = model.get_output_embeddings()
    for rows in {model.get_input_embeddings().weight, output.weight, output.bias}:  # Two may be one.
        rows.data[: len(used)] = rows.data[used]
    model.resize_token_embeddings(len(used), mean_resizing=False)


def _logits(model: PreTrainedModel, rows: Sequence[Ints], places: Ints) -> Tensor:
    """The model's head sees only these places of the rows."""

    def select(module: nn.Module, inputs: Any, output: Any) -> None:
        output.last_hidden_state = output.last_hidden_state[:, places]

    with model.base_model.register_forward_hook(select):
        return packing.run(model, rows)[0].float()
