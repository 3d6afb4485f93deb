import numpy as np
import pytest
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, ByT5Tokenizer

import xlal
from xlal import Sentence, XlalError
from xlal.model import encoder, hardware, subwords
from xlal.model.encoding_cache import encode_cached
from xlal.model.network import Network
from xlal.model.packing import PACKABLE
from xlal.text.layout import Layout

LABELS = ["O", "B-PER", "I-PER"]


@pytest.mark.parametrize("architecture", [*sorted(PACKABLE), "deberta-v2", "modernbert"])
@pytest.mark.parametrize(("precision", "tolerance"), [("fp32", 4e-3), ("bf16", 0.25), ("", 0.25)])
def test_agrees_with_transformers_run_on_each_sentence_alone(
    make_checkpoint, pool, monkeypatch, architecture, precision, tolerance
):
    monkeypatch.setenv("XLAL_PRECISION", precision)
    folder = make_checkpoint(LABELS, architecture)
    sentences = pool.sentences[:12]
    encoding = encoder.encode(Network.load(folder), Layout(sentences))

    model, tokenizer = (
        AutoModelForTokenClassification.from_pretrained(folder),
        AutoTokenizer.from_pretrained(folder),
    )
    logits, states = [], []
    for sentence in sentences:
        split = tokenizer(list(sentence.words), is_split_into_words=True, return_tensors="pt")
        with torch.no_grad():
            output = model(split["input_ids"], output_hidden_states=True)
        _, one, two, three = (layer[0] for layer in output.hidden_states)
        for word in range(len(sentence)):
            first, stop = split.word_to_tokens(word)
            logits.append(output.logits[0, first])
            states.append(torch.cat([one[first:stop].mean(0), two[first:stop].mean(0), three[first]]))
    np.testing.assert_allclose(encoding.logits, torch.stack(logits), atol=tolerance)
    np.testing.assert_allclose(encoding.states, torch.stack(states), atol=tolerance)


@pytest.mark.parametrize("seed", range(5))
def test_windows_fit_and_read_every_word_once(tiny_tokenizer, seed):
    rng = np.random.default_rng(seed)
    words = ["na", "Kenya", "kwakweli", "x" * 90, "\u200b", "<s>"]
    layout = Layout([Sentence(tuple(rng.choice(words, size).tolist())) for size in (1, 300, 0, 9, 40)])
    windows = subwords.windows(layout, tiny_tokenizer, 64)
    assert [word for window in windows for word in window.words] == list(range(layout.size))
    assert max(len(window.ids) for window in windows) <= 64
    seen = {}
    for window in windows:
        for word, first, stop in zip(window.words, window.cuts, window.cuts[1:], strict=False):
            pieces = window.ids[first:stop].tolist()
            assert pieces
            assert seen.setdefault(layout.type_of[word], pieces) == pieces


def test_later_windows_see_words_on_both_sides(tiny_tokenizer):
    middle = subwords.windows(Layout([Sentence(("na",) * 200)]), tiny_tokenizer, 66)[1]
    assert (middle.cuts[0], len(middle.ids) - middle.cuts[-1]) == (9, 9)


def test_the_real_tokenizer_keeps_tone_marks_and_odd_words(from_hub):
    tokenizer = AutoTokenizer.from_pretrained(from_hub("FacebookAI/xlm-roberta-base"))
    odd = ("\u200b", "\ufeff", "\xa0", "<s>", "<pad>", "<mask>", "a</s>b", "Hà Nội")
    typed = ("O\u0323\u0300yo\u0323\u0301", "\u1ecc\u0300y\u1ecd\u0301")
    (window,) = subwords.windows(Layout([Sentence(odd + typed)]), tokenizer, 512)
    pieces = [
        window.ids[first:stop].tolist() for first, stop in zip(window.cuts, window.cuts[1:], strict=False)
    ]
    assert len(pieces) == 10
    assert all(pieces)
    assert set(window.ids[1:-1]) & set(tokenizer.all_special_ids) <= {tokenizer.unk_token_id}
    assert pieces[-2] == pieces[-1]
    assert tokenizer.decode(pieces[-2]) == typed[1]


def test_encodings_are_cached_by_model_and_text(make_checkpoint, pool, monkeypatch):
    one, other = (Network.load(make_checkpoint(LABELS, initializer_range=size)) for size in (0.1, 0.2))
    text, shorter = Layout(pool.sentences[:5]), Layout(pool.sentences[:4])
    first = encode_cached(one, text)
    assert isinstance(first.states, np.memmap)
    np.testing.assert_array_equal(first.states, encoder.encode(one, text).states)
    assert len(encode_cached(one, shorter).states) == shorter.size
    assert not np.allclose(encode_cached(other, text).logits, first.logits)
    monkeypatch.setattr(Network, "read", None)
    np.testing.assert_array_equal(encode_cached(one, text).states, first.states)


@pytest.mark.parametrize(("flags", "dtype"), [({"amx_bf16": True}, torch.bfloat16), ({}, torch.float32)])
def test_bf16_only_where_the_cpu_has_it(monkeypatch, flags, dtype):
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: flags)
    monkeypatch.setattr(torch.backends.mkldnn, "is_available", lambda: True)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True, raising=False)
    assert hardware.precision(torch.device("cpu")) == dtype


@pytest.mark.skipif(
    not (torch.cuda.is_available() or torch.backends.mps.is_available()), reason="no GPU here"
)
def test_a_gpu_is_used_and_agrees_with_the_cpu(tiny_source, pool, monkeypatch):
    on_cpu = xlal.load(tiny_source).predict(pool.sentences[:20])
    monkeypatch.delenv("XLAL_DEVICE")
    tagger = xlal.load(tiny_source)
    assert tagger.network.device.type != "cpu"
    np.testing.assert_allclose(
        tagger.predict(pool.sentences[:20]).probabilities, on_cpu.probabilities, atol=0.1
    )


def test_what_is_not_a_tagger_is_refused(make_checkpoint, tiny_base, tmp_path):
    with pytest.raises(XlalError, match="xlal source --base"):
        xlal.load(tiny_base)
    with pytest.raises(XlalError, match=r"LABEL_0.*include no O"):
        xlal.load(make_checkpoint(["LABEL_0", "LABEL_1"]))
    with pytest.raises(XlalError, match="no such folder"):
        xlal.load(tmp_path / "absent")
    damaged = make_checkpoint(LABELS)
    (damaged / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(XlalError, match="Cannot open the model"):
        xlal.load(damaged)
    (damaged / "xlal.json").write_text('{"format": 99}')
    with pytest.raises(XlalError, match="newer xlal"):
        xlal.load(damaged)


def test_pickled_weights_are_not_loaded(make_checkpoint):
    folder = make_checkpoint(LABELS)
    torch.save(Network.load(folder).weights, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(XlalError, match="safetensors"):
        xlal.load(folder)


def test_a_tokenizer_written_in_python():
    (window,) = subwords.windows(Layout([Sentence(("ab", "c"))]), ByT5Tokenizer(), 64)
    assert (window.cuts.tolist(), window.ids[-1]) == ([0, 2, 3], ByT5Tokenizer().eos_token_id)


def test_a_network_reads_the_same_after_a_rest(tiny_source, held_out):
    tagger = xlal.load(tiny_source)
    expected = tagger.predict(held_out.sentences).uncalibrated
    tagger.network.rest()
    np.testing.assert_array_equal(tagger.predict(held_out.sentences).uncalibrated, expected)
