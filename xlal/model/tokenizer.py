"""Open a checkpoint's tokenizer."""

import json
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

from tokenizers import AddedToken, normalizers
from transformers import AutoTokenizer, PreTrainedTokenizerBase, XLMRobertaTokenizer


def load_tokenizer(name: str | Path) -> PreTrainedTokenizerBase:
    with suppress(OSError, ValueError, LookupError, TypeError):
        if (rebuilt := _rebuilt(Path(name))) is not None:
            return rebuilt
    return AutoTokenizer.from_pretrained(name, add_prefix_space=True, trust_remote_code=False)


def _rebuilt(folder: Path) -> PreTrainedTokenizerBase | None:
    """XLM-R's, if it comes out just as it was saved. `AutoTokenizer` would index its 250,000 pieces twice."""
    settings = json.loads((folder / "tokenizer_config.json").read_bytes())
    kind = settings.pop("tokenizer_class"), settings.pop("backend"), settings["add_prefix_space"]
    if kind != (XLMRobertaTokenizer.__name__, "tokenizers", True):
        return None
    text = (folder / "tokenizer.json").read_text("utf-8")
    saved = json.loads(text)
    tokenizer = XLMRobertaTokenizer(
        vocab=list(map(tuple, saved["model"]["vocab"])),
        added_tokens_decoder={each.pop("id"): AddedToken(**each) for each in saved["added_tokens"]},
        name_or_path=str(folder),
        **{key: settings[key] for key in settings if key.endswith(("_token", "_length"))},
    )
    backend = tokenizer.backend_tokenizer
    if saved["normalizer"]:
        backend.normalizer = normalizers.Precompiled(b64decode(saved["normalizer"]["precompiled_charsmap"]))
    return tokenizer if backend.to_str(pretty=True) == text else None
