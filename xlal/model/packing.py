"""Run a transformers model on sentences laid end to end in one row, so that nothing is padded.

Only attention looks across words. It is swapped, through transformers' own hook, for one that keeps
each sentence to itself.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, PreTrainedModel

from xlal.text.layout import Ints

ATTENTION = "xlal_packed"
# Architectures with plain attention and absolute positions. Any other runs in padded batches.
PACKABLE = {"bert", "camembert", "distilbert", "electra", "roberta", "xlm-roberta"}


def first_position(model: PreTrainedModel) -> int:
    """RoBERTa and its kin number positions from just after the padding id."""
    padding = getattr(getattr(model.base_model, "embeddings", None), "padding_idx", None)
    return 0 if padding is None else padding + 1


def prepare(model: PreTrainedModel) -> None:
    if model.config.model_type in PACKABLE:
        model.set_attn_implementation(ATTENTION)


def run(model: PreTrainedModel, rows: Sequence[Ints], layers: Sequence[int] = ()) -> list[Tensor]:
    """Logits, then the states after each of `layers`, each `[subwords of all rows, width]`."""
    lengths = [len(row) for row in rows]
    ids = torch.from_numpy(np.concatenate(rows)).to(model.device)
    if model.config.model_type in PACKABLE:
        positions = np.concatenate([np.arange(length) for length in lengths]) + first_position(model)
        real: Any = 0
        inputs = {
            "input_ids": ids[None],
            "position_ids": torch.from_numpy(positions).to(model.device)[None],
            "runs": [(len(list(alike)), length) for length, alike in groupby(lengths)],
        }
    else:
        real = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(model.device)
        padded = ids.new_full(real.shape, model.config.pad_token_id or 0).masked_scatter(real, ids)
        inputs = {"input_ids": padded, "attention_mask": real.long()}
    output = model(**inputs, output_hidden_states=bool(layers))
    return [output.logits[real], *(output.hidden_states[layer][real] for layer in layers)]


def _attend(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    runs: Sequence[tuple[int, int]],
    scaling: float | None = None,
    **_: object,
) -> tuple[Tensor, None]:
    """Inputs are `[1, heads, subwords, width]`. A run is (how many sentences in a row, of what length)."""
    sizes = [count * length for count, length in runs]
    # On a CPU, attention over short sentences is quicker in full precision: three times so for gradients.
    dtype = torch.float32 if query.is_cpu else query.dtype
    parts = [states[0].transpose(0, 1).to(dtype).split(sizes) for states in (query, key, value)]
    mixed = []
    for shape, *three in zip(runs, *parts, strict=True):
        q, k, v = (part.unflatten(0, shape).transpose(1, 2) for part in three)
        mixed.append(scaled_dot_product_attention(q, k, v, scale=scaling).transpose(1, 2).flatten(0, 1))
    return torch.cat(mixed).to(query.dtype)[None], None


AttentionInterface.register(ATTENTION, _attend)
