import errno
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import numpy as np
import pytest

import xlal
from xlal.model import encoder, encoding_cache
from xlal.model.encoding_cache import encode_cached, project_pool
from xlal.simulation.annotator import GoldAnnotator
from xlal.text import mapped
from xlal.text.layout import Layout


@pytest.fixture(autouse=True)
def small_parts(tmp_path, monkeypatch):
    monkeypatch.setenv("XLAL_CACHE", str(tmp_path))
    monkeypatch.setattr(encoding_cache, "PART", 100)


@pytest.fixture
def network(task):
    return task.source.network


@pytest.fixture
def text(pool):
    return Layout(pool.sentences[:40])


@pytest.fixture
def encoded(monkeypatch):
    """The size of each part that is encoded."""
    sizes, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda net, part: (sizes.append(part.size), encode(net, part))[1])
    return sizes


@pytest.fixture
def expected(network, text):
    return np.concatenate([encoder.encode(network, part).states for part in text.parts(100)])


def test_a_full_disk_is_named_and_only_the_last_part_is_lost(network, text, expected, encoded, monkeypatch):
    def fsync(descriptor):
        if len(encoded) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(OSError, match=r"No space.*encodings"):
            encode_cached(network, text)
    np.testing.assert_array_equal(encode_cached(network, text).states, expected)
    assert sum(encoded) == text.size + encoded[2]


def test_a_disk_that_is_too_small_is_refused_before_any_work(network, text, encoded, monkeypatch, tmp_path):
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with pytest.raises(xlal.XlalError, match="Free some space"):
        encode_cached(network, text)
    assert not encoded


@pytest.mark.parametrize("damage", ["uncounted noise", "cut short", "no count", "no file"])
def test_nothing_half_written_is_trusted(network, text, expected, tmp_path, damage):
    encode_cached(network, text)
    (states,) = tmp_path.glob("encodings/*/states")
    count, whole, kept = states.with_name("words.txt"), states.read_bytes(), text.parts(100)[0].size
    if damage == "uncounted noise":
        count.write_text(str(kept))
        states.write_bytes(whole[: expected[:kept].nbytes].ljust(len(whole), b"\0"))
    elif damage == "cut short":
        states.write_bytes(whole[: len(whole) // 2 + 1])
    elif damage == "no count":
        count.write_bytes(b"")
        states.write_bytes(bytes(len(whole)))
    else:
        states.unlink()
    np.testing.assert_array_equal(encode_cached(network, text).states, expected)


def test_two_at_once_encode_it_once(network, text, expected, encoded):
    with ThreadPoolExecutor(2) as threads:
        for encoding in threads.map(encode_cached, [network] * 2, [text] * 2):
            np.testing.assert_array_equal(encoding.states, expected)
    assert sum(encoded) == text.size


def test_the_same_words_in_other_sentences_or_order_are_another_text(network):
    texts = [["na wa", "na"], ["na", "wa na"], ["na wa", "wa"], ["wa na", "wa"]]
    for text in texts:
        layout = Layout([xlal.Sentence(tuple(each.split())) for each in text])
        np.testing.assert_array_equal(
            encode_cached(network, layout).states, encoder.encode(network, layout).states
        )


def test_a_long_text_keeps_only_its_vectors_for_all_seeds(network, text, expected, encoded, monkeypatch):
    monkeypatch.setattr(encoding_cache, "MOST_KEPT_WHOLE", 200)
    monkeypatch.setattr(encoding_cache, "SAMPLE", 150)
    first, second = (project_pool(network, text, seed) for seed in (0, 1))
    assert 150 <= encoded[0] < 200
    assert sum(encoded[1:]) == text.size
    np.testing.assert_array_equal(first.vectors, second.vectors)
    np.testing.assert_allclose(first.vectors, first.projection(expected), atol=1e-3)


@pytest.mark.parametrize("timed", [False, True])
def test_vectors_left_on_disk_give_the_same_questions(task, pool, text, monkeypatch, timed):
    monkeypatch.setattr(encoding_cache, "MOST_KEPT_WHOLE", 0)
    monkeypatch.setattr(mapped, "BYTES_AT_ONCE", 1000)
    asked = []
    for most in (text.size, 0):
        monkeypatch.setattr(encoding_cache, "MOST_IN_MEMORY", most)
        loop = xlal.Loop(xlal.Task(task.source, text.sentences, pool.types), timed=timed)
        assert isinstance(loop.task.pool.vectors, np.memmap) == (not most)
        for question in islice(loop.propose(), 20):
            loop.record(GoldAnnotator(pool.tags).answer(question))
        loop.refit()
        asked.append(list(islice(loop.propose(), 20)))
    assert asked[0] == asked[1]
