import pytest

from xlal.formats import read


@pytest.fixture
def load(tmp_path):
    """Save `content` under `name`, and read it."""

    def load(name, content, **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, **options)

    return load


@pytest.fixture
def spelt():
    """A corpus on one line: `Amina/B-PER alifika/O | Leo/O`."""

    def spelt(corpus):
        rows = [sentence.words for sentence in corpus.sentences]
        if corpus.tags is not None:
            rows = [map("{}/{}".format, words, tags) for words, tags in zip(rows, corpus.tags, strict=True)]
        return " | ".join(map(" ".join, rows))

    return spelt
