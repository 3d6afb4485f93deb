import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from xlal import storage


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
