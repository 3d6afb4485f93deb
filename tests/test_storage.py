import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer
from tokenizers.models import WordLevel

from xlal import storage
from xlal.errors import told


def test_an_interrupted_entry_is_never_trusted(cache):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        storage.cached("things", "cut", interrupted)
    (cache / "things" / ".cut.0123abcd.part").mkdir()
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


def test_a_folder_that_is_being_deleted_or_replaced_is_never_found_in_part(tmp_path, monkeypatch):
    def interrupted(folder):
        next(folder.iterdir()).unlink()
        raise KeyboardInterrupt

    def write(text):
        with storage.atomic(model, over_folder=True) as draft:
            for name in "ab":
                storage.write_text(draft / name, text)

    model = tmp_path / "model"
    write("old")
    monkeypatch.setattr(shutil, "rmtree", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write("new")
    assert [path.read_text() for path in model.iterdir()] == ["new", "new"]
    with pytest.raises(KeyboardInterrupt):
        storage.remove(model)
    assert not model.exists()
    monkeypatch.undo()
    with storage.atomic(tmp_path / "model.conll") as anothers:
        anothers.touch()
        storage.remove_drafts(tmp_path, "model")
    assert list(tmp_path.iterdir()) == [tmp_path / "model.conll"]


def test_every_file_is_on_disk_before_it_is_named(tmp_path, monkeypatch):
    flushed = {}
    monkeypatch.setattr(os, "fsync", lambda file: flushed.update({os.fstat(file).st_ino: model.exists()}))
    with storage.atomic(model := tmp_path / "model") as draft:
        (draft / "inner").mkdir(parents=True)
        (draft / "a").write_text("a")
        (draft / "inner/b").write_text("b")
    assert flushed == {(model / name).stat().st_ino: False for name in ("a", "inner/b")}


@pytest.mark.skipif(os.name == "nt", reason="needs file modes")
def test_weights_get_the_mode_of_any_file_unless_private(tmp_path):
    (tmp_path / "usual").touch()
    with storage.atomic(tmp_path / "weights") as draft:
        save_file({"weights": np.zeros(1)}, draft)
    with storage.atomic(tmp_path / "secret", private=True) as draft:
        draft.touch(0o600)
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == {"usual": modes["usual"], "weights": modes["usual"], "secret": 0o600}


@pytest.mark.parametrize("library", ["pathlib", "safetensors", "tokenizers", "shutil"])
def test_a_refused_write_names_its_file_whichever_library_met_it(tmp_path, library):
    resource = pytest.importorskip("resource", reason="needs a limit on file size")
    (tmp_path / "large").mkdir()
    (tmp_path / "large/file").write_bytes(bytes(2**21))
    write = {
        "pathlib": lambda draft: draft.write_bytes(bytes(2**21)),
        "safetensors": lambda draft: save_file({"weights": np.zeros(2**18)}, draft),
        "tokenizers": lambda draft: Tokenizer(WordLevel({"a" * 2**21: 0}, "a")).save(str(draft)),
        "shutil": lambda draft: shutil.copytree(tmp_path / "large", draft),
    }[library]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limits[1]))
    try:
        with pytest.raises(OSError, match="too large") as refused, storage.atomic(tmp_path / "out") as draft:
            write(draft)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert told(refused.value).startswith(f"{tmp_path / 'out'}: File too large. Use a disk")
    assert [path.name for path in tmp_path.iterdir()] == ["large"]
