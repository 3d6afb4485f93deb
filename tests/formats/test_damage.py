"""Whatever is done to a good file, every reader gives a result or an XlalError."""

import io
import json
import os
import random
import re
import zipfile
import zlib
from contextlib import suppress

import openpyxl
import pytest
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS

from xlal.aggregation.reading import read_crowd
from xlal.errors import XlalError
from xlal.formats import read, workbook, write
from xlal.lists import reading
from xlal.lists.entries import spellings
from xlal.text.sentence import Corpus, Sentence

ROUNDS = int(os.environ.get("XLAL_FUZZ_ROUNDS", 60))
CORPUS = Corpus(
    [Sentence(("Amina", "Juma", "yuko", "Ọ̀yọ́", "😀")), Sentence(("Kano", ",", "leo"))],
    [("B-PER", "I-PER", "O", "B-LOC", None), ("B-LOC", "O", "O")],
)
LIST = [("name", "type"), ("Amina Juma", "PER"), ("Dr [<Capital>]", "PER"), ("Kano", "LOC/ORG")]
TEXTS = {
    "news.txt": "Dr. Juma alisema 'ndiyo'.\r\n\r\nአበበ፡ሄደ። www.a.ke\n",
    "news.csv": 'id,text,tags\n1,"Kano , leo",B-LOC O O\n',
    "spans.jsonl": '{"text": "Kano leo", "spans": [{"start": 0, "end": 4, "label": "LOC"}]}\n',
    "min.json": '[{"id": 1, "annotation_id": 2, "lead_time": 3.5, "text": "Kano leo", '
    '"label": [{"start": 0, "end": 4, "text": "Kano", "labels": ["LOC"]}]}]',
    "list.csv": "\n".join(map(",".join, LIST)),
    "list.txt": "PER\nAmina Juma\n\nLOC\nKano\n",
    "crowd.csv": "sentence,word,ada,obi\n1,Kano,B-LOC,_\n1,leo,O,O\n2,Juma,B-PER,O\n",
    "crowd.txt": "Kano B-LOC _\nleo O O\n\nJuma B-PER O\n",
    "crowd.jsonl": '{"tokens": ["Kano", "leo"], "workers": {"ada": ["B-LOC", null], "obi": ["O", "O"]}}\n',
}
WRITTEN = {f"a.{name}": None for name in ("conll", "csv", "tsv", "jsonl", "json", "ann", "spacy")}
WRITTEN |= {f"{name}.json": name for name in ("label-studio", "doccano", "prodigy")}
PIECES = [
    *(each.encode() for each in "\t\n\r ,;|\"'\\#-_=*<[{]}²٣\ufeff\u2028\u0301"),
    *b'null true [] {} [[]] "" -1 0 1e999 NaN 99999999999999999999 \\ud800 \\u0000 \xff \0 O B- word'.split(),
    b"9" * 5000,
]
SHARED_TYPE = f'<Override PartName="/long.xml" ContentType="{SHARED_STRINGS}"/>'.encode()
TOKEN = re.compile(rb'"[^"\n]*"|\w+|.', re.S)


def mutated(content, rng):
    tokens = TOKEN.findall(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(tokens) + 1)
        new = rng.choices([rng.choice(PIECES), rng.choice(tokens or PIECES)], k=rng.randint(0, 2))
        tokens[at : at + rng.choice([0, 1, 1, 1, 4])] = new
    return b"".join(tokens)


def with_another_value(value, rng):
    """Still valid JSON."""
    if value and isinstance(value, list | dict) and rng.random() < 0.85:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = with_another_value(value[key], rng)
        return value
    return rng.choice(
        [None, True, -1, 3, 1e300, "", " ", "²", [], {}, [[]], [None], [value], {"text": value}]
    )


def repacked(content, change):
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return packed.getvalue()


def damaged(name, content, rng):
    if rng.random() < 0.3:
        return mutated(content, rng)
    if name.endswith(".spacy"):
        return zlib.compress(mutated(zlib.decompress(content), rng))
    if name.endswith(".xlsx"):
        chosen = rng.choice(["sheet1", "sheet1", "styles", "workbook"])
        return repacked(content, lambda name, part: mutated(part, rng) if chosen in name else part)
    if ".json" in name:
        record = json.loads(content if content.startswith(b"[") else content.splitlines()[0])
        return json.dumps(with_another_value(record, rng)).encode()
    return mutated(content, rng)


@pytest.fixture(scope="module")
def book():
    book = openpyxl.Workbook()
    for row in LIST:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize("name", [*TEXTS, *WRITTEN, "list.xlsx"])
def test_a_damaged_file_is_read_or_refused(tmp_path, book, name):
    def take():
        if name.startswith("list"):
            return reading.read(path, spellings(["PER", "LOC", "ORG"], {}))[0].entries
        if name.startswith("crowd"):
            return read_crowd(path).sentences
        corpus = read(path)
        json.dumps([each.words for each in corpus.sentences], ensure_ascii=False).encode()
        return corpus.sentences

    path, rng = tmp_path / name, random.Random(0)
    if name in WRITTEN:
        write(CORPUS, path, format=WRITTEN[name])
    else:
        path.write_bytes(TEXTS[name].encode() if name in TEXTS else book)
    content = path.read_bytes()
    assert take()
    for _ in range(ROUNDS):
        path.write_bytes(damaged(name, content, rng))
        with suppress(XlalError):
            assert take()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (b" " * 100_000, "MB unpacked"),
        (b'<row r="9999999999"><c><v>1</v></c></row>', "empty ones"),
        (b"<row><c><v>1</v></c></row>" * 500, "400 rows"),
        (b'<row><c t="s"><v>0</v></c></row>' * 300, "MB unpacked"),
    ],
    ids=["spaces", "a far row", "many rows", "one text many times"],
)
def test_a_small_workbook_cannot_stand_for_a_huge_one(tmp_path, book, monkeypatch, rows, message):
    def swollen(name, part):
        part = part.replace(b"</Types>", SHARED_TYPE + b"</Types>")
        return part.replace(b"</sheetData>", rows + b"</sheetData>")

    for name, limit in {"MOST_UNPACKED_BYTES": 100_000, "MOST_ROWS": 400, "MOST_EMPTY_ROWS": 400}.items():
        monkeypatch.setattr(workbook, name, limit)
    (tmp_path / "a.xlsx").write_bytes(repacked(book, swollen))
    with zipfile.ZipFile(tmp_path / "a.xlsx", "a") as packed:
        packed.writestr("long.xml", f'<sst xmlns="{SHEET_MAIN_NS}"><si><t>{"a" * 999}</t></si></sst>')
    with pytest.raises(XlalError, match=message):
        workbook.sheets(tmp_path / "a.xlsx")
