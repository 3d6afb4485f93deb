"""Read name lists from text, CSV or xlsx."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from xlal.errors import XlalError
from xlal.formats.reading import shown
from xlal.lists import patterns
from xlal.lists.entries import Entry, NameList
from xlal.lists.matching import Names
from xlal.lists.sheets import sheets_of
from xlal.lists.tables import Table, Types
from xlal.progress import log

MOST_LISTS = 20
MOST_PATTERNS = 200
MOST_CHARACTERS = 200


def read(path: Path, spellings: Mapping[str, str], encoding: str = "utf-8") -> tuple[NameList, list[str]]:
    """The list, with its types as the task spells them, and notes of what was left out."""
    types = Types(spellings)
    tables = [Table(sheet, types) for sheet in sheets_of(path, encoding, types.telling) if sheet.rows]
    entries: dict[Entry, None] = {}
    notes = []
    for table in tables:
        if not table.is_labelled and any(other.is_labelled for other in tables):
            notes.append(f'{table.place}: left out, as it has no types. If it holds names, head them "name".')
        elif not table.is_clear:
            raise XlalError(
                f"{table.place}:{table.rows[0].number}: there are several columns, and none holds the types "
                f'({types}). Put a name on each row, under the heading "name", and any types under "type".'
            )
        else:
            entries.update(dict.fromkeys(_entries(table, notes)))
    if not entries:
        raise XlalError(
            " ".join([f"{path} has no names to use. Write one a line, as: Kampala, LOC.", *notes])
        )
    if sum(patterns.is_pattern(entry.text) for entry in entries) > MOST_PATTERNS:
        raise XlalError(f"{path} is over the limit of {MOST_PATTERNS} patterns. Join some, as Dr|Prof.")
    return NameList(path.name, tuple(entries)), notes


def read_all(paths: Iterable[str | Path], spellings: Mapping[str, str], encoding: str = "utf-8") -> Names:
    """Any notes are logged."""
    lists: list[NameList] = []
    for path in dict.fromkeys(map(Path, paths)):
        if path.name in (each.name for each in lists):
            raise XlalError(f"Two lists are called {path.name}. Rename one.")
        check_room(len(lists) + 1, path)
        found, notes = read(path, spellings, encoding)
        lists.append(found)
        for note in notes:
            log.warning("%s", note)
    return Names(tuple(lists))


def check_room(count: int, path: Path) -> None:
    if count > MOST_LISTS:
        raise XlalError(f"{path} is past the limit of {MOST_LISTS} lists. Put some together in one file.")


def _entries(table: Table, notes: list[str]) -> Iterator[Entry]:
    left_out, first = Counter[str](), dict[str, int]()

    def leave_out(row: int, reason: str) -> None:
        left_out[reason] += 1
        first.setdefault(reason, row)

    for row, text, typed in table.listed():
        if len(text) > MOST_CHARACTERS:
            leave_out(row, f"a name may have up to {MOST_CHARACTERS} characters")
        elif any(map(str.isalnum, text)):
            if patterns.is_pattern(text):
                try:
                    patterns.parse(text)
                except XlalError as error:
                    raise XlalError(f"{table.place}:{row}: {shown(text)}: {error}") from error
            if not typed:
                yield Entry(text)
            for each in typed:
                if type := table.types.named(each):
                    yield Entry(text, type)
                else:
                    leave_out(row, f"{shown(each)} is not one of the types ({table.types})")
    for reason, count in left_out.most_common(5):
        notes.append(f"{table.place}:{first[reason]}: {reason}. Entries left out for that: {count:,}.")
    if rest := left_out.most_common()[5:]:
        notes.append(f"{table.place}: entries left out for other such reasons: {sum(n for _, n in rest):,}.")
