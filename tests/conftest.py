"""A tiny XLM-R and the packaged sample stand in for the real model and corpora."""

import os
from importlib import resources
from pathlib import Path

import pytest

import xlal


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """Tests never touch the user's cache or data."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XLAL_CACHE", str(folder := tmp_path_factory.mktemp("cache")))
        for name in ("XLAL_DATA", "XLAL_PRECISION"):
            patch.delenv(name, raising=False)
        patch.setenv("XLAL_DEVICE", os.environ.get("XLAL_DEVICE", "cpu"))
        yield folder


@pytest.fixture(scope="session")
def sample():
    return Path(str(resources.files("xlal.recipes") / "sample"))


@pytest.fixture(scope="session")
def english(sample):
    return xlal.read(sample / "eng.conll")


@pytest.fixture(scope="session")
def pool(sample):
    return xlal.read(sample / "swa-pool.conll")


@pytest.fixture(scope="session")
def held_out(sample):
    return xlal.read(sample / "swa-test.conll")


@pytest.fixture(scope="session")
def tiny_tokenizer(english, pool):
    """XLM-R's own kind of tokenizer, over letters and the sample's commonest words."""
    from collections import Counter

    from transformers import XLMRobertaTokenizer

    words = Counter(word for corpus in (english, pool) for each in corpus.sentences for word in each.words)
    pieces = {"▁", *"".join(words), *(f"▁{word}" for word, _ in words.most_common(1200))}
    special = [(piece, 0.0) for piece in ("<s>", "<pad>", "</s>", "<unk>")]
    return XLMRobertaTokenizer(
        vocab=[*special, *((piece, -5.0) for piece in sorted(pieces)), ("<mask>", 0.0)]
    )


@pytest.fixture(scope="session")
def make_checkpoint(tmp_path_factory, tiny_tokenizer):
    """Save a tiny token classifier with random weights, and give its folder."""
    import torch
    from transformers import AutoConfig, AutoModel, AutoModelForTokenClassification

    def make(labels=None, architecture="xlm-roberta", **settings):
        sizes = {"hidden_size": 48, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 96}
        config = AutoConfig.for_model(
            architecture,
            **sizes | {"max_position_embeddings": 130, "initializer_range": 0.1} | settings,
            vocab_size=len(tiny_tokenizer),
            pad_token_id=tiny_tokenizer.pad_token_id,
            bos_token_id=tiny_tokenizer.bos_token_id,
            eos_token_id=tiny_tokenizer.eos_token_id,
            **({"id2label": dict(enumerate(labels))} if labels else {}),
        )
        torch.manual_seed(0)
        folder = tmp_path_factory.mktemp("checkpoint")
        (AutoModelForTokenClassification if labels else AutoModel).from_config(config).save_pretrained(folder)
        tiny_tokenizer.save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def tiny_base(make_checkpoint):
    return make_checkpoint()


@pytest.fixture(scope="session")
def tiny_source(cache, tiny_base, english):
    return xlal.source([english], base=tiny_base)


@pytest.fixture(scope="session")
def task(tiny_source, pool):
    return xlal.Task(xlal.load(tiny_source), pool.sentences, pool.types)


@pytest.fixture(scope="session")
def from_hub():
    """Give a real model's name once it is downloaded, or skip."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    def fetch(name):
        try:
            hf_hub_download(name, "config.json")
        except LocalEntryNotFoundError:
            pytest.skip(f"{name} is not cached, and Hugging Face cannot be reached")
        return name

    return fetch
