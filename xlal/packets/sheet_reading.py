"""The answers in a workbook that has come back. Only a row with something under Answer counts."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from xlal.errors import XlalError
from xlal.formats import workbook
from xlal.formats.reading import shown
from xlal.packets import cells
from xlal.packets.cells import key
from xlal.packets.packet import Packet, Reply, Returned, check_format
from xlal.packets.sheet import ANSWER, BAD, FORMAT, MARKED, NOTE, NUMBER, OK, STAMP, UNSURE, heading, marked
from xlal.project.folder import Project
from xlal.storage import digest
from xlal.text.tags import OUTSIDE, UNTYPED, tags_for

MOST_LISTED = 10
MOST_ROWS = 10_000
LONGEST_CELL = 10_000
VERDICTS = {
    **dict.fromkeys(("ok", "okay", "yes", "y", "done", "✓", "✔"), OK),
    **dict.fromkeys(("unsure", "notsure", "?"), UNSURE),
    **dict.fromkeys(("badtext", "bad"), BAD),
}
Sheets = dict[str, list[tuple[int, list[str]]]]
Row = dict[str, str]


def read(project: Project, path: Path) -> Returned:
    sheets = workbook.sheets(path)
    if sum(map(len, sheets.values())) > MOST_ROWS:
        raise XlalError(
            f"{path} is over the limit of {MOST_ROWS:,} rows. Delete any that were added to the packet."
        )
    packet, at = _packet(project, path, sheets), _saved_at(path)
    replies: dict[int, Reply] = {}
    problems, unfinished, emptied = [], [], []
    with Project(project.folder, voter=packet.who) as own:
        for line, row in _rows(path, sheets, packet):
            try:
                number = _number(project, packet, row)
                if number is None:
                    continue
                if row[ANSWER]:
                    reply = _reply(project, packet, number, row, at)
                    if replies.setdefault(number, reply) != reply:
                        raise XlalError(
                            f"question {number + 1} has another row, with another answer. Delete one."
                        )
                elif own.history.covers(packet.items[number].question):
                    emptied.append(line)
                elif _is_edited(project, packet, number, row):
                    unfinished.append(line)
            except XlalError as error:
                problems.append(f"{path}, row {line}: {error}")
    if problems:
        more = [f"There are {len(problems) - MOST_LISTED} more."] * (len(problems) > MOST_LISTED)
        raise XlalError("\n".join([*problems[:MOST_LISTED], *more, "Nothing was imported."]))
    notices = {
        f"Rows that were changed, but do not count until {ANSWER} says {OK}": unfinished,
        f"Rows with no {ANSWER} here, whose answers from before stand ({UNSURE} takes one back)": emptied,
    }
    told = tuple(f"{notice}: {_listed(lines)}." for notice, lines in notices.items() if lines)
    return Returned(path, packet, list(replies.values()), told, at)


def _listed(lines: Sequence[int]) -> str:
    return ", ".join(map(str, lines[:MOST_LISTED])) + f" and {len(lines) - MOST_LISTED} more" * (
        len(lines) > MOST_LISTED
    )


def _packet(project: Project, path: Path, sheets: Sheets) -> Packet:
    texts = (" ".join(cell.split()) for rows in sheets.values() for _, row in rows for cell in row if cell)
    if not (stamp := next(filter(None, map(STAMP.fullmatch, texts)), None)):
        raise XlalError(
            f"{path} is not a packet's workbook, or has lost the last line of its Guide sheet. "
            "If so, copy that sheet in from the packet as it was sent."
        )
    check_format(path, int(stamp[1]), FORMAT)
    return Packet.named(project, path, stamp[2].lower(), stamp[3].lower())


def _saved_at(path: Path) -> int:
    """By the workbook's own record, or else its archive's. The file's date is only when it was downloaded."""
    with zipfile.ZipFile(path) as packed:
        about = packed.read("docProps/core.xml") if "docProps/core.xml" in packed.namelist() else b""
        archived = max(part.date_time for part in packed.infolist())
    noted = re.search(rb"modified[^>]*>(\d{4})-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)", about)
    year, month, day, hour, minute, second = map(int, noted.groups()) if noted else archived
    try:
        return max(int(datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()), 0) * 1000
    except ValueError as error:
        raise XlalError(f"{path} does not say when it was saved. Open it and save it again.") from error


