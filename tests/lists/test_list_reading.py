import csv
import random

import openpyxl
import pytest

from xlal import Corpus, Sentence, XlalError
from xlal.lists import reading, sheets
from xlal.lists.entries import Entry, spellings
from xlal.model.labels import SYNONYMS
from xlal.project.export import write_names

TYPES = spellings(["PER", "LOC", "ORG", "Clan"], SYNONYMS)


@pytest.fixture
def read(tmp_path):
    def read(content, name="list.csv"):
        (path := tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        found, notes = reading.read(path, TYPES)
        return " ".join(f"{text}={type}" for text, type in found.entries), notes

    return read


def save_book(path, **rows_by_title):
    book = openpyxl.Workbook()
    for title, rows in rows_by_title.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


@pytest.mark.parametrize(
    "text",
    [
        "Amina,PER\nGulu,LOC",
        "per\tAmina\nPlace\tGulu\n",
        "sep=;\r\n1;Amina;Person\r\n;;\r\n2;Gulu;Location\r\n",
        "Our names, 2024\n\nID,Entity type,Notes,Name\nq1,B-PER,a friend,Amina\nq2,GPE,,Gulu\n",
        'name,type,notes\n"Amina" ,PER,"two\nlines"\nname,type,notes\nGulu,LOC',
        "# From the census\nAmina | PER\nGulu | LOC",
        "name,type,count\nAmina,PER.,1\nGulu,ＬＯＣ,2\nTotal,,3",
        "Amina PER\nGulu LOC",
        "PER Amina\nLOC Gulu",
        "Amina: person\nGulu - place",
        "Amina (person)\nGulu (LOC)",
        "People,Places\nAmina,Gulu",
        "[PER]\nAmina\nPlaces:\nGulu",
        "Title\n\nPeople\nAmina\n\nPlaces\nGulu",
    ],
)
def test_one_list_as_people_write_it(read, text):
    assert read(text) == ("Amina=PER Gulu=LOC", [])


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("Amina\nPer\nKampala, Uganda", "list.txt", "Amina=None Per=None Kampala, Uganda=None"),
        ("Names\nNgo", "clans.txt", "Ngo=Clan"),
        ("Gulu,150000\nLira,99000", "places.csv", "Gulu=LOC Lira=LOC"),
        ("Place,Country\nGulu,Uganda\nMoshi,Tanzania", "list.csv", "Gulu=LOC Moshi=LOC"),
        ("Person,Type\nAmina,PER", "list.csv", "Amina=PER"),
        ("name,type\nA,PER/loc\nB,ORG or clan\nC,?\nD", "list.csv", "A=PER A=LOC B=ORG B=Clan C=None D=None"),
        ("Jordan,PER,LOC\nGulu,LOC", "list.csv", "Jordan=PER Jordan=LOC Gulu=LOC"),
        (
            "Dr|Prof [<Capital>+]\nBw|Bi [<Capital>]",
            "PER.txt",
            "Dr|Prof [<Capital>+]=PER Bw|Bi [<Capital>]=PER",
        ),
        ("Victoria Place\nPark Place", "list.txt", "Victoria Place=None Park Place=None"),
    ],
)
def test_other_shapes(read, text, name, expected):
    assert read(text, name) == (expected, [])


