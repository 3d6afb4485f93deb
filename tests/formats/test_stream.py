"""A corpus read and written in parts is the same as one read and written whole."""

import json
import random

import pytest

from xlal.api.taggers import convert_file
from xlal.errors import XlalError
from xlal.formats import columns, files, plain, read, reading, stream, write
from xlal.formats.stream import Stream
from xlal.formats.writing import PART_WRITERS
from xlal.text.segment import segment
from xlal.text.sentence import Corpus


@pytest.fixture
def shrink(monkeypatch):
    """From then on, a small file is taken in the way that a huge one is."""

    def shrink(chunk=37):
        monkeypatch.setattr(files, "CHUNK", chunk)
        monkeypatch.setattr(stream, "SMALL_BYTES", 0)
        monkeypatch.setattr(stream, "PART_WORDS", 50)
        monkeypatch.setattr(columns, "SAMPLE_CHARACTERS", 600)

    return shrink


@pytest.fixture(scope="module")
def inputs(tmp_path_factory, pool):
    folder, corpus = tmp_path_factory.mktemp("inputs"), Corpus(pool.sentences[:40], pool.tags[:40])
    for name in ("a.conll", "a.jsonl", "a.json", "a.csv", "a.tsv"):
        write(corpus, folder / name)
    write(corpus, folder / "doccano.jsonl", format="doccano")
    texts = [" ".join(each.words) for each in corpus.sentences]
    conll = (folder / "a.conll").read_text("utf-8")
    made = {
        "a.txt": "\ufeff" + "".join(text + " 😀\r\n\r"[: 1 + n % 5] for n, text in enumerate(texts)),
        "texts.jsonl": "".join(json.dumps({"text": f"{text} 😀 {text}"}, indent=1) for text in texts),
        "texts.csv": "id,text\r\n" + "".join('1,"{}\r\nLeo."\r\n'.format(t.replace('"', "")) for t in texts),
        # What its first tags mean depends on its last.
        "typed.conll": f"Nyoka\tclan\n\n{conll}-DOCSTART-\nSimba\tI-Clan\nna\to\n".replace("\n", "\r\n"),
    }
    for name, text in made.items():
        (folder / name).write_bytes(text.encode())
    return folder


@pytest.mark.parametrize(
    ("name", "format"),
    [
        *((f"a.{extension}", None) for extension in ("conll", "jsonl", "json", "csv", "tsv", "txt")),
        *((name, None) for name in ("doccano.jsonl", "texts.jsonl", "texts.csv", "typed.conll", "")),
        ("a.txt", "wrapped"),
        ("a.txt", "tokens"),
    ],
)
def test_parts_hold_what_the_whole_does(inputs, shrink, caplog, name, format):
    def all_of(corpus):
        return [(s.words, s.origin, s.text, s.offsets) for s in corpus.sentences], corpus.tags, corpus.details

    whole, notices = read(inputs / name, format=format), list(caplog.messages)
    shrink()
    parts = list(Stream.read(inputs / name, format=format).parts)
    assert len(parts) > 5
    assert all_of(Corpus.joined(parts)) == all_of(whole)
    assert caplog.messages == notices * 2


@pytest.mark.parametrize("to", PART_WRITERS)
@pytest.mark.parametrize("name", ["typed.conll", "a.txt"])
def test_parts_are_written_as_the_whole_is(inputs, shrink, tmp_path, name, to):
    write(whole := read(inputs / name), tmp_path / "whole", format=to)
    shrink()
    written = convert_file(inputs / name, tmp_path / "parts", to=to)
    assert (tmp_path / "parts").read_bytes() == (tmp_path / "whole").read_bytes()
    assert (written.sentences, written.types) == (len(whole), whole.tags and whole.types)


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_a_long_paragraph_is_cut_as_if_it_were_held_whole(load, shrink, monkeypatch, seed, wrapped):
    pieces = [
        "Dr.",
        "Juma",
        "alifika.",
        "leo",
        "U.S.",
        "https://a.ke/?Q",
        "etc. 5",
        "ሄደ፡፡",
        "'yan",
        "Je?",
        "…",
    ]
    rng = random.Random(seed)
    text = "".join(rng.choice(pieces) + rng.choice(" \n" if wrapped else " ") for _ in range(1500))
    shrink(chunk=91)
    monkeypatch.setattr(plain, "LONG_PARAGRAPH", 200)
    monkeypatch.setattr(plain, "_LOOK_AHEAD", 100)
    monkeypatch.setattr(plain, "MAX_SENTENCE_CHARACTERS", 1000)
    corpus = load("a.txt", text, format="wrapped" if wrapped else "text")
    expected = segment(text, file=corpus.name, wrapped=wrapped)
    assert [(s.words, s.origin) for s in corpus.sentences] == [(s.words, s.origin) for s in expected]