def _rows(path: Path, sheets: Sheets, packet: Packet) -> Iterator[tuple[int, Row]]:
    """By their headings, which may have been moved, or sorted in among the rows."""
    wanted = (NUMBER, MARKED, *map(heading, (*packet.types, UNTYPED)), ANSWER)
    tables = [(rows, header) for rows in sheets.values() if (header := _header(rows))]
    if not tables:
        raise XlalError(f"{path} has lost its headings. Put back the first row of its Questions sheet.")
    for rows, header in tables:
        for name in wanted:
            if header.count(key(name)) != 1:
                raise XlalError(
                    f'{path} must have one column headed "{name}". Put its headings back as they were.'
                )
        columns = {name: header.index(key(name)) for name in (*wanted, NOTE) if key(name) in header}
        for line, row in rows:
            if key(row[columns[NUMBER]]) != key(NUMBER):
                yield line, {name: row[column][:LONGEST_CELL] for name, column in columns.items()}


def _header(rows: Sequence[tuple[int, list[str]]]) -> list[str] | None:
    keyed = ([key(cell[:100]) for cell in row] for _, row in rows)
    return next((row for row in keyed if len({key(NUMBER), key(MARKED), key(ANSWER)} & set(row)) > 1), None)


def _number(project: Project, packet: Packet, row: Row) -> int | None:
    """Its place in the packet, or `None` for a row that is no question and has no answer."""
    typed = re.fullmatch(r"(\d{1,6})(?:[.,]0*)?", row[NUMBER])
    if typed and 0 < int(typed[1]) <= len(packet.items):
        item = packet.items[int(typed[1]) - 1]
        words = marked(project.store.entry(item.question.sentence).sentence, item)
        if key(row[MARKED]) == key(words[:LONGEST_CELL]):
            return int(typed[1]) - 1
    if row[ANSWER]:
        raise XlalError(
            f"its {NUMBER} and {MARKED} are not one question's. Put them back, and sort only whole rows."
        )
    return None


def _names(packet: Packet, row: Row) -> dict[str, str]:
    return {type: row[heading(type)] for type in (*packet.types, UNTYPED)}


def _is_edited(project: Project, packet: Packet, number: int, row: Row) -> bool:
    item = packet.items[number]
    sentence = project.store.entry(item.question.sentence).sentence
    try:
        return cells.names_in(sentence, item.question, _names(packet, row)) != cells.guessed(sentence, item)
    except XlalError:
        return True


def _reply(project: Project, packet: Packet, number: int, row: Row, at: int) -> Reply:
    if not (verdict := VERDICTS.get(key(row[ANSWER]).rstrip("."))):
        raise XlalError(
            f"{shown(row[ANSWER])} is not an answer. Correct the names, and write {OK}, {UNSURE} or {BAD}."
        )
    question, note = packet.items[number].question, row.get(NOTE, "")
    sentence = project.store.entry(question.sentence).sentence
    start, tags = question.start, []
    if verdict == OK:
        names = cells.names_in(sentence, question, _names(packet, row))
        start = min([start, *(name.start for name in names)])
        stop = max([question.stop, *(name.stop for name in names)])
        for word, tag in enumerate(tags_for(names, len(sentence))[start:stop], start):
            tags.append(tag if tag != OUTSIDE or question.start <= word < question.stop else None)
    id = digest(number, start, tags, verdict, note)
    return Reply(
        id=id, at=at, question=number, start=start, tags=tuple(tags), bad_text=verdict == BAD, note=note
    )
