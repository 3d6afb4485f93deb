"""Files as people save and type them."""

import json

import pytest

from xlal.errors import XlalError
from xlal.formats import read

CLEAN = "Amina/B-PER Juma/I-PER alifika/O | Kano/B-LOC leo/O"
ROWS = [(1, 1, "Amina", "B-PER"), (1, 2, "Juma", "I-PER"), (1, 3, "alifika", "O")]
ROWS += [(2, 1, "Kano", "B-LOC"), (2, 2, "leo", "O")]


def table(row, gap=""):
    lines = [row.format(s=s, i=i, w=word, t=tag) + "\n" for s, i, word, tag in ROWS]
    return "".join([*lines[:3], gap, *lines[3:]])


def tagged(*tags):
    return "Amina {}\nJuma {}\nalifika {}\n\nKano {}\nleo {}\n".format(*tags)


def records(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


CONLLU = "{}\t{}\t_\tADP\t_\t_\t0\troot\t_\tSpaceAfter=No\n"
SHIFTED = {"start": 1, "end": 2, "label": "X", "text": "a"}
FIRST = {"tokens": ["Amina", "Juma", "alifika"], "tags": ["B-PER", "I-PER", "O"]}
SECOND = {"tokens": ["Kano", "leo"], "tags": ["B-LOC", "O"]}

COLUMNS = {
    "spaces": table("{w} {t}", "\n"),
    "aligned with spaces": table("  {w:12}{t}  ", " \n\n"),
    "old Mac line ends": table("{w} {t}", "\n").replace("\n", "\r"),
    "phrase tags": "-DOCSTART- -X- -X- O\n" + table("{w} NNP B-NP {t}", "\n"),
    "index": "# text = O Amina\n" + table("{i}\t{w}\t{t}\t-", "\n# a remark\n"),
    "index and spaces": table("{i} {w} {t} - ann", "\n"),
    "index and no empty line": table("{i}\t{w}\t{t}"),
    "sentence and index": table("{s}\t{i}\t{w}\t{t}"),
    "tags first": table("{t}\t{w}", "\n"),
    "a note on one row": table("{w}\t{t}", "\n").replace("I-PER", "I-PER\tnot sure"),
    "title and header": "Habari za leo\n\nWORD\tNER tag\n" + table("{w}\t{t}", "\n"),
    "commas": table("{w},{t}", ",\n"),
    "semicolons": "sep=;\nSentence #;Word;POS;Tag\n" + table("Sentence: {s};{w};NN;{t}"),
    "IO": tagged("I-PER", "I-PER", "O", "I-LOC", "O"),
    "BILOU": tagged("B-PER", "L-PER", "O", "U-LOC", "O"),
    "bare types": tagged("PER", "PER", "O", "LOC", "O"),
    "suffixes": tagged("PER-B", "PER-I", "O", "LOC-B", "O"),
    "careless": tagged("b_per", "I-Per", "0", "LOC", "o"),
}
OTHERS = {
    "aligned.conll": table("{w}\t{t}", "\n").replace("leo\t", "leo\t\t"),
    "tabs-and-spaces.conll": table("{w}\t{t}", "\n").replace("leo\t", "leo "),
    "quoted.csv": '"word","tag"\n' + table('"{w}", "{t}"', "\n"),
    "reordered.csv": "Label,note,Token,sentence_id\n" + table("{t},,{w},{s}.0"),
    "empty-row.csv": "sentence,word,tag\n" + table("{s},{w},{t}").replace("1,Juma", ",,\n01,Juma"),
    "pasted.csv": "word,tag\n" + table("{w},{t}", "word,tag\n"),
    "own-names.csv": "Sentence;Wort;Klasse\n" + table("{s};{w};{t}"),
    "sentence-a-row.csv": "text,labels\nAmina Juma alifika,B-PER I-PER O\nKano leo,B-LOC O\n",
    "lines.jsonl": records(FIRST) + "\n" + records(SECOND),
    "lines.txt": records(FIRST, SECOND),
    "array.JSON": json.dumps([FIRST, SECOND], indent=2),
    "names.jsonl": records(
        {"Words": FIRST["tokens"], "tags": ["NN", "NN", "VB"], "ner_tags": FIRST["tags"]},
        {"tokens": "Kano leo", "answer": SECOND["tags"]},
    ),
    "spans.jsonl": records(
        {"text": "Amina Juma alifika", "label": [[0, 11, "PER"]]},
        {"text": "Kano leo", "entities": [{"start_offset": 0, "end_offset": 4, "labels": ["LOC"]}]},
    ),
}


@pytest.mark.parametrize("extension", [".conll", ".txt", ".tsv", ".csv", ""])
@pytest.mark.parametrize("dialect", COLUMNS)
def test_columns_read_alike_under_any_name(load, spelt, dialect, extension):
    assert spelt(load(f"a{extension}", COLUMNS[dialect])) == CLEAN


@pytest.mark.parametrize("name", OTHERS)
def test_other_forms_read_alike(load, spelt, name):
    assert spelt(load(name, OTHERS[name])) == CLEAN


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.conll", "Amina _\nJuma I-PER\nleo ?\n", "Amina/None Juma/I-PER leo/None"),
        ("a.conll", "a S-PER\nb I-PER\nc E-PER\nd E-PER\n", "a/B-PER b/B-PER c/I-PER d/B-PER"),
        ("a.conll", "a B-clan\nb I-Clan\nc B-clan\n", "a/B-clan b/I-clan c/B-clan"),
        ("a.conll", "a O\n O\nb O\n", "a/O b/O"),
        ("a.conll", "#Kenya person\nleo O\n", "#Kenya/B-person leo/O"),
        ("a.conll", "1 O\n2 O\n3 B-DATE\n", "1/O 2/O 3/B-DATE"),
        ("a.conll", "Hà Nội\ncó\nhồ\n", "Hà Nội có hồ"),
        ("a.conllu", CONLLU.format("1-2", "del") + CONLLU.format(1, "de") + CONLLU.format(2, "el"), "de el"),
        ("a.txt", "Amina\nJuma\n\nKano\n", "Amina Juma | Kano"),
        ("a.txt", "O ti dé.\nTuma e-mail\nMo rí i o\n", "O ti dé . | Tuma e - mail | Mo rí i o"),
        ("a.txt", "አበበ፡ወደ፡ጎንደር፡ሄደ።\n", "አበበ ወደ ጎንደር ሄደ ።"),
        ("a.tsv", 'word\ttag\n"\tO\nnan\tO\n""""\tO\n', '"/O nan/O "/O'),
        ("a.csv", "word,tag\n'yan,O\n'90s,O\n", "'yan/O '90s/O"),
        ("a.csv", "word,tag\nAmina,\nJuma,\n", "Amina Juma"),
        ("a.csv", 'id,text\n1,"Leo, jana. Kesho"\n2,Sawa\n', "Leo , jana . | Kesho | Sawa"),
        ("a.csv", 'id,text\n1,"Leo\njana\nkesho\njuzi\nsasa"\n', "Leo | jana | kesho | juzi | sasa"),
        ("a.csv", "id,date,text\n1,2024-01-02,Leo ni leo\n", "Leo ni leo"),
        ("a.csv", "label,text\nsports,Leo ni leo\nhealth,Ni sawa\n", "Leo ni leo | Ni sawa"),
        ("a.csv", 'Text\nLeo, jana\n"Kesho,\nsawa"\n', "Leo , jana | Kesho , | sawa"),
        ("a.jsonl", records({"text": "Leo. Kesho.", "label": 3}), "Leo . | Kesho ."),
        ("a.jsonl", records({"text": "uNdila", "spans": [[1, 6, "first name"]]}), "u/O Ndila/B-first_name"),
        ("a.jsonl", records({"text": "Leo", "spans": []}, {"tokens": ["Kano"]}), "Leo/O | Kano/None"),
    ],
)  # fmt: skip
def test_particular_readings(load, spelt, name, content, expected):
    assert spelt(load(name, content)) == expected


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "Amina B-PER\nJuma\nalifika O\n", r'a\.txt:2: "Juma" has no tag'),
        ("a.txt", "Leo\nAmina B-PER\nalifika\nhapa\n", r':1: "Leo" has no tag'),
        ("a.conll", "a O\n#Kenya\nb O\n", r':2: "#Kenya" has no tag'),
        ("a.conll", "a\tO\tO\nb\t\tO\nc\tO\tO\n", r':2: "b" has no tag'),
        ("a.conll", "a O\nHà Nội B-LOC\nb O\n", r":2: .*3 columns.*put a tab"),
        ("a.conll", "a O\nAmina Juma\nb B-PER\n", r':2: "Juma", given for "Amina", is not a tag'),
        ("a.conll", "Wort Klasse\na PER\nb O\n", r":1: .*If this is a header"),
        ("a.conll", "Amina NOUN\nalifika VERB\n", "no column holds tags"),
        ("a.txt", "Amina 1\nalifika 0\n", ":1: .*--tag-names"),
        ("a.csv", "word,tag\nAmina,B-PER\nleo,\n", r':3: "leo" has no tag'),
        ("a.csv", "word,tag\nAmina,NOUN\n", r":2: .*is not a tag"),
        ("a.csv", "word,tag\na,O\n,,O\n", ":3: .*more cells"),
        ("a.csv", 'word,tag\n",O\nb,O\n', ":2: .*not valid CSV"),
        ("a.csv", "sentence,word,tag\n1,a,O\n#REF!,b,O\n", ":3: the sentence number"),
        ("a.csv", "sentence,tag\n1,O\n1,B-PER\n", "no column holds words"),
        ("a.jsonl", records(FIRST) + '{"tokens": [', ":2: this is not valid JSON"),
        ("a.json", "[\n" + records(FIRST), "not closed"),
        ("a.jsonl", '{"a": ' + "[" * 100_000, "nested too deeply"),
        ("a.jsonl", records({"tokens": ["a", "b"], "tags": ["O"]}), "2 words have 1 tags"),
        ("a.jsonl", records({"tokens": ["a", None]}), "is not text"),
        ("a.jsonl", records({"tokens": ["\ud83d"]}), "half a character"),
        ("a.jsonl", records({"body": "Leo"}), '"tokens" or "text" is missing'),
        ("a.jsonl", records({"text": "a b", "spans": [[0, 3, "X"], [2, 3, "Y"]]}), "overlap"),
        ("a.jsonl", records({"text": "a b", "spans": [[2, 4, "X"]]}), "does not fit"),
        ("a.jsonl", records({"text": "ab c", "spans": [SHIFTED]}), 'covers "b"'),
        ("a.txt", "Amina".encode("utf-16-le"), "--encoding"),
        ("a.txt", " \n\n", "holds no sentences"),
        ("a.xlsx", b"PK", "Save the sheet as CSV"),
    ],
    ids=lambda value: ascii(value)[:30],
)  # fmt: skip
def test_faults_are_named(load, name, content, message):
    with pytest.raises(XlalError, match=message):
        load(name, content)


