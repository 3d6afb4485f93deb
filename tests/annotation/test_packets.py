"""Packets, from their making to the import of what comes back."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from datetime import timedelta

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

import xlal
from xlal.errors import XlalError
from xlal.packets import cells, sheet
from xlal.packets import page as packet_page
from xlal.packets.packet import Item, Packet
from xlal.project import leases
from xlal.project.folder import Project
from xlal.project.history import Kind
from xlal.query.batch import batch
from xlal.query.beliefs import Question
from xlal.query.costs import Budget
from xlal.text.sentence import Sentence
from xlal.text.tags import spans_in

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True, "offline": True}
MARKUP = "</script><img src=x onerror=alert(1)><!--"
WORDS = """\
Rais Amina Juma alifika Dodoma jana .
Benki Kuu ya Tanzania imefungwa mwaka 2019 .
Ngo ni wa ukoo wa Ngo wa Ọ̀yọ́ .
=SUM(A1) ni </script><b>habari mbaya sana kwa watu wote wa kijiji hiki kidogo cha mbali kabisa mno .
"""
ITEMS = (
    Item(Question(0, 1, 5), 0, ("B-PER", "I-PER", "I-PER", "O", "B-LOC")),
    Item(Question(1, 3, 7), 3, ("B-LOC", "O", "O", "B-DATE")),
    Item(Question(2, 0, 8), 0, ("B-PER", *"OOOOOOO")),
    Item(Question(3, 0, 1), 0, ("O",)),
)


@pytest.fixture(scope="module")
def small(make_project):
    return make_project(xlal.Corpus([Sentence(tuple(line.split())) for line in WORDS.splitlines()]))


@pytest.fixture
def project(small, tmp_path):
    """With a packet of known questions and guesses, written both ways."""
    with Project.open(shutil.copytree(small, tmp_path / "project")) as project:
        (project.folder / "guidelines.txt").write_text(MARKUP)
        packet = Packet("p1", "ada", ITEMS, project.history.names, project.history.through)
        packet.log(project)
        packet_page.write(project, packet, tmp_path / "packet.html")
        sheet.write(project, packet, tmp_path / "packet.xlsx")
        yield project


def standing(project):
    project.sync()
    rows = {id: project.history.tags(id, len(project.store.entry(id).sentence)) for id in range(4)}
    return {id: " ".join(tag or "_" for tag in tags).rstrip(" _") for id, tags in rows.items() if any(tags)}


def retype(project, old, new):
    path = project.folder / "types.toml"
    path.write_text(re.sub(old, new, path.read_text("utf-8")), "utf-8")


@pytest.fixture
def open_packet(browser):
    """From disk, on a phone with no network. It may raise no error, and ask for nothing but itself."""
    faults, context = [], browser.new_context(**PHONE)

    def open_packet(path, before=""):
        page, own = context.new_page(), (path.as_uri(), "data:", "blob:")
        page.add_init_script(before)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[aria-busy=false]")
        return page

    yield open_packet
    context.close()
    assert not faults


def tap(page, *selectors):
    for selector in selectors:
        if selector == "#accept":
            page.wait_for_timeout(260)  # Quicker is taken for a slip.
        page.locator(selector).first.tap()
        page.wait_for_selector("body[aria-busy=false]", state="attached")


def saved(page, path):
    with page.expect_download() as download:
        tap(page, "#send", "text=Save the file")
    download.value.save_as(path)
    tap(page, "#close")
    return path


def test_a_packet_is_answered_on_a_phone_with_no_network(folder, tmp_path, run, open_packet):
    out = tmp_path / "ada.html"
    assert "Held-out sentences: 2" in run("packet", folder, "--out", out, "--for", "Ada", "--held-out", 2)
    assert out.stat().st_size < 2_000_000
    page = open_packet(out)
    tap(page, "#sentence [data-word].asked", "[data-with=ORG]", "#accept", "[data-do=unsure]")
    tap(page, "#held-out", "[data-word='1']", "[data-with=LOC]")
    page.reload()
    tap(page, "#accept", "#questions")
    expect(page.locator("#count")).to_contain_text("Answers: 2 of")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    file = saved(page, tmp_path / "answers.txt")
    assert file.stat().st_size < 2000
    assert "from Ada: 3 new." in run("import", folder, file)
    assert "from Ada: 3 imported before." in run("import", folder, file)
    with Project(folder) as project:
        first, second, held = project.history.actions.values()
        assert "B-ORG" in first.labels[0].tags
        assert (first.who, first.vote, second.verdict) == ("Ada", True, "unsure")
        assert (held.held_out, held.odds, held.labels[0].question.sentence) == (True, 1, project.held_out[0])
        assert held.labels[0].tags[:3] == ("O", "B-LOC", "O")


def test_undos_and_corrections_between_saves_carry_over(project, tmp_path, open_packet):
    page = open_packet(tmp_path / "packet.html")
    tap(page, "#accept", "[data-with=ORG]", "#accept", "#accept")
    early = saved(page, tmp_path / "early.txt")
    tap(page, "[data-do=history]", ".rows li:nth-child(1) > :last-child")
    expect(page.locator(".rows li").first).to_contain_text("undone")
    tap(page, ".rows li:nth-child(3) .row", "[data-with=LOC]", "#accept")
    expect(page.locator("#last")).to_have_text("Answered: Rais Amina Juma → LOC; Dodoma → LOC")
    tap(page, "#undo")
    page.wait_for_timeout(260)
    tap(page, "[data-with=DATE]", "#accept")
    late = saved(page, tmp_path / "late.txt")

    other = shutil.copytree(project.folder, tmp_path / "other")
    xlal.import_answers(project.folder, early)
    assert standing(project)[2] == "B-PER O O O O O O O"
    (added,) = xlal.import_answers(project.folder, late)
    assert (added.known, added.corrected, added.undone, added.answered) == (3, 2, 2, 2)
    xlal.import_answers(other, [late, early])
    with Project(other) as reversed_order:
        expected = {0: "B-DATE I-DATE I-DATE O B-LOC", 1: "_ _ _ B-ORG O O B-DATE"}
        assert standing(project) == standing(reversed_order) == expected


def test_a_browser_that_cannot_store_says_so_and_can_still_send(project, tmp_path, open_packet):
    refusing = "Storage.prototype.setItem = () => { throw new Error('refused'); }"
    page = open_packet(tmp_path / "packet.html", refusing)
    expect(page.locator("#alert")).to_contain_text("cannot store")
    expect(page.locator("[data-do=search]")).to_be_hidden()
    page.keyboard.press("f")
    expect(page.locator("#panel")).to_be_hidden()
    tap(page, "[data-do=guidelines]")
    expect(page.locator("#panel")).to_contain_text(MARKUP)
    tap(page, "#close", "#accept", "[data-do=badText]", "[data-do=unsure]", "[data-do=context]")
    expect(page.locator("#sentence")).to_contain_text("</script><b>habari")
    expect(page.locator("#before")).to_contain_text("Benki Kuu")
    tap(page, "#send", "text=Copy it as text")
    text = page.locator("textarea").input_value()
    (pasted := tmp_path / "message.txt").write_text(f"Here {{at last}}:\n{text}\nSent from my phone", "utf-8")
    xlal.import_answers(project.folder, pasted)
    assert standing(project) == {0: "B-PER I-PER I-PER O B-LOC"}
    assert project.history.is_bad(1)

    (file := tmp_path / "answers.txt").write_text(text, "utf-8")
    again = open_packet(tmp_path / "packet.html", refusing)
    tap(again, "#send")
    again.locator("[type=file]").set_input_files(file)
    expect(again.locator("#count")).to_have_text("Answers: 3 of 4")
    expect(again.locator("#sentence")).to_contain_text("habari")


def answer(id, at, question, start, tags):
    return {"id": id, "at": at, "kind": "answer", "question": question, "start": start, "tags": tags.split()}


@pytest.fixture
def sent(project, tmp_path):
    def sent(*changes, **head):
        known = {"xlal": "answers", "format": 1, "project": project.store.settings["id"], "packet": "p1"}
        path = tmp_path / f"answers-{len(list(tmp_path.iterdir()))}.txt"
        path.write_text(json.dumps(known | {"changes": changes} | head))
        return path

    return sent


def test_of_two_phones_the_later_answer_stands_whichever_comes_first(project, sent):
    later = sent(answer("a", 2000, 1, 3, "B-ORG"))
    undo = {"id": "u", "at": 1001, "kind": "undo", "target": "b"}
    earlier = sent(
        answer("b", 1000, 1, 3, "B-LOC"), undo, answer("c", 1002, 1, 3, "O"), answer("d", 1003, 3, 0, "O")
    )
    _, added = xlal.import_answers(project.folder, [later, earlier])
    assert (added.new, added.outdated) == (1, 3)
    assert standing(project) == {1: "_ _ _ B-ORG", 3: "O"}


def test_types_may_change_while_a_packet_is_out(project, sent):
    retype(project, r"\[LOC\]", "[CLAN]\n[PLACE]")
    xlal.import_answers(project.folder, sent(answer("a", 1, 1, 3, "B-LOC O")))
    assert standing(project) == {1: "_ _ _ B-PLACE O"}
    assert project.history.unchecked(next(project.history.live())) == ("CLAN",)
    retype(project, r"\[DATE\][\s\S]*", "")
    with pytest.raises(XlalError, match=r"uses the type DATE.*Put it back"):
        xlal.import_answers(project.folder, sent(answer("b", 2, 1, 6, "B-DATE")))


def test_conflicts_are_shown_and_the_owners_answer_stands(project, sent, open_session, run):
    owner = open_session(project.folder, "owner")
    owner.answer(None, Question(1, 0, 1), ["B-ORG", "I-ORG", "I-ORG", "I-ORG", *[None] * 4])
    owner.answer(None, Question(0, 4, 5), [*[None] * 4, "B-?", None, None])
    printed = run(
        "import", project.folder, sent(answer("a", 1, 1, 3, "B-LOC O"), answer("b", 2, 0, 4, "B-LOC"))
    )
    assert printed.count("Conflict") == 1
    assert (
        'ada has "Tanzania" as LOC, and owner, whose answer stands, has "Benki Kuu ya Tanzania" as ORG'
        in printed
    )
    assert standing(project)[1] == "B-ORG I-ORG I-ORG I-ORG O"


def test_a_bad_file_changes_nothing(project, sent, tmp_path, run):
    good, before = answer("a", 1, 3, 0, "O"), project.history.through
    (cut := tmp_path / "cut.txt").write_text(sent(good).read_text()[:-9])
    (twice := tmp_path / "twice.txt").write_text(sent(good).read_text() * 2)
    openpyxl.Workbook().save(tmp_path / "other.xlsx")
    for file, why in [
        (sent(good, project="another"), "belongs to another project"),
        (sent(good, packet="p2"), "no record of"),
        (sent(good, format=2, more=1), "newer xlal"),
        (sent(good, answer("b", 2, 4, 0, "O")), "damaged at change 2"),
        (sent(good, answer("b", 2, 0, 6, "O O")), "damaged at change 2"),
        (sent(good, answer("b", 2, 0, 1, "I-PER")), "damaged at change 2"),
        (sent(good, answer("b", 2, 0, 1, "B-CLAN")), "damaged at change 2"),
        (sent(good, {"id": "u", "at": 2, "kind": "undo", "target": "x"}), "damaged at change 2"),
        (sent(good, good | {"seconds": -1}), "damaged at changes.1.answer.seconds"),
        (cut, "cut short"),
        (twice, "more than one"),
        (tmp_path / "packet.html", "the packet itself"),
        (tmp_path / "other.xlsx", "not a packet's workbook"),
        (tmp_path / "absent", "not a file"),
    ]:
        assert why in run("import", project.folder, sent(good), file, status=1)
    project.sync()
    assert project.history.through == before


def test_importing_needs_no_torch(project, sent):
    code = "import sys, xlal; xlal.import_answers(*sys.argv[1:]); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, project.folder, sent(answer("a", 1, 3, 0, "O"))], check=True)
    assert standing(project) == {3: "O"}


@pytest.fixture
def filled(project, tmp_path):
    """The workbook, with cells typed over by question and heading, as if saved in that year."""

    def filled(typed, year=2020, then=lambda table: None):
        book = openpyxl.load_workbook(tmp_path / "packet.xlsx")
        table = book["Questions"]
        columns = {cell.value.split()[0]: cell.column for cell in table[1]}
        for number, row in typed.items():
            for heading, text in row.items():
                table.cell(number + 2, columns[heading]).value = text
        then(table)
        book.save(draft := tmp_path / "draft.xlsx")
        path = tmp_path / f"filled-{len(list(tmp_path.iterdir()))}.xlsx"
        with zipfile.ZipFile(draft) as old, zipfile.ZipFile(path, "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(rb"(:modified[^>]*>)\d{4}", rb"\g<1>%d" % year, old.read(name)))
        return path

    return filled


def test_a_workbooks_cells_are_text_and_untouched_rows_do_not_count(project, tmp_path, filled):
    book = openpyxl.load_workbook(tmp_path / "packet.xlsx")
    rows = list(book["Questions"].iter_rows(min_row=2))
    assert {cell.number_format for row in rows for cell in row} == {"@"}
    assert {cell.data_type for row in rows for cell in row if cell.value} == {"s"}
    assert (rows[3][2].value, rows[1][6].value, rows[2][3].value) == ("=SUM(A1)", "2019", "Ngo (1)")
    untouched, edited = xlal.import_answers(
        project.folder, [tmp_path / "packet.xlsx", filled({1: {"LOC": None}})]
    )
    assert (standing(project), untouched.notices) == ({}, ())
    assert "do not count until Answer says ok: 3." in edited.notices[0]


def test_a_workbook_imports_as_people_fill_and_sort_it(project, filled):
    def sort(table):
        rows = list(table.values)
        table.delete_rows(1, len(rows))
        for row in sorted(rows, key=lambda row: row[1]):
            table.append([int(cell) if str(cell).isdigit() else cell for cell in row])
            table.cell(table.max_row, 3).data_type = "s"

    typed = {
        0: {"PER": " amina  JUMA", "Answer": "OK", "Note": "a title"},
        1: {"LOC": None, "ORG": "Benki Kuu ya Tanzania", "Answer": "ｙｅｓ"},
        2: {"Names,": "Ngo (2), oyo", "Answer": "ok"},
        3: {"Answer": "Bad Text"},
    }
    xlal.import_answers(project.folder, filled(typed, then=sort))
    assert standing(project) == {
        0: "_ B-PER I-PER O B-LOC",
        1: "B-ORG I-ORG I-ORG I-ORG O O B-DATE",
        2: "B-PER O O O O B-? O B-?",
    }
    assert project.history.is_bad(3)
    assert project.history.labels(0)[0][0].note == "a title"


def test_names_are_read_from_cells_as_they_were_written(pool):
    for sentence, tags in zip(pool.sentences, pool.tags, strict=True):
        item = Item(Question(0, 0, len(sentence)), 0, tuple(tags))
        names = cells.guessed(sentence, item)
        written = {
            type: "; ".join(cells.spelt(sentence, item.question, name) for name in names if name.type == type)
            for type in pool.types
        }
        assert cells.names_in(sentence, item.question, written) == spans_in(tags)


def test_an_older_workbook_never_undoes_a_newer(project, filled):
    guess, other = {1: {"Answer": "ok"}}, {1: {"Answer": "ok", "DATE": None}}
    files = [filled(guess, 2020), filled(guess, 2022), filled(other | {3: {"Answer": "ok"}}, 2021)]
    _, same, older = xlal.import_answers(project.folder, files)
    assert (same.known, older.outdated, older.new) == (1, 1, 1)
    assert standing(project) == {1: "_ _ _ B-LOC O O B-DATE", 3: "O"}
    (newer,) = xlal.import_answers(project.folder, filled(other, 2023))
    assert (standing(project), len(newer.notices)) == ({1: "_ _ _ B-LOC O O O", 3: "O"}, 1)
    xlal.import_answers(project.folder, filled(guess | {3: {"Answer": "unsure"}}, 2024))
    assert standing(project) == {1: "_ _ _ B-LOC O O B-DATE"}


def test_every_row_that_makes_no_sense_is_named(project, filled, run):
    typed = {
        0: {"PER": "Amin", "Answer": "ok"},
        1: {"ORG": "Tanzania", "Answer": "ok"},
        2: {"Answer": "no"},
        3: {"No.": "1", "Answer": "ok"},
    }
    lines = run("import", project.folder, filled(typed), status=1).splitlines()
    whys = ('2: "Amin" is not among', '3: "Tanzania" is under two', '4: "no" is not an', "5: its No.")
    assert all(f"row {why}" in line for why, line in zip(whys, lines, strict=False))
    assert (len(lines), standing(project)) == (5, {})


def test_packets_that_are_out_share_only_the_overlap(folder, tmp_path, monkeypatch):
    def make(name):
        made = xlal.packet(
            folder, tmp_path / f"{len(list(tmp_path.iterdir()))}.xlsx", name=name, words=40, held_out=3
        )
        return made.who, *(
            {item.question for item in made.items if item.held_out == held} for held in (False, True)
        )

    with Project(folder) as project:
        with project.writing():
            project.append(Kind.TEAM, "owner", overlap=0.25)
        order = project.held_out
    (_, first, first_held), (who, again, _), (_, other, other_held) = map(make, ("Ada", " ada", "Bo"))
    assert (who, first & again) == ("Ada", set())
    assert len(other & (first | again)) == round(0.25 * len(other)) > 0
    assert [{each.sentence for each in held} for held in (first_held, other_held)] == [
        {*order[:3]},
        {*order[6:9]},
    ]
    monkeypatch.setattr(leases, "PACKET_LEASE", timedelta(0))
    _, lapsed, lapsed_held = make("Ada")
    assert (lapsed, lapsed_held) == (first, first_held)


def test_a_packet_seeks_a_type_that_the_source_lacks(project, tmp_path, monkeypatch):
    monkeypatch.setattr(leases, "PACKET_LEASE", timedelta(0))
    retype(project, r"\[LOC\]", '[CLAN]\nexamples = ["ukoo"]\n[LOC]')
    made = xlal.packet(project.folder, tmp_path / "new.html", words=1)
    assert [item.question for item in made.items] == [Question(2, 3, 4)]


def test_a_packet_that_cannot_be_made_leaves_no_trace(folder, tmp_path, run):
    (there := tmp_path / "there.xlsx").write_text("answers")
    (folder / "guidelines.txt").write_text("rule " * 400_000)
    new = tmp_path / "new.html"
    for options, why in [
        ([there], "there already"),
        ([tmp_path / "new.csv"], "in .html"),
        ([new, "--words", 5, "--minutes", 5], "not both"),
        ([new, "--words", 2001], "0 to 2,000"),
        ([new, "--words", 0, "--held-out", 0], "nothing to put"),
        ([new, "--words", 0], "the limit is 2"),
    ]:
        assert why in run("packet", folder, "--out", *options, status=1)
    with Project(folder) as project:
        assert not project.history.packets
    assert {path.name for path in tmp_path.iterdir()} == {"project", "there.xlsx"}


@pytest.mark.parametrize("budget", [Budget(60, "w"), Budget(3, "m")], ids=str)
def test_a_batch_fills_its_budget_with_unlike_questions(task, budget):
    beliefs = replace(xlal.Loop(task).beliefs(), timed=budget.timed)

    def likeness(questions):
        places = [each.words(beliefs.pool) for each in questions]
        words = [place.start + beliefs.marginals[place].max(axis=1).argmin() for place in places]
        vectors = beliefs.vectors[words].astype(float)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.sort(vectors @ vectors.T)[:, -2].mean()

    varied, plain = (batch(beliefs, budget, np.random.default_rng(0), alike=alike) for alike in (0.5, 1))
    starts, stops = np.array(
        [(each.words(beliefs.pool).start, each.words(beliefs.pool).stop) for each in varied]
    ).T
    costs = beliefs.costs(starts, stops) / (60 if budget.timed else 1)
    assert costs[:-1].sum() < budget.amount <= costs.sum()
    assert len({each.sentence for each in varied}) == len(varied)
    assert likeness(varied) < likeness(plain)
