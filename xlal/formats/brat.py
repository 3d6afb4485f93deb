"""brat's standoff: spans in an .ann file, over the .txt file of the same name."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

from xlal import storage
from xlal.errors import XlalError
from xlal.formats import counting, files, jsonl, marking, passages
from xlal.formats.passages import NOT_LABELLED, Passage
from xlal.formats.reading import Found, Reading, shown
from xlal.formats.spans import Mark
from xlal.text.segment import Offsets
from xlal.text.sentence import Corpus

SENTENCES_A_DOCUMENT = 100  # brat draws a whole document at once.

_WORDS = ".words"  # brat has no tokens, and passes over this file.
_SETTINGS = ("annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf")
_FRAGMENT = r"[0-9]{1,11} +[0-9]{1,11}"
_SPAN = re.compile(rf"(T\S*)\s+(\S+)\s+({_FRAGMENT}(?: *; *{_FRAGMENT})*)(?:\s(.*))?")
_EVENT = re.compile(r"^E\S*\s+\S+?:(T\S*)", re.M)
_OTHER = re.compile(r"(?:[REAMN][0-9]\S*|\*)\s")
_ON_A_LINE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")


def is_ann(path: Path) -> bool:
    return path.suffix.lower() == ".ann"


def text_of(document: Path) -> Path:
    usual = document.with_suffix(".txt")
    return document.with_suffix(".TXT") if document.suffix.isupper() and not usual.exists() else usual


def documents(path: Path) -> list[Path]:
    """The .ann files that a path stands for: itself, or those anywhere in a folder."""
    if not path.is_dir():
        return [path] if is_ann(path) else []
    return files.inside(path, "*.[aA][nN][nN]")


def files_of(documents: Sequence[Path], *, texts: bool) -> Iterator[Path]:
    """Every file that may belong to these documents, with or without their `texts`."""
    for document in documents:
        yield from (document, document.with_suffix(_WORDS), *[text_of(document)] * texts)
    yield from (folder / name for folder in {each.parent for each in documents} for name in _SETTINGS)


def read(path: Path, reading: Reading) -> Found:
    found = documents(path.with_suffix(".ann") if path.suffix == ".txt" else path)
    if not found:
        raise XlalError(f"{path} is not an .ann file, its .txt file or a folder of them. Name one of those.")
    texts = list(map(text_of, found))
    files.check_size(sum(text.stat().st_size for text in texts if text.is_file()), path)
    for document, beside in zip(found, texts, strict=True):
        annotations = files.read_text(document, reading.encoding)
        if not beside.is_file():
            raise XlalError(f"{document} needs its text. Put {beside.name} beside it.")
        text, reading.inner = files.read_text(beside, reading.encoding), files.name_of(document)
        sentences = passages.sentences_in(text, _kept_words(document), reading, whole=False)
        # brat makes an empty .ann for a text that nobody has opened.
        versions = [list(_marks(annotations, text, reading))] if annotations.strip() else []
        yield from passages.read(Passage(text, sentences, files.name_of(beside), None), versions, reading)
    if path.is_dir() and (lone := sorted(set(files.inside(path, "*.txt")) - set(texts))):
        reading.remark(f".txt files with no .ann, not read as brat: {len(lone):,} (such as {lone[0]})")


def _kept_words(document: Path) -> object:
    with suppress(XlalError, ValueError, RecursionError):
        return json.loads(files.read_text(document.with_suffix(_WORDS), "utf-8"))
    return None


def _marks(annotations: str, text: str, reading: Reading) -> Iterator[Mark]:
    triggers = set(_EVENT.findall(annotations))
    for number, padded in enumerate(annotations.split("\n"), 1):
        line = padded.strip()
        if not line or line.startswith("#"):
            continue
        match = _SPAN.fullmatch(line)
        if _OTHER.match(line) or (match and match[1] in triggers):
            reading.repair(passages.RELATIONS, number)
            continue
        if not match:
            reading.fail(
                number,
                f"{shown(line)} is not an annotation. Write T1, a tab, PER 0 5, a tab and the span's text.",
            )
        _, type, places, quote = match.groups()
        pairs = (fragment.split() for fragment in places.split(";"))
        fragments = sorted(Mark(int(start), int(stop), type, number) for start, stop in pairs)
        yield from _joined(fragments, quote, text, reading)


def _joined(fragments: Sequence[Mark], quote: str | None, text: str, reading: Reading) -> list[Mark]:
    """One span if only space parts the fragments, as brat also makes those just to cross a line's end."""
    whole = replace(fragments[0], stop=max(fragment.stop for fragment in fragments), quote=quote)
    spaced = not any(text[one.stop : two.start].strip() for one, two in pairwise(fragments))
    if spaced or counting.fits_its_quote(whole, text):
        return [whole]
    reading.repair("discontinuous spans, read as unknown", whole.line, quote or "")
    return [replace(fragment, type=NOT_LABELLED) for fragment in fragments]


def write_folder(corpus: Corpus, folder: Path) -> None:
    folder.mkdir()
    starts = range(0, len(corpus), SENTENCES_A_DOCUMENT)
    for number, start in enumerate(starts, 1):
        part = slice(start, start + SENTENCES_A_DOCUMENT)
        name = f"{number:0{max(4, len(str(len(starts))))}}.ann"
        write_document(Corpus(corpus.sentences[part], corpus.tags and corpus.tags[part]), folder / name)
    types = [*corpus.types, *[NOT_LABELLED] * any(None in tags for tags in corpus.tags or ())]
    settings = ["[entities]", *types, "[relations]", "[events]", "[attributes]"]
    storage.write_text(folder / _SETTINGS[0], "\n".join(settings) + "\n")


def write_document(corpus: Corpus, path: Path) -> None:
    """A .txt file that is there already is never changed: the spans are placed in it."""
    beside = text_of(path)
    if exists := beside.exists():
        # brat counts a byte-order mark.
        text = files.read_text(beside, "utf-8")
        text = "\ufeff" * beside.read_bytes().startswith(codecs.BOM_UTF8) + text
    else:
        text = "".join(f"{marking.with_text(sentence)[0]}\n" for sentence in corpus.sentences)
    words = [list(sentence.words) for sentence in corpus.sentences]
    sentences = passages.located(words, text)
    if sentences is None:
        why = f"{beside} holds another text, and xlal will not replace it" if exists else "there are no words"
        raise XlalError(f"{path.name} cannot be written: {why}. Choose another name.")
    if not exists:
        storage.write_text(beside, text)
    with storage.atomic(path.with_suffix(_WORDS)) as draft:
        jsonl.write_objects(words, draft, array=True)
    storage.write_text(path, "".join(_lines(corpus, sentences, text)))


def _lines(corpus: Corpus, sentences: Sequence[Offsets], text: str) -> Iterator[str]:
    numbers = count(1)
    for offsets, tags in zip(sentences, corpus.tags or (), strict=False):
        for span in marking.character_spans(tags, offsets):
            if fragments := list(_ON_A_LINE.finditer(text, span.start, span.stop)):
                places = ";".join(f"{each.start()} {each.end()}" for each in fragments)
                yield f"T{next(numbers)}\t{span.type} {places}\t{' '.join(each[0] for each in fragments)}\n"