@pytest.mark.parametrize(
    ("name", "good", "bad", "message"),
    [
        ("a.conll", "leo O\n", b"Juma\n", "has no tag"),
        ("a.conll", "Ada B-PER\n", b"Amina Juma\n", "is not a tag"),
        ("a.conll", "leo\n", b"Juma B-PER\n", "column 2 has its first tag only here"),
        ("a.csv", "leo,O\r\n", b'"Juma,O\n', "not valid CSV"),
        ("a.jsonl", '{"text": "Leo."}\n', b'{"text": Leo}\n', "not valid JSON"),
        ("a.txt", "Leo ni leo.\r", b"S\xe9n\xe9gal\n", "not UTF-8"),
    ],
)
def test_a_late_fault_is_named_before_any_part_is_given(tmp_path, shrink, name, good, bad, message):
    (tmp_path / name).write_bytes(good.encode() * 500 + bad + good.encode())
    shrink()
    with pytest.raises(XlalError, match=f"{name}:501: .*{message}"):
        Stream.read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.conll", "a O\n" + "a" * 300 + " O\n", ":2: the line is over the limit"),
        (
            "a.jsonl",
            '{"text": "a"}\n' + json.dumps({"text": "A. " * 100}),
            ":2: the object is over the limit",
        ),
        ("a.conll", "a O\n\n" + "a O\n" * 21, ":3: the sentence .* 20 words"),
        ("a.txt", "Leo ni leo.\n" + "ni leo " * 11, ":2: the sentence .* 20 words"),
        ("a.txt", "Leo ni leo.\n" + ("ni" + " " * 500) * 19, ":2: the sentence .* 1,000 characters"),
        ("a.txt", "Leo ni leo.\nNi " + "a" * 31, ":2: the word .* 30 characters"),
    ],
    ids=lambda value: value[:20],
)
def test_limits(load, shrink, monkeypatch, name, content, message):
    shrink()
    monkeypatch.setattr(files, "MAX_LINE_CHARACTERS", 200)
    monkeypatch.setattr(plain, "MAX_SENTENCE_CHARACTERS", 1000)
    monkeypatch.setattr(reading, "MAX_SENTENCE_WORDS", 20)
    monkeypatch.setattr(reading, "MAX_WORD_CHARACTERS", 30)
    with pytest.raises(XlalError, match=message):
        load(name, content)


def test_only_what_is_held_whole_has_a_limit_on_size(inputs, shrink, monkeypatch, tmp_path):
    write(read(inputs / "a.conll"), tmp_path / "tasks.json", format="label-studio")
    shrink()
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1000)
    assert convert_file(inputs / "a.conll", tmp_path / "a.csv").sentences == 40
    for source, out in [(inputs / "a.conll", "a.ann"), (inputs, "a.ann"), (tmp_path / "tasks.json", "a.csv")]:
        with pytest.raises(XlalError, match="Split it"):
            convert_file(source, tmp_path / out)


def test_a_folder_is_one_corpus_that_names_its_files(tmp_path, caplog):
    texts = {
        "b/2.txt": "Leo ni leo. Kesho je?",
        "a.txt": "Habari za leo",
        "e.txt": "",
        ".x": "No no no",
        "c.png": "",
    }
    for name, text in texts.items():
        (path := tmp_path / "news" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    convert_file(tmp_path / "news", tmp_path / "all.jsonl")
    records = map(json.loads, (tmp_path / "all.jsonl").read_bytes().splitlines())
    assert [(it["file"], it["offset"]) for it in records] == [("a.txt", 0), ("b/2.txt", 0), ("b/2.txt", 12)]
    assert "not read: 1" in caplog.text
    with pytest.raises(XlalError, match="is inside"):
        convert_file(tmp_path / "news", tmp_path / "news" / "all.jsonl")


def test_an_unused_column_before_the_tags_streams(tmp_path, shrink):
    (path := tmp_path / "wide.conll").write_text("Amina _ _ B-PER\nyuko _ _ O\n\n" * 300)
    shrink()
    assert Corpus.joined(Stream.read(path).parts).tags == [("B-PER", "O")] * 300


@pytest.mark.parametrize("early", ["O", "B-LOC"])
@pytest.mark.parametrize("name", ["a.conll", "a.tsv"])
def test_a_table_longer_than_its_sample_is_read_whole_however_late_its_tags_start(load, shrink, name, early):
    text = f"Dodoma\t{early}\t_\n\n" + "Leo\tO\t_\njioni\tO\t_\n\n" * 1000 + "Juma\tB-PER\t_\n"
    shrink()
    for typed in (text, text.replace("\t_", "")):
        assert load(name, typed).tags == [(early,), *[("O", "O")] * 1000, ("B-PER",)]
