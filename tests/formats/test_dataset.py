"""Hugging Face data. A local folder laid out like a Hub repository goes through the same `load_dataset`."""

import datasets
import pytest

from xlal.errors import XlalError
from xlal.formats import read


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


def split(word):
    tags = datasets.List(datasets.ClassLabel(names=["O", "B-PER", "B-LOC"]))
    features = datasets.Features({"tokens": datasets.List(datasets.Value("string")), "ner_tags": tags})
    return datasets.Dataset.from_dict({"tokens": [[word, "leo", "x"]], "ner_tags": [[2, 0, -1]]}, features)


def test_saved_splits(tmp_path, spelt):
    datasets.DatasetDict(train=split("Kano"), test=split("Èkó")).save_to_disk(tmp_path / "ner")
    assert spelt(read(f"{tmp_path}/ner:test")) == "Èkó/B-LOC leo/O x/None"
    assert spelt(read(tmp_path / "ner" / "train")) == "Kano/B-LOC leo/O x/None"
    with pytest.raises(XlalError, match=r"has the splits train, test.*ner:train"):
        read(tmp_path / "ner")


def test_a_repository_with_configs(tmp_path, spelt):
    card = "---\nconfigs:\n"
    for config, word in [("hau", "Kano"), ("yor", "Èkó")]:
        split(word).to_parquet(tmp_path / "ner" / config / "test.parquet")
        card += f"- config_name: {config}\n  data_files:\n  - split: test\n    path: {config}/test.parquet\n"
    (tmp_path / "ner" / "README.md").write_text(card + "---\n")
    assert spelt(read(f"{tmp_path}/ner:yor:test")) == "Èkó/B-LOC leo/O x/None"
    with pytest.raises(XlalError, match="yor"):
        read(f"{tmp_path}/ner:test")


@pytest.mark.parametrize(
    ("source", "asked"),
    [
        ("hf://datasets/owner/ner:yor:test", ("owner/ner", "yor", "test")),
        ("hf://ner", ("ner", None, None)),
        ("owner/ner-2.0:test", ("owner/ner-2.0", None, "test")),
    ],
)
def test_hub_names(monkeypatch, source, asked):
    calls, data = [], split("Kano")
    monkeypatch.setattr(datasets, "load_dataset", lambda *names, split: calls.append((*names, split)) or data)
    assert read(source).types == ("LOC",)
    assert calls == [asked]


def test_what_is_not_a_data_set(tmp_path, load):
    with pytest.raises(XlalError, match="folder with no text, no saved data set"):
        read(tmp_path)
    with pytest.raises(XlalError, match="cannot be loaded"):
        load("a.parquet", b"not parquet")