def test_a_cell_may_hold_a_long_text(load):
    assert len(load("a.csv", "id,text\n1," + "Leo ni leo. " * 12_000)) == 12_000


def test_format_overrules_content(load, spelt):
    assert (
        spelt(load("a.txt", "Vitamin O\nDar-es-Salaam O", format="tokens")) == "Vitamin O | Dar-es-Salaam O"
    )
    with pytest.raises(XlalError, match="Choose from conll"):
        load("a.txt", "a", format="xml")


def test_several_tag_columns_are_told_of_and_can_be_chosen(load, spelt, caplog):
    assert spelt(load("a.conll", "Kano B-LOC B-ORG\n")) == "Kano/B-LOC"
    assert "2 columns hold tags; read column 2" in caplog.text
    assert spelt(load("a.conll", "Kano B-LOC B-ORG\n", column="3")) == "Kano/B-ORG"
    assert spelt(load("a.csv", "word,Ada,Bola\nKano,B-LOC,B-ORG\n", column="bola")) == "Kano/B-ORG"
    assert spelt(load("a.jsonl", records({**SECOND, "mine": ["O", "O"]}), column="mine")) == "Kano/O leo/O"
    with pytest.raises(XlalError, match="no tag column"):
        load("a.conll", "Kano B-LOC\n", column="3")


def test_repairs_make_one_notice(load, caplog):
    load("a.conll", "a B-PER\nb O\nc I-PER\nd O\ne I-LOC\nf b-org\n")
    (notice,) = caplog.messages
    assert "open an entity, read as B-: 2 (first at line 3)" in notice
    assert "letter case, respelt: 1 (at line 6)" in notice


@pytest.mark.parametrize("dialect", ["spaces", "IO", "BILOU", "bare types", "phrase tags"])
def test_a_scheme_is_not_a_repair(load, caplog, dialect):
    load("a.conll", COLUMNS[dialect])
    assert caplog.messages == []


def test_words_know_their_lines(load):
    assert list(load("a.conll", "# a b\n" + COLUMNS["spaces"]).sentences[1].origin.lines) == [6, 7]
    assert list(
        load("a.json", "[\n" + records(FIRST) + ",\n" + records(SECOND) + "]").sentences[1].origin.lines
    ) == [4, 4]


def test_a_missing_file_or_encoding(tmp_path, load):
    with pytest.raises(XlalError, match="No such file"):
        read("nowhere/train.txt")
    with pytest.raises(XlalError, match="not an encoding"):
        load("a.txt", "Leo", encoding="klingon")
