"""A tiny XLM-R and the packaged sample stand in for the real model and corpora."""

import os
import shutil
import sys
from contextlib import ExitStack
from importlib import resources
from pathlib import Path

import pytest

import xlal
from xlal.cli import main
from xlal.progress import log


def pytest_configure(config):
    if config.getoption("numprocesses", None):  # Each worker has one core. Libraries read this as they load.
        os.environ.setdefault("OMP_NUM_THREADS", "1")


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
def make_project(tmp_path_factory, tiny_source):
    """Make a project on some text, or on files, with nothing held out unless that is asked for."""

    def make(text, **options):
        folder = tmp_path_factory.mktemp("made")
        if isinstance(text, str):
            (folder / "text.txt").write_bytes(text.encode())
            text = folder / "text.txt"
        options = {"types": "PER,ORG,LOC,DATE", "held_out": 0, "source": tiny_source} | options
        xlal.init(folder / "project", text=text, **options)
        return folder / "project"

    return make


@pytest.fixture(scope="session")
def sample_project(make_project, pool):
    """On the Swahili sample, with its first questions planned. Tests change only copies of it."""
    from xlal.project import planning
    from xlal.project.examples import Seeker
    from xlal.project.folder import Project
    from xlal.project.pupil import Pupil

    folder = make_project(xlal.Corpus(pool.sentences), held_out=0.2, language="swa")
    with Project.open(folder) as project:
        pupil = Pupil(project)
        planning.plan(pupil, Seeker(pupil)).write(project)
    return folder


@pytest.fixture
def folder(sample_project, tmp_path):
    return Path(shutil.copytree(sample_project, tmp_path / "project"))


@pytest.fixture
def open_session():
    from xlal.project.folder import Project
    from xlal.project.session import Session

    with ExitStack() as projects:
        yield lambda folder, who="ada": Session(projects.enter_context(Project.open(folder)), who)


@pytest.fixture
def session(open_session, folder):
    return open_session(folder)


@pytest.fixture(scope="session")
def gold_reply(pool):
    """The sample's own tags for a question, as the page would send them."""
    from xlal.text.tags import completed

    gold = {sentence.words: tags for sentence, tags in zip(pool.sentences, pool.tags, strict=True)}

    def reply(question):
        tags = gold[tuple(question["words"])]
        start, stop = completed(tags, question["start"], question["stop"])
        told = [tag if start <= word < stop else None for word, tag in enumerate(tags)]
        return {name: question[name] for name in ("sentence", "start", "stop")} | {"tags": told}

    return reply


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def run(monkeypatch, capsys):
    """Run the command, and give what it printed: its output, or its errors if it should fail."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["xlal", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        printed = capsys.readouterr()
        assert stopped.value.code == status, printed.err
        return printed.err if status else printed.out

    yield run
    log.setLevel(0)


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
