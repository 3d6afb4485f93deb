"""A packet as a workbook: a row to a question, and a column of names to each type."""

import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from xlal.packets import cells
from xlal.packets.packet import Item, Packet
from xlal.project.folder import Project
from xlal.text.sentence import Sentence
from xlal.text.spelling import is_right_to_left, printable
from xlal.text.tags import UNTYPED

FORMAT = 1
STAMP = re.compile(r"xlal workbook (\d{1,6}) ([\w-]+) (\w+)", re.IGNORECASE)
NUMBER, SENTENCE, MARKED, ANSWER, NOTE = "No.", "Sentence", "Marked words", "Answer", "Note"
OK, UNSURE, BAD = "ok", "unsure", "bad text"
WHOLE = "(the whole sentence)"
GUIDE = f"""\
Each row of the Questions sheet has a sentence, with some words marked [[like this]]. Which of them are names?
1. The yellow columns hold the computer's guesses, which are often wrong. Correct them, so that every \
name in the marked words is under its type. If there are no names, leave them all empty.
2. Write the whole name, even where it runs past the marks. Put ; between names. Capitals and tone marks do \
not matter. If only one of two like words is the name, say which: Ngo (2).
3. Then write {OK} under {ANSWER}. A row counts only when it has an answer there. Write {UNSURE} if you \
cannot tell, or {BAD} if the sentence is garbled or in another language.
Rows that say {WHOLE} test the computer, and have no guesses. Write every name in them.
Send this file back as .xlsx, as often as you like. You may sort the rows. To take back an answer that you \
have sent, change it to {UNSURE}."""


def heading(type: str) -> str:
    return "Names, type unsure" if type == UNTYPED else f"{type} names"


def marked(sentence: Sentence, item: Item) -> str:
    return WHOLE if item.held_out else printable(sentence.phrase(item.question.start, item.question.stop))


def write(project: Project, packet: Packet, path: Path) -> None:
    from openpyxl import Workbook

    book = Workbook()
    _guide(book.active, project, packet)
    _questions(book.create_sheet("Questions"), project, packet)
    # Saved straight to a full disk, its archive would fail again as it is collected.
    book.save(packed := io.BytesIO())
    path.write_bytes(packed.getvalue())


def _guide(sheet: Any, project: Project, packet: Packet) -> None:
    from openpyxl.styles import Font

    sheet.title, sheet.column_dimensions["A"].width = "Guide", 100
    types = [
        f"{each.name}: {each.definition}" + f" For example: {'; '.join(each.examples)}" * bool(each.examples)
        for each in project.history.types
    ]
    parts = {
        f"{project.name}, for {packet.who}": GUIDE.splitlines(),
        "Types": types,
        "Guidelines": project.guidelines().strip().splitlines(),
        "Leave this line as it is": [f"xlal workbook {FORMAT} {project.store.settings['id']} {packet.id}"],
    }
    row = 1
    for title, lines in parts.items():
        for count, line in enumerate((title, *lines)):
            _put(sheet, row + count, [line])[0].font = Font(bold=not count)
        row += len(lines) + 2


def _questions(sheet: Any, project: Project, packet: Packet) -> None:
    from openpyxl.styles import Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    types = (*packet.types, UNTYPED)
    widths = {
        NUMBER: 6,
        SENTENCE: 55,
        MARKED: 22,
        **dict.fromkeys(map(heading, types), 16),
        ANSWER: 10,
        NOTE: 25,
    }
    for cell, width in zip(_put(sheet, 1, list(widths)), widths.values(), strict=True):
        cell.font, sheet.column_dimensions[cell.column_letter].width = Font(bold=True), width
    choices = DataValidation("list", formula1=f'"{OK},{UNSURE},{BAD}"', allow_blank=True)
    for number, item in enumerate(packet.items, 1):
        sentence = project.store.entry(item.question.sentence).sentence
        guess = cells.guessed(sentence, item)
        names = [
            "; ".join(cells.spelt(sentence, item.question, name) for name in guess if name.type == type)
            for type in types
        ]
        label = str(number).zfill(len(str(len(packet.items))))  # So that it sorts as text.
        texts = [label, _bracketed(sentence, item), marked(sentence, item), *names, "", ""]
        *typed, answer, _ = _put(sheet, number + 1, texts)[3:]
        for cell in typed:
            cell.fill = PatternFill("solid", fgColor="FFF6D5")
        answer.fill = PatternFill("solid", fgColor="DCECF7")
        choices.add(answer)
    sheet.add_data_validation(choices)
    sheet.freeze_panes, sheet.auto_filter.ref = "A2", sheet.dimensions


def _bracketed(sentence: Sentence, item: Item) -> str:
    words = list(sentence.words)
    if not item.held_out:
        words[item.question.start] = "[[" + words[item.question.start]
        words[item.question.stop - 1] += "]]"
    return "".join(word + gap for word, gap in zip(words, sentence.gaps, strict=True))


def _put(sheet: Any, row: int, texts: Sequence[str]) -> list[Any]:
    """As text, now and when it is typed over: never a formula, a number or a date."""
    from openpyxl.styles import Alignment, Border, Side

    put = []
    for column, text in enumerate(texts, 1):
        put.append(cell := sheet.cell(row, column, re.sub("[\ufffe\uffff]", "", printable(text)) or None))
        if text:
            cell.data_type, cell.quotePrefix = "s", text[0] in "=+-@'"
        cell.number_format = "@"
        cell.alignment = Alignment(
            wrap_text=True, vertical="top", readingOrder=2 if is_right_to_left(text) else 1
        )
        if len(texts) > 1:
            cell.border = Border(*[Side("thin", color="CFD5DC")] * 4)
    return put
