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


def inputs(model: PreTrainedModel, rows: Sequence[Ints]) -> dict[str, Tensor]:
    """The rows as one."""
    positions = np.concatenate([np.arange(len(row)) for row in rows]) + first_position(model)
    arrays = {"input_ids": np.concatenate(rows), "position_ids": positions}
    return {name: torch.from_numpy(array)[None].to(model.device) for name, array in arrays.items()}


def run(model: PreTrainedModel, rows: Sequence[Ints], layers: Sequence[int] = ()) -> list[Tensor]:
    """Logits, then the states after each of `layers`, each `[subwords of all rows, width]`."""
    lengths, packed = [len(row) for row in rows], inputs(model, rows)
    if model.config.model_type in PACKABLE:
        real: Any = 0
        output = model(**packed, lengths=lengths, output_hidden_states=bool(layers))
    else:
        ids = packed["input_ids"]
        real = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(model.device)
        padded = ids.new_full(real.shape, model.config.pad_token_id or 0).masked_scatter(real, ids)
        output = model(padded, attention_mask=real.long(), output_hidden_states=bool(layers))
    return [output.logits[real], *(output.hidden_states[layer][real] for layer in layers)]


def read(model: PreTrainedModel, rows: Sequence[Ints], places: Tensor, layers: Sequence[int]) -> list[Tensor]:
    """Logits and the last states at `places`, then every subword's state after each of `layers`."""
    logits, last, *states = run(model, rows, [-1, *layers])
    return [logits[places], last[places], *states]


def attend(three: Sequence[Tensor], lengths: Sequence[int], scale: float | None = None) -> Tensor:
    """Query, key and value are `[subwords, heads, width]`. Neighbours of one length share a call."""
    runs = [(len(list(alike)), length) for length, alike in groupby(lengths)]
    # On a CPU, attention over short sentences is quicker in full precision: three times so for gradients.
    dtype = torch.float32 if three[0].is_cpu else three[0].dtype
    parts = [states.to(dtype).split([count * length for count, length in runs]) for states in three]
    mixed = []
    for shape, *own in zip(runs, *parts, strict=True):
        q, k, v = (part.unflatten(0, shape).transpose(1, 2) for part in own)
        mixed.append(scaled_dot_product_attention(q, k, v, scale=scale).transpose(1, 2).flatten(0, 1))
    return torch.cat(mixed).to(three[0].dtype)


def _attend(
    module: torch.nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: None,
    *,
    lengths: Sequence[int],
    scaling: float | None = None,
    **_: object,
) -> tuple[Tensor, None]:
    return attend([states[0].transpose(0, 1) for states in (query, key, value)], lengths, scaling)[None], None


AttentionInterface.register(ATTENTION, _attend)
