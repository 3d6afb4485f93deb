"""The fastest peer: ONNX Runtime, with its fused BERT graph in int8, on batches sorted by length."""

import logging
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModelForTokenClassification, AutoTokenizer

from xlal import Sentence
from xlal.text.spelling import composed

SUBWORDS_AT_ONCE = 256  # Quicker than 512 or 1,024.


class Runtime:
    def __init__(self, checkpoint: Path) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(checkpoint)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
            self.session = onnxruntime.InferenceSession(_exported(checkpoint, Path(scratch)), options)

    def logits(self, sentences: Sequence[Sentence]) -> np.ndarray:
        """`[words, labels]`, at each word's first subword."""
        words = [list(map(composed, sentence.words)) for sentence in sentences]
        split = self.tokenizer(words, is_split_into_words=True, truncation=True)
        lengths, found = np.array([len(ids) for ids in split["input_ids"]]), {}
        order = np.argsort(lengths)
        for part in np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // SUBWORDS_AT_ONCE)) + 1):
            chosen = part.tolist()
            batch = self.tokenizer.pad({"input_ids": [split["input_ids"][each] for each in chosen]})
            (logits,) = self.session.run(None, {name: np.array(rows) for name, rows in batch.items()})
            for each, rows in zip(chosen, logits, strict=True):
                first = {word: place for place, word in reversed(list(enumerate(split.word_ids(each))))}
                found[each] = rows[[first.get(word, 0) for word in range(len(words[each]))]]
        return np.concatenate([found[each] for each in range(len(words))])


def _exported(checkpoint: Path, folder: Path) -> Path:
    model = AutoModelForTokenClassification.from_pretrained(checkpoint, attn_implementation="eager").eval()
    names, example = ["input_ids", "attention_mask"], torch.tensor([[1, 1, 1], [1, 1, 0]])
    plain, small = folder / "fp32.onnx", folder / "int8.onnx"
    axes = {name: {0: "batch", 1: "subwords"} for name in [*names, "logits"]}
    torch.onnx.export(
        model,
        (5 * example, example),
        plain,
        input_names=names,
        output_names=["logits"],
        dynamic_axes=axes,
        dynamo=False,
    )
    logging.disable(logging.WARNING)
    heads, width = model.config.num_attention_heads, model.config.hidden_size
    fused = optimize_model(str(plain), "bert", heads, width, opt_level=0)
    fused.save_model_to_file(str(plain))
    quantize_dynamic(
        plain, small, ["MatMul", "Attention"], extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT}
    )
    logging.disable(logging.NOTSET)
    return small
