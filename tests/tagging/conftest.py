import pytest

import xlal
from xlal.formats import stream


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(stream, "SMALL_BYTES", 0)
    monkeypatch.setattr(stream, "PART_WORDS", 100)


@pytest.fixture
def text(tmp_path, held_out):
    lines = (" ".join(each.words) + "\n" for each in held_out.sentences[:50])
    (tmp_path / "news.txt").write_text("".join(lines), "utf-8")
    return tmp_path / "news.txt"


@pytest.fixture(scope="session")
def head(task, pool):
    """A head over the tiny source."""
    loop = xlal.Loop(task)
    for number, tags in enumerate(pool.tags[:30]):
        loop.record(xlal.Answer(xlal.Question(number, 0, len(tags)), 0, tags))
    loop.refit()
    return loop.fit.tagger
