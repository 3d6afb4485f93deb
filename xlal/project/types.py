"""Entity types, as the user describes them in `types.toml`."""

import json
import re
import tomllib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from xlal.errors import XlalError
from xlal.formats.reading import shown
from xlal.text.tags import OUTSIDE, type_name

# The page and the terminal use the other letters, and 0, for their own commands.
FREE_KEYS = "123456789elopsycdhijm"
MOST_TYPES = len(FREE_KEYS)
MOST_EXAMPLES = 200

_NAME = re.compile(r"[^\W\d_][^\s\x00-\x1f\"'\\,;?]{0,39}")
_FIELDS = ("key", "definition", "examples", "formerly")
_USUAL = {
    "PER": ("A person's name, without titles.", ("Wangari Maathai", "Mandela")),
    "ORG": ("The name of a company, party, team, school or other body.", ("African Union", "UNESCO")),
    "LOC": ("The name of a place: a country, town, river or building.", ("Nairobi", "Lake Victoria")),
    "DATE": ("A date or a period of time.", ("2019", "12 January 2020", "Monday")),
}
_HEADER = """\
# This project's entity types. Edit them at any time, even during a session.
#
# To add a type, add a block like those below.
# To rename one, change the name in its [brackets]; its answers follow.
# To rename it and change its lines at once, or to merge types, add:  formerly = ["OLD_NAME"]
#
# key       The key that chooses it: 1 to 9, or one of {letters}.
# examples  Names in the project's language. xlal looks for them, and for words like them, in the text.
#           One may come in a sentence, with brackets round the name: "She is of the [Ffumbe] clan".
"""


@dataclass(frozen=True)
class EntityType:
    name: str
    key: str = ""
    definition: str = ""
    examples: tuple[str, ...] = ()
    formerly: tuple[str, ...] = field(default=(), compare=False)

    def record(self) -> dict[str, Any]:
        return {"name": self.name, "key": self.key, "definition": self.definition, "examples": self.examples}


def named(names: Sequence[str]) -> list[EntityType]:
    """New types, with a definition and examples for the usual ones."""
    names = list(dict.fromkeys(map(type_name, names)))
    return _checked([EntityType(name, "", *_USUAL.get(name, ())) for name in names], "--types")


def as_toml(types: Sequence[EntityType]) -> str:
    def quoted(value: object) -> str:
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")

    blocks = [
        f"[{each.name if re.fullmatch(r'[A-Za-z0-9_-]+', each.name) else quoted(each.name)}]\n"
        + "".join(f"{key} = {quoted(getattr(each, key))}\n" for key in _FIELDS[:3])
        for each in types
    ]
    return "\n".join([_HEADER.format(letters=" ".join(sorted(FREE_KEYS[9:]))), *blocks])


def read(path: Path) -> list[EntityType]:
    try:
        blocks = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise XlalError(f"{path} is not UTF-8. Save it as UTF-8 text.") from error
    except tomllib.TOMLDecodeError as error:
        raise XlalError(
            f'{path}: {error}. Put text in straight quotes, as in examples = ["Ffumbe", "Ngo"], and a name '
            'with letters beyond A to Z in quotes too: ["ÌDÍLÉ"].'
        ) from error
    return _checked([_parsed(name, block, path) for name, block in blocks.items()], str(path))


def renamings(
    before: Sequence[EntityType], after: Sequence[EntityType], used: Collection[str], path: Path
) -> dict[str, str]:
    """What the types that have left the file are now called. One that answers have `used` cannot just go."""
    old, new = ({each.name: each for each in types} for types in (before, after))
    found = {}
    for name in old.keys() - new.keys():
        said = [each for each in after if name.upper() in map(str.upper, (each.name, *each.formerly))]
        same = [each for each in after if each.name not in old and replace(each, name=name) == old[name]]
        if len(heirs := said or same) == 1:
            found[name] = heirs[0].name
        elif name in used:
            raise XlalError(
                f"{path}: the type {name} is gone, but answers use it. Put it back or, if it has a new name, "
                f'add this line to that one type:  formerly = ["{name}"]'
            )
    return found


def _parsed(name: str, block: object, path: Path) -> EntityType:
    if not isinstance(block, dict):
        raise XlalError(f"{path}: {shown(name)} is outside any type. Start each type with a line like [PER].")
    fields: dict[str, Any] = {}
    for key, value in block.items():
        listed = key.lower() in _FIELDS[2:]
        if key.lower() not in _FIELDS:
            raise XlalError(f"{path}: [{name}] has {shown(key)}. A type takes {', '.join(_FIELDS)}.")
        items = value if listed and isinstance(value, list) else [value]
        if not all(type(item) in (str, int) for item in items):
            example = '["Ffumbe", "Ngo"]' if listed else '"text"'
            raise XlalError(f"{path}: [{name}] {key} should be written like {example}.")
        texts = [str(item).strip() for item in items]
        fields[key.lower()] = tuple(filter(None, texts)) if listed else texts[0]
    return EntityType(type_name(name.strip()), **fields | {"key": fields.get("key", "").lower()})


def _checked(types: Sequence[EntityType], place: str) -> list[EntityType]:
    """The same types, each with a key."""
    if not 0 < len(types) <= MOST_TYPES:
        raise XlalError(f"{place}: give from 1 to {MOST_TYPES} types, such as PER, ORG and LOC.")
    names, keys = Counter(each.name.upper() for each in types), Counter(each.key for each in types)
    spare = [key for key in FREE_KEYS if key not in keys]
    for each in types:
        if not _NAME.fullmatch(each.name) or each.name.upper() == OUTSIDE or each.name[:2] in ("B-", "I-"):
            raise XlalError(
                f"{place}: {shown(each.name)} cannot name a type. Use one word that starts with a letter, "
                "such as CLAN or ETHNIC_GROUP, and not O."
            )
        if names[each.name.upper()] > 1:
            raise XlalError(f"{place}: {each.name} is there twice, in capitals or not. Keep one.")
        if each.key and (keys[each.key] > 1 or each.key not in tuple(FREE_KEYS)):
            raise XlalError(
                f"{place}: the key {shown(each.key)} of {each.name} is not free. Pick from {' '.join(spare)}."
            )
        if len(each.examples) > MOST_EXAMPLES:
            raise XlalError(f"{place}: {each.name} has over {MOST_EXAMPLES} examples. Keep the most typical.")
    return [replace(each, key=each.key or spare.pop(0)) for each in types]
