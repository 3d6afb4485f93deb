"""Which of a sheet's cells are names, and which are their types."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from xlal.formats.columns import cell
from xlal.formats.layout import label_of
from xlal.lists.forms import bare
from xlal.lists.sheets import Row, Sheet
from xlal.text.spelling import folded

# In order of preference, as `label_of` spells them.
NAME_HEADINGS = (
    *("name", "names", "entityname", "fullname", "placename", "entity", "entities", "entry", "term"),
    *("pattern", "patterns", "nameorpattern", "phrase", "text", "word", "nom", "nombre", "nome", "jina"),
)
TYPE_HEADINGS = (
    *("type", "types", "entitytype", "nametype", "netype", "nertag", "ner", "tag", "label", "category"),
    *("class", "kind", "catégorie", "tipo", "aina"),
)
ROWS_ABOVE_HEADER = 20
TITLE_ROWS = 2  # Above a type's heading. More are names with no type.
TOTALS = ("total", "grandtotal")
UNTYPED = frozenset({"", "na", "none", "null", "unknown"})

_BETWEEN_TYPES = re.compile(r"[/|,;+&]| (?:or|and) ", re.IGNORECASE)


class Listed(NamedTuple):
    """A name, and its types as they were typed."""

    row: int
    text: str
    types: Sequence[str]


class Types:
    """The ways in which a task's types may be written."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        self.spellings = spellings
        self.are_in = cache(self._are_in)

    def __str__(self) -> str:
        return ", ".join(sorted(set(self.spellings.values())))

    def named(self, typed: str) -> str | None:
        return self.spellings.get(folded(bare(typed)).removeprefix("b-").replace(" ", "_"))

    def split(self, cell: str) -> list[str]:
        cell = cell.strip("[]:. ")
        if label_of(cell) in UNTYPED and not self.named(cell):
            return []
        parts = [cell] if self.named(cell) else [part.strip() for part in _BETWEEN_TYPES.split(cell)]
        words = ([part] if not all(map(self.named, part.split())) else part.split() for part in parts)
        return [word for each in words for word in each]

    def telling(self, cell: str) -> bool:
        return self.are_in(cell) or _heading(cell) in (*NAME_HEADINGS, *TYPE_HEADINGS)

    def _are_in(self, cell: str) -> bool:
        return bool(parts := self.split(cell)) and all(map(self.named, parts))


class Table:
    """A sheet has a column of names and perhaps some of types, or else names under their types' headings."""

    def __init__(self, sheet: Sheet, types: Types) -> None:
        self.place, self.types = sheet.place, types
        self.header, self.rows = self._split_header(sheet.rows)
        labels = list(map(_heading, self.header))
        sample = [cells for _, cells in self.rows[:200] if not self._is_heading(cells)]
        columns = [list(filter(None, column)) for column in zip_longest(*sample, fillvalue="")]
        named = next((labels.index(label) for label in NAME_HEADINGS if label in labels), None)
        headed = [at for at, label in enumerate(labels) if label in TYPE_HEADINGS]
        side_by_side = any(sum(map(bool, cells)) > 1 for cells in sample)
        typed = [at for at, cells in enumerate(columns) if side_by_side and self._are_types(cells)]
        self.type_columns = [at for at in typed if at != named] or headed[:1]
        rest = [at for at, cells in enumerate(columns) if cells and at not in self.type_columns]
        worded = [at for at in rest if 2 * sum(map(_is_worded, columns[at])) > len(columns[at])]
        lettered = [at for at in rest if any(map(str.isalpha, "".join(columns[at])))]
        self.name_column = [*worded, *lettered, None][0] if named is None else named
        self.titled = next((types.split(title) for title in sheet.titles if types.are_in(title)), [])
        self.is_labelled = bool(self.header or self.type_columns or self.titled or self._headings())
        self.is_clear = bool(self.header or self.type_columns or self._headings()) or len(worded) < 2

    def listed(self) -> Iterator[Listed]:
        if self.type_columns:
            for number, cells in self.rows:
                types = [each for at in self.type_columns for each in self.types.split(cell(cells, at))]
                if types or label_of(cell(cells, self.name_column)) not in TOTALS:
                    yield Listed(number, cell(cells, self.name_column), types)
            return
        headings = self._headings()
        has_title = not self.titled and any(row.number in headings for row in self.rows[: TITLE_ROWS + 1])
        columns = {} if has_title or self.name_column is None else {self.name_column: self.titled}
        for number, cells in self.rows:
            if number in headings:
                columns = headings[number]
            else:
                yield from (Listed(number, cell(cells, at), types) for at, types in columns.items())

    def _split_header(self, rows: list[Row]) -> tuple[list[str], list[Row]]:
        """Rows above a header are a title. Where lists were pasted together, the header comes again."""
        for at, (_, cells) in enumerate(rows[:ROWS_ABOVE_HEADER]):
            labels, has_type = set(map(_heading, cells)), any(map(self.types.are_in, cells))
            if (labels & {*NAME_HEADINGS} and not has_type) or (
                labels & {*TYPE_HEADINGS} and len(labels) > 1
            ):
                return cells, [row for row in rows[at + 1 :] if row.cells != cells]
            if has_type:
                break
        return [], rows

    def _are_types(self, cells: list[str]) -> bool:
        return any(0 < len(each) <= 2 * sum(map(self.types.are_in, each)) for each in (cells, set(cells)))

    def _is_heading(self, cells: list[str]) -> bool:
        return all(map(self.types.are_in, filter(None, cells)))

    def _headings(self) -> dict[int, dict[int, list[str]]]:
        """By row, the columns that it gives a type. `Per` in the midst of a list is a name."""
        found, above = {}, -1
        for place, (number, cells) in enumerate(self.rows):
            typed = {at: self.types.split(each) for at, each in enumerate(cells) if self.types.are_in(each)}
            stands_out = number > above + 1 or any(not each.istitle() or not each.isalpha() for each in cells)
            if typed and (not place or len(typed) > 1 or (stands_out and self._is_heading(cells))):
                found[number] = typed
            above = number
        return found


def _heading(cell: str) -> str:
    return label_of(cell.partition("(")[0]).rstrip("0123456789")


def _is_worded(cell: str) -> bool:
    """As opposed to a count, a date or an identifier."""
    return any(map(str.isalpha, cell)) and (" " in cell or not any(map(str.isdigit, cell)))
