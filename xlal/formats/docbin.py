"""spaCy's DocBin, read and written by spaCy itself."""

import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.formats import files, marking, passages
from xlal.formats.passages import NOT_LABELLED, Passage
from xlal.formats.reading import Found, Reading, shown
from xlal.formats.spans import Mark
from xlal.text.sentence import Corpus

_CHUNK = 1 << 14


def check_installed(path: Path) -> None:
    if find_spec("spacy") is None:
        raise XlalError(f"{path}: DocBin files need spaCy. Install it with: pip install 'xlal[spacy]'")


def is_docbin(path: Path) -> bool:
    """By its first bytes: a compressed map that starts with a version."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        try:
            return zlib.decompressobj().decompress(file.read(_CHUNK), 9)[2:] == b"version"
        except zlib.error:
            return False


def read(path: Path, reading: Reading) -> Found:
    """Messages count documents from 1, in place of lines."""
    check_installed(path)
    try:
        yield from _sentences(_docs(path), reading)
    except XlalError:
        raise
    except OSError as error:
        raise XlalError(f"{path} cannot be read: {error.strerror}.") from error
    except (
        Exception
    ) as error:  # zlib, msgpack, numpy and spaCy share no class of error, and spaCy's come late.
        raise XlalError(
            f"{path} is not a spaCy DocBin, or is damaged. Save it again with DocBin.to_disk."
        ) from error


def _sentences(docs: list[Any], reading: Reading) -> Found:
    groups = sorted({name for doc in docs for name, group in doc.spans.items() if len(group)})
    if reading.column not in (None, *(known := ["ents", *groups])):
        raise XlalError(
            f"{reading.file} has no spans {shown(reading.column)}. Choose from {', '.join(known)}."
        )
    if groups and reading.column is None:
        reading.remark(f"the span groups {', '.join(groups)} are left out (--column reads one)")
    for number, doc in enumerate(docs, 1):
        sentences = [
            [(token.idx, token.idx + len(token)) for token in sentence if not token.text.isspace()]
            for sentence in (doc.sents if doc.has_annotation("SENT_START") else [doc])
        ]
        passage = Passage(doc.text, sentences, reading.file, number)
        yield from passages.read(passage, _versions(doc, number, reading), reading)


def _versions(doc: Any, number: int, reading: Reading) -> list[list[Mark]]:
    if reading.column in (None, "ents"):
        if not any(token.ent_iob for token in doc):
            return []
        found = [(span, span.label_) for span in doc.ents]
        found += [(doc[it.i : it.i + 1], "") for it in doc if not it.ent_iob and not it.text.isspace()]
    elif reading.column in doc.spans:
        found = [(span, span.label_) for span in doc.spans[reading.column]]
    else:
        return []
    return [
        [
            Mark(span.start_char, span.end_char, "_".join(label.split()) or NOT_LABELLED, number)
            for span, label in found
        ]
    ]


def _docs(path: Path) -> list[Any]:
    files.check_size(path.stat().st_size, path)
    size, unpacker = 0, zlib.decompressobj()
    with path.open("rb") as file:
        while not unpacker.eof and (chunk := file.read(_CHUNK)):
            files.check_unpacked(size := size + len(unpacker.decompress(chunk)), path)
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    return list(DocBin().from_disk(path).get_docs(Vocab()))


def write(corpus: Corpus, path: Path) -> None:
    from spacy.tokens import Doc, DocBin, Span
    from spacy.vocab import Vocab

    vocab, docs = Vocab(), DocBin(attrs=["ENT_IOB", "ENT_TYPE"])
    for sentence, tags in marking.rows(corpus):
        doc = Doc(vocab, words=list(sentence.words), spaces=list(map(bool, sentence.gaps)))
        found = [Span(doc, span.start, span.stop, span.type) for span in marking.word_spans(tags)]
        missing = [span for span in found if span.label_ == NOT_LABELLED]
        doc.set_ents([span for span in found if span.label_ != NOT_LABELLED], missing=missing)
        docs.add(doc)
    docs.to_disk(path)
