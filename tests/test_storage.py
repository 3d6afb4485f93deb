import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file

from xlal import XlalError, storage


def test_an_interrupted_entry_is_never_trusted(cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        storage.cached("things", "cut", interrupted)
    (cache / "things" / ".cut.killed.part").mkdir()
    folder = storage.cached("things", "cut", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]
    assert not list(folder.parent.glob(".*.part"))


def test_an_entry_wanted_twice_at_once_is_made_once():
    made = []

    def slowly(folder):
        made.append(folder)
        time.sleep(0.1)

    with ThreadPoolExecutor() as threads:
        folders = set(threads.map(lambda _: storage.cached("things", "shared", slowly), range(3)))
    assert len(made) == len(folders) == 1


def test_weights_that_cannot_be_written_give_a_message(tmp_path):
    with pytest.raises(XlalError, match="cannot be written"), storage.atomic(tmp_path / "model") as draft:
        save_file({"weights": np.zeros(1)}, draft / "no such folder" / "weights.safetensors")
