"""The peer: transformers at its defaults, as its token-classification guide uses it, or tuned for speed."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    DataCollatorForTokenClassification,
    Trainer,
    TrainingArguments,
)

from xlal import Corpus, Sentence
from xlal.model import hardware
from xlal.text.tags import TagSet

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

TUNED = {
    "per_device_train_batch_size": 16,
    "learning_rate": 7e-5,
    "train_sampling_strategy": "group_by_length",
    "optim": "adamw_torch_fused",
    "use_cpu": hardware.device().type == "cpu",
}


class Stock:
    """Each method gives the seconds that its work took, with the model already loaded."""

    def __init__(self, checkpoint: Path, tagset: TagSet, *, tuned: bool = False) -> None:
        self.tagset, self.options = tagset, {}
        self.tokenizer = AutoTokenizer.from_pretrained(checkpoint)
        self.model = AutoModelForTokenClassification.from_pretrained(
            checkpoint, id2label=dict(enumerate(tagset.tags)), ignore_mismatched_sizes=True
        )
        self.scratch = tempfile.TemporaryDirectory()
        if tuned:
            self.model.base_model.embeddings.requires_grad_(False)
            self.options = TUNED | {"bf16": hardware.precision(hardware.device()) == torch.bfloat16}

    def pipeline(self, sentences: Sequence[Sentence]) -> float:
        tagger = transformers.pipeline("token-classification", self.model, tokenizer=self.tokenizer)
        began = time.perf_counter()
        tagger([" ".join(sentence.words) for sentence in sentences])
        return time.perf_counter() - began

    def predict(self, corpus: Corpus) -> float:
        began = time.perf_counter()
        self._trainer().predict(self._rows(corpus))
        return time.perf_counter() - began

    def train(self, corpus: Corpus, epochs: int = 1) -> float:
        began = time.perf_counter()
        self._trainer(self._rows(corpus), epochs).train()
        return time.perf_counter() - began

    def _trainer(self, rows: list[dict[str, Any]] | None = None, epochs: int = 1) -> Trainer:
        # The only changes from the defaults spare it work: no checkpoints and no progress bar.
        arguments = TrainingArguments(
            self.scratch.name, num_train_epochs=epochs, save_strategy="no", disable_tqdm=True, **self.options
        )
        collator = DataCollatorForTokenClassification(self.tokenizer)
        trainer = Trainer(self.model, arguments, collator, rows)
        trainer.remove_callback(transformers.PrinterCallback)
        return trainer

    def _rows(self, corpus: Corpus) -> list[dict[str, Any]]:
        rows = []
        for sentence, tags in zip(corpus.sentences, corpus.full_tags(), strict=True):
            split = self.tokenizer(list(sentence.words), is_split_into_words=True, truncation=True)
            words = split.word_ids()
            labels = [
                -100 if word in (None, before) else self.tagset.index[tags[word]]
                for before, word in zip([None, *words], words, strict=False)
            ]
            rows.append({**split, "labels": labels})
        return rows
