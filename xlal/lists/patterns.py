"""Patterns of words, such as `Dr|Prof [<Capital>+]`. Repeats are bounded, and nothing backtracks."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xlal.errors import XlalError
from xlal.lists.forms import bare, key_of, shown_prefix
from xlal.text.layout import Flags, Ints, Layout

MOST_ITEMS = 12
MOST_REPEATS = 4
REPEATS = {"?": (0, 1), "+": (1, MOST_REPEATS)}
CLASSES: dict[str, Callable[[str], object]] = {
    "<capital>": lambda word: word[:1].isupper() or shown_prefix(bare(word)),
    "<caps>": lambda word: len(word) > 1 and word.isupper(),
    "<lower>": str.islower,
    "<word>": lambda word: any(map(str.isalpha, word)),
    "<number>": lambda word: word[:1].isnumeric() and re.sub(r"[.,:/-]", "", word).isnumeric(),
    "<year>": lambda word: len(word) == 4 and word.isdecimal() and 1000 <= int(word) < 2200,
}
_SIGNS = re.compile(r"\[.*\]|<\w+>|\w\*|\*\w")
_PARTS = re.compile(r"([^\[\]]*)\[([^\[\]]*)\]([^\[\]]*)")


@dataclass(frozen=True)
class Item:
    """From `least` to `most` words in a row, each like one of the `choices`."""

    choices: tuple[str, ...]
    least: int = 1
    most: int = 1


@dataclass(frozen=True)
class Pattern:
    before: tuple[Item, ...]
    name: tuple[Item, ...]
    after: tuple[Item, ...]


def is_pattern(text: str) -> bool:
    return bool(_SIGNS.search(text))


def parse(text: str) -> Pattern:
    if not (parts := _PARTS.fullmatch(text) or _PARTS.fullmatch(f"[{text}]")):
        raise XlalError("a pattern has one pair of square brackets, round the name, as in Dr [<Capital>+].")
    before, name, after = (tuple(map(_item, re.sub(r" ?\| ?", "|", part).split())) for part in parts.groups())
    if not any(item.least for item in name):
        raise XlalError("the pattern's name could be empty. Put a word with no ? inside its brackets.")
    if len(before + name + after) > MOST_ITEMS:
        raise XlalError(f"the pattern is over the limit of {MOST_ITEMS} words. Shorten it.")
    return Pattern(before, name, after)


def _item(text: str) -> Item:
    repeats = REPEATS.get(text[-1]) if len(text) > 1 else None
    choices = (text[:-1] if repeats else text).lower().split("|")
    for choice in choices:
        if choice not in CLASSES and re.search("[<>]", choice):
            raise XlalError(f'"{text}" is not a kind of word. Choose from {", ".join(CLASSES)}.')
        if choice.count("*") > 1 or not choice.strip("*") or re.search(r"[\\()]|.[?+]", choice):
            raise XlalError(
                f'"{text}" is not a word of a pattern. Write one like Dr, Dr|Prof, Ki* or <word>, '
                "and then at most one ? or +."
            )
    return Item(tuple(choices), *repeats or (1, 1))


def _plain(word: str) -> str:
    """Whether an abbreviation keeps its full stop is up to the tokeniser."""
    return key_of(word.removesuffix(".") or word).replace(" ", "")


class Finder:
    """Finds patterns in one text, every start at once."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._plain = np.array(list(map(_plain, layout.word_types)), np.dtypes.StringDType())
        self._fits: dict[str, Flags] = {}

    def spans(self, pattern: Pattern) -> Iterator[tuple[int, int]]:
        """Every stretch that the pattern's name can cover."""
        starts = self._beside(pattern.before[::-1], np.arange(self.layout.size), -1)
        for length, firsts in self._runs(pattern.name, starts, 1, 0).items():
            for last in self._beside(pattern.after, firsts + length - 1, 1).tolist():
                yield last + 1 - length, last + 1

    def _beside(self, items: Sequence[Item], words: Ints, way: int) -> Ints:
        """Those of the `words` that have these items next to them."""
        return np.unique(np.concatenate([*self._runs(items, words, way, 1).values()])) if items else words

    def _runs(self, items: Sequence[Item], words: Ints, way: int, gap: int) -> dict[int, Ints]:
        """By length, the `words` from which the items can be read, going this `way` after a `gap`."""
        reached = {0: words}
        for item in items:
            fits = np.any([self._types_like(choice) for choice in item.choices], axis=0)
            further = dict(reached) if not item.least else {}
            for length, left in reached.items():
                for end in range(length + 1, length + item.most + 1):
                    word, exists = self.layout.neighbours(left, way * (gap + end - 1))
                    left = left[exists & fits[self.layout.type_of[word]]]
                    further[end] = np.union1d(further[end], left) if end in further else left
            reached = further
        return reached

    def _types_like(self, choice: str) -> Flags:
        if choice not in self._fits:
            head, star, tail = map(_plain, choice.partition("*"))
            if choice in CLASSES:
                fits = np.array([bool(CLASSES[choice](word)) for word in self.layout.word_types], bool)
            elif star:
                fits = np.strings.startswith(self._plain, head) & np.strings.endswith(self._plain, tail)
                fits &= np.strings.str_len(self._plain) >= len(head + tail)
            else:
                fits = self._plain == head
            self._fits[choice] = fits
        return self._fits[choice]
