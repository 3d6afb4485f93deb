import csv
import errno
import hashlib
import logging
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

import xlal
from xlal import Corpus, Recipe, Sentence, XlalError
from xlal.formats.published import Published
from xlal.model.source import ENGLISH
from xlal.simulation.recipes import PACKAGED, packaged_names

SOURCES = Path(__file__).parents[3] / "shared" / "data" / "sources.tsv"


def test_every_masakhaner_language_has_a_recipe():
    names = packaged_names()
    assert [sum(name.startswith(f"masakhaner{n}/") for name in names) for n in (1, 2)] == [10, 20]
    assert all(xlal.load_recipe(name).name == name for name in names)


@pytest.mark.skipif(not SOURCES.exists(), reason="the list of published files is not beside this checkout")
def test_recipes_pin_the_published_files():
    with SOURCES.open(encoding="utf-8") as file:
        pins = {row["path"]: (row["url"], row["sha256"]) for row in csv.DictReader(file, delimiter="\t")}
    assert (ENGLISH.url, ENGLISH.sha256) == pins[ENGLISH.path]
    for recipe in (xlal.load_recipe(name) for name in packaged_names() if name.startswith("masakhaner")):
        for split, data in {"train": recipe.pool, "dev": recipe.dev, "test": recipe.test}.items():
            assert (data.url, data.sha256) == pins[f"{recipe.name}/{split}.txt"]
            assert "CC BY-NC 4.0" in data.licence


def test_held_out_sentences_leave_the_pool_in_any_spelling():
    def corpus(*words):
        return Corpus([Sentence((word,)) for word in words], [("B-LOC",)] * len(words))

    recipe = Recipe(
        "own", pool=corpus("Èkó", "Kano", "Jos"), test=corpus("E\u0300ko\u0301"), dev=corpus("Jos")
    )
    assert [sentence.words[0] for sentence in recipe.splits()[0].sentences] == ["Kano", "Jos"]
    assert [[each.words[0] for each in part.sentences] for part in recipe.splits(dev=True)] == [
        ["Kano"],
        ["Jos"],
    ]


def test_a_users_recipe_reads_files_beside_it_and_limits_types(tmp_path):
    (tmp_path / "a.conll").write_text("Juma B-PER\nKano B-LOC\n")
    (tmp_path / "b.conll").write_text("Jos B-LOC\nAda B-PER\n")
    (tmp_path / "own.toml").write_bytes(
        b'\xef\xbb\xbfpool = "a.conll"\r\ntest = "b.conll"\r\ntypes = ["per"]\r\n'
    )
    pool, test = xlal.load_recipe(tmp_path / "own.toml").splits()
    assert (pool.tags, test.tags) == ([("B-PER", "O")], [("O", "B-PER")])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('pool = "a"\ntest = b', "line 2"),
        ('pool = "data\\train.conll"\ntest = "b"', "pool: .*Write / between folders"),
        ('format = 2\npool = "a"\ntest = "b"\nnew = 1', "newer xlal"),
        ('pool = "a"', "test: Field required"),
        ('pool = "a"\ntest = "b"\nbugdet = "5w"', "bugdet"),
        ('test = "b"\n[pool]\npath = "a"\nurl = "https://example.org/a"', r"pool\.sha256: Field required"),
    ],
)
def test_a_faulty_recipe_names_its_fault(tmp_path, text, problem):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(XlalError, match=rf"own\.toml.*{problem}"):
        xlal.load_recipe(tmp_path / "own.toml")


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A published file on a local server."""
    monkeypatch.setenv("XLAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    (tmp_path / "train.txt").write_bytes(content := b"Kano B-LOC\n")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/train.txt"
        yield Published("own/train.txt", url, hashlib.sha256(content).hexdigest(), "Licence: CC0.")
        server.shutdown()


def test_the_licence_shows_on_the_first_download_only(served, tmp_path, caplog):
    caplog.set_level(logging.WARNING)
    assert served.fetch().read_bytes() == b"Kano B-LOC\n"
    (tmp_path / "train.txt").unlink()
    assert served.fetch().read_bytes() == b"Kano B-LOC\n"
    assert caplog.text.count("Licence: CC0.") == 1


def test_a_changed_or_missing_download_is_not_kept(served, tmp_path):
    (tmp_path / "train.txt").write_text("changed")
    with pytest.raises(XlalError, match="pinned checksum"):
        served.fetch()
    (tmp_path / "train.txt").unlink()
    with pytest.raises(XlalError, match=r"own/train\.txt in a folder and set XLAL_DATA"):
        served.fetch()
    assert not list((tmp_path / "cache").glob("corpora/*/*"))


def test_a_damaged_or_killed_download_is_made_again(served):
    (path := served.fetch()).write_text("Kan")
    (path.parent / "tmpkilled").touch()
    assert served.fetch().read_bytes() == b"Kano B-LOC\n"
    assert list(path.parent.iterdir()) == [path]


def test_a_full_disk_is_not_blamed_on_the_network(served, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("pooch.HTTPDownloader.__call__", full)
    with pytest.raises(OSError, match=r"No space.*train\.txt"):
        served.fetch()


def test_local_data_comes_before_any_download(served, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("XLAL_DATA", str(tmp_path / "data"))
    (tmp_path / "data" / "own").mkdir(parents=True)
    (tmp_path / "data" / "own" / "train.txt").write_text("Jos B-LOC\n")
    assert served.fetch() == tmp_path / "data" / "own" / "train.txt"
    assert served.digest() != served.sha256
    assert "differs from the published file" in caplog.text


def test_the_python_recipe_runs(tiny_source, tmp_path):
    script = [sys.executable, PACKAGED / "own_loop.py", "sample/swa", tmp_path / "model"]
    done = subprocess.run(
        [*script, "--source", tiny_source, "--words", "100"], capture_output=True, text=True
    )
    assert "all types" in done.stdout, done.stderr
    assert xlal.load(tmp_path / "model").tagset.types == ("DATE", "LOC", "ORG", "PER")


def test_a_source_is_never_trained_on_the_runs_own_gold(english, pool, held_out):
    mixed = Corpus([*english.sentences, *held_out.sentences[:5]], [*english.tags, *held_out.tags[:5]])
    (kept,) = Recipe("own", pool, held_out, train=(mixed,)).training_data(pool, held_out)
    assert kept.sentences == english.sentences
    with pytest.raises(XlalError, match="own text"):
        Recipe("own", pool, held_out, train=(pool,)).training_data(pool, held_out)


def test_types_match_across_files_in_any_letter_case():
    def corpus(word, name):
        return Corpus([Sentence((word, "Kano"))], [(f"B-{name}", "B-LOC")])

    pool, test = Recipe("own", corpus("Mamba", "CLAN"), corpus("Ngo", "Clan")).splits()
    assert pool.types == test.types == ("CLAN", "LOC")
    assert xlal.evaluate(pool, predictions=corpus("Mamba", "clan")).f1 == 100
    assert xlal.evaluate(pool, predictions=corpus("Mamba", "PER"), types=["loc"]).f1 == 100
