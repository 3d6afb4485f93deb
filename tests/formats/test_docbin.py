"""DocBin, checked against spaCy. The data is model-written."""

import zlib

import pytest
from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from xlal.errors import XlalError
from xlal.formats import check_writable, docbin, files, read, write
from xlal.text.sentence import Corpus, Sentence


def packed():
    vocab = Vocab()
    words = ["Amina", "Juma", "\n", "Kano", "leo"]
    doc = Doc(vocab, words=words, sent_starts=[True, False, False, True, False])
    doc.set_ents([Span(doc, 0, 2, "PER")], missing=[doc[4:]])
    doc.spans["sc"] = [Span(doc, 3, 5, "ORG"), Span(doc, 3, 4, "LOC")]
    return DocBin(docs=[doc, Doc(vocab, words=["Kesho"])], store_user_data=True).to_bytes()


@pytest.mark.parametrize("name", ["a.spacy", "a.bin"])
def test_spacys_own_file(load, spelt, caplog, name):
    assert spelt(load(name, packed())) == "Amina/B-PER Juma/I-PER | Kano/O leo/None | Kesho/None"
    assert "span groups sc are left out" in caplog.text


def test_a_span_group(load, spelt):
    assert (
        spelt(load("a.spacy", packed(), column="sc")) == "Amina/O Juma/O | Kano/B-ORG leo/I-ORG | Kesho/None"
    )
    with pytest.raises(XlalError, match="Choose from ents, sc"):
        load("a.spacy", packed(), column="other")


def test_spacy_sees_unknown_words_as_missing(tmp_path):
    sentence = Sentence(("😀", "Kano", ",", "leo"), None, "😀 Kano, leo", ((0, 1), (2, 6), (6, 7), (8, 11)))
    corpus = Corpus([sentence], [("O", "B-LOC", None, "O")])
    write(corpus, tmp_path / "a.spacy")
    (doc,) = DocBin().from_disk(tmp_path / "a.spacy").get_docs(Vocab())
    assert doc.text == sentence.text
    assert [token.ent_iob_ + token.ent_type_ for token in doc] == ["O", "BLOC", "", "O"]
    assert read(tmp_path / "a.spacy").tags == corpus.tags


@pytest.mark.parametrize("content", [b"", b"Kano B-LOC", zlib.compress(b"\x90"), packed()[:-20]], ids=len)
def test_damage_is_named(load, content):
    with pytest.raises(XlalError, match="damaged"):
        load("a.spacy", content)


def test_the_unpacked_size_is_limited(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 10_000)
    with pytest.raises(XlalError, match="over the limit"):
        load("a.spacy", zlib.compress(bytes(10_001)))


def test_without_spacy_the_extra_is_named(load, tmp_path, monkeypatch):
    monkeypatch.setattr(docbin, "find_spec", lambda name: None)
    with pytest.raises(XlalError, match=r"xlal\[spacy\]"):
        load("a.spacy", packed())
    with pytest.raises(XlalError, match=r"xlal\[spacy\]"):
        check_writable(tmp_path / "b.spacy")