@pytest.mark.parametrize("seed", range(40))
def test_a_table_reads_back_however_it_is_saved(tmp_path, seed):
    rng = random.Random(seed)
    words = ["Ọ̀yọ́", "አበበ", "Ng'ang'a", "Bank,", '"Big"', "A;B", "St.", "Jean-Paul", "Ada"]
    entries = [Entry(" ".join(rng.sample(words, rng.randint(1, 3))), t) for t in ["PER", "LOC", "Clan"] * 3]
    header, order = rng.random() < 0.6, rng.sample(range(3), 3)
    entries += [Entry("Ngo")]
    rows = [["Name", "TYPE", "count"]] * header
    for text, type in entries:
        rows += [[text, rng.choice([str.lower, str.upper, str.title])(type or ""), rng.randint(1, 99)]]
        rows += [["", "", ""]] * (rng.random() < 0.2)
    rows = [["Names, from the survey"], []] * (header and seed % 2) + [
        [row[at] for at in order] for row in rows
    ]
    if seed % 8 == 0:
        save_book(path := tmp_path / "list.xlsx", Sheet1=rows)
    else:
        with (path := tmp_path / "list.csv").open(
            "w", encoding=rng.choice(["utf-8", "utf-8-sig"]), newline=""
        ) as f:
            quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            csv.writer(f, delimiter=rng.choice(",;\t|"), quoting=quoting).writerows(rows)
    found, notes = reading.read(path, TYPES)
    assert (found.entries, notes) == (tuple(dict.fromkeys(entries)), [])


def test_any_text_is_read_or_explained(read):
    rng, outcomes = random.Random(0), set()
    pieces = [*',;\t|"[]<>*+?#: \n\n\n', "PER", "name", "type", "Ada", "7", "\r\n", "\u0301"]
    for _ in range(400):
        try:
            outcomes.add(bool(read("".join(rng.choices(pieces, k=rng.randint(0, 20))))[0]))
        except XlalError as error:
            outcomes.add("list.csv" in str(error) and "explained")
    assert outcomes == {True, "explained"}


@pytest.mark.parametrize("delimiter", ",\t")
def test_exported_names_read_back(tmp_path, delimiter):
    words = ("-Ada", "3/4", "Bank", ",", '"X"')
    corpus = Corpus([Sentence(words)], [("B-PER", "B-Clan", "B-ORG", "I-ORG", "I-ORG")])
    write_names(corpus, path := tmp_path / "names.txt", delimiter)
    assert set(reading.read(path, TYPES)[0].entries) == {
        ("-Ada", "PER"),
        ("3/4", "Clan"),
        ('Bank , "X"', "ORG"),
    }


def test_a_workbook_has_a_type_a_sheet(tmp_path):
    save_book(
        path := tmp_path / "a.xlsx", People=[["Amina"]], Places=[["Gulu", 9]], About=[["By Ada", "May"]]
    )
    found, (note,) = reading.read(path, TYPES)
    assert found.entries == (("Amina", "PER"), ("Gulu", "LOC"))
    assert "a.xlsx[About]: left out" in note


def test_what_is_left_out_is_noted(read):
    found, notes = read(f"Gulu,LOC\nNile,river\nKafu,river\n{'x' * 201},PER")
    assert found == "Gulu=LOC"
    assert (
        'list.csv:2: "river" is not one of the types (Clan, LOC, ORG, PER). Entries left out for that: 2'
        in notes[0]
    )
    assert "list.csv:4: a name may have up to 200" in notes[1]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("type,count\nPER,3", "a.csv", "has no names"),
        ("name,type\n", "a.csv", "has no names"),
        ("name,type\nNile,river", "a.csv", 'has no names.*"river" is not one of'),
        ("Nile,river\nGulu,town", "a.csv", "a.csv:1: there are several columns"),
        ('Gulu,LOC\n"Amina,PER\nLira,LOC', "a.csv", "a.csv:2: this row is not valid CSV"),
        ("Gulu\n\nDr [<Capitol>]", "a.txt", "a.txt:3: .* is not a kind of word"),
        ("\n".join(f"a{n}*" for n in range(201)), "a.txt", "limit of 200 patterns"),
        ("\n" * (sheets.MOST_ROWS + 1), "a.txt", "limit of 200,000 rows"),
        ("Lomé".encode("cp1252"), "a.txt", "--encoding"),
        ("Gulu", "a.xlsx", "not an .xlsx workbook"),
        ("Gulu", "a.ods", "Save it as one of"),
    ],
    ids=range(11),
)
def test_a_broken_list_is_explained(read, content, name, message):
    with pytest.raises(XlalError, match=message):
        read(content, name)
