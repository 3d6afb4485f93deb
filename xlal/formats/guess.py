"""Tell CoNLL columns from running text and the rest, where a file's name does not."""

import re
from collections import Counter

from xlal.formats import schemes
from xlal.formats.layout import INDEX
from xlal.text.segment import word_offsets

COLUMNS_COMMENT = "# global.columns ="

SAMPLE_CHARACTERS = 50_000
_MOST_COLUMNS = 12
_JSON = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"')
_DELIMITER = re.compile(r'"? ?[,;|] ?"?')


def split_cells(line: str) -> list[str]:
    """A CoNLL line's cells. Only tabs and plain spaces part them, as words may hold other spaces."""
    if not line or line.isspace():
        return []
    if "\t" in line:
        cells = [cell.strip(" ") for cell in line.rstrip("\t ").split("\t")]
        if len(cells) > 1:
            # Tabs are also repeated just to line the tags up.
            return cells if all(cells) else [cells[0], *filter(None, cells[1:])]
        line = cells[0]
    cells = line.split(" ")
    return cells if all(cells) else list(filter(None, cells))


def is_comment(line: str) -> bool:
    """Whether a line that starts with # is a comment, and not a word such as # or #Kenya."""
    first, *rest = split_cells(line)
    if "=" in rest[:3]:
        return True
    if not rest:
        return line.startswith("##") and not line.strip("#\t ") and len(line) > 3
    if len(rest) == 1 and (
        first != "#" or rest[0].isupper() or rest[0].isdigit() or rest[0] in schemes.UNKNOWN_MARKS
    ):
        return False
    return not any(map(_is_tag, rest))


def guess_format(text: str) -> str:
    if text.startswith(COLUMNS_COMMENT):
        return "conll"
    if _JSON.match(text):
        return "jsonl"
    lines = text[:SAMPLE_CHARACTERS].split("\n")
    lines = [line for line in lines if line.strip() and not (line.startswith("#") and is_comment(line))]
    rows = [split_cells(line) for line in lines]
    tagged = Counter(len(cells) for line, cells in zip(lines, rows, strict=True) if _is_tagged(line, cells))
    if 2 * max(tagged.values(), default=0) >= len(rows):
        return "conll"
    if 2 * sum(_is_delimited(line) for line in lines) >= len(lines):
        return "csv"
    narrow = sum(len(cells) <= 2 for cells in rows) >= 0.8 * len(rows)
    if narrow and (tagged[2] or all(len(cells) == 2 and cells[1].isdigit() for cells in rows)):
        return "conll"
    # Thai or Amharic can fill a line with no space, so ask the segmenter whether these are single words.
    single = sum(len(cells) == 1 and len(word_offsets(cells[0])) == 1 for cells in rows[:500])
    return "conll" if narrow and single >= 0.8 * len(rows[:500]) else "text"


def is_parted_by_spaces(text: str) -> bool:
    lines = [line.strip() for line in text[:SAMPLE_CHARACTERS].split("\n") if line.strip()]
    return 2 * sum(" " in line and "\t" not in line and not _is_delimited(line) for line in lines) > len(
        lines
    )


def _is_tag(cell: str) -> bool:
    return cell == schemes.UNKNOWN or schemes.is_plainly_tag(cell)


def _is_tagged(line: str, cells: list[str]) -> bool:
    if not 2 <= len(cells) <= _MOST_COLUMNS:
        return False
    if "\t" in line.strip():
        return any(map(_is_tag, cells[1:])) or (len(cells) == 2 and _is_tag(cells[0]))
    if len(cells) > 2 and INDEX.fullmatch(cells[0]) and cells[2] != "o" and _is_tag(cells[2]):
        return True
    return _is_tag(cells[-1]) and (len(cells) == 2 or not cells[-1].islower())


def _is_delimited(line: str) -> bool:
    cells = _DELIMITER.split(line.strip('" '), _MOST_COLUMNS)
    return any(map(_is_tag, cells[1:]))
