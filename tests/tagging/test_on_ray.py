from importlib.util import find_spec

import pytest

from xlal.api.taggers import tag_file
from xlal.model import remote
from xlal.tagging.cluster import Cluster


@pytest.mark.skipif(not find_spec("ray"), reason="needs the ray extra")
def test_ray_resumes_and_gives_the_same_output_with_no_shared_disk(text, head, tmp_path, monkeypatch):
    sent, start = [], Cluster.start

    def interrupted(cluster, parts):
        if len(sent) == 4 and not (tmp_path / "near.jsonl").exists():
            raise KeyboardInterrupt
        sent.extend(parts)
        return start(cluster, parts)

    monkeypatch.setattr(Cluster, "start", interrupted)
    monkeypatch.setattr(Cluster, "width", 2)
    monkeypatch.setenv("XLAL_CACHE", str(tmp_path / "workers"))
    monkeypatch.setenv("RAY_OVERRIDE_RESOURCES", '{"CPU": 1}')  # Each worker takes seconds to start.
    with remote.connected(remote.LOCAL):
        monkeypatch.setenv("XLAL_CACHE", str(tmp_path / "driver"))
        with pytest.raises(KeyboardInterrupt):
            tag_file(text, head, tmp_path / "far.jsonl", ray=True)
        tag_file(text, head, tmp_path / "near.jsonl")
        tag_file(text, head, tmp_path / "far.jsonl", ray=True)
    assert (tmp_path / "far.jsonl").read_bytes() == (tmp_path / "near.jsonl").read_bytes()
    assert (sent.count(sent[0]), sent.count(sent[2])) == (1, 2)
    assert list((tmp_path / "workers").rglob("head.safetensors"))
