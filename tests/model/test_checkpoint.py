import errno
import json
import shutil

import pytest
from transformers import AutoTokenizer

import xlal
from xlal.model import tokenizer
from xlal.storage import digest


def test_a_saved_tokenizer_is_rebuilt_just_as_transformers_opens_it(tiny_source, monkeypatch):
    usual = AutoTokenizer.from_pretrained(tiny_source, add_prefix_space=True)
    monkeypatch.setattr(tokenizer, "AutoTokenizer", None)
    rebuilt = tokenizer.load_tokenizer(tiny_source)
    assert rebuilt.backend_tokenizer.to_str() == usual.backend_tokenizer.to_str()
    assert (type(rebuilt), rebuilt.special_tokens_map) == (type(usual), usual.special_tokens_map)


def test_any_other_tokenizer_is_left_to_transformers(tiny_source, tmp_path):
    path = shutil.copytree(tiny_source, tmp_path / "model") / "tokenizer.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"normalizer": {"type": "Lowercase"}}))
    usual = AutoTokenizer.from_pretrained(path.parent, add_prefix_space=True)
    assert (
        tokenizer.load_tokenizer(path.parent).backend_tokenizer.to_str() == usual.backend_tokenizer.to_str()
    )


@pytest.mark.parametrize("name", ["config.json", "model.safetensors", "tokenizer.json", "xlal.json"])
def test_a_damaged_model_is_to_be_restored_or_if_cached_deleted(tiny_source, cache, name):
    cached = cache / "sources" / digest(name)
    for folder, advice in {cache / "own" / name: "Restore it", cached: f"Delete {cached},"}.items():
        path = shutil.copytree(tiny_source, folder) / name
        path.write_bytes(path.read_bytes()[:100])
        with pytest.raises(xlal.XlalError) as refused:
            xlal.load(folder)
        assert advice in str(refused.value)


def test_a_missing_model_is_told_from_a_missing_network(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name, said in [(tmp_path, "holds none"), (tmp_path / "no", "no such"), ("no/model", "connection")]:
        with pytest.raises(xlal.XlalError, match=said):
            xlal.load(name)


@pytest.mark.parametrize(
    "error", [OSError(errno.ENOSPC, "No space left on device"), RuntimeError(f"(os error {errno.ENOSPC})")]
)
def test_a_download_onto_a_full_disk_says_so(monkeypatch, error):
    def download(*arguments, **options):
        raise error

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("transformers.utils.hub.hf_hub_download", download)
    with pytest.raises(xlal.XlalError, match=r"no room to download.*HF_HOME"):
        xlal.load("some/model")
