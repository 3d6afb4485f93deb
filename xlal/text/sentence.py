"""Sentences, and corpora that keep tags apart from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from xlal.errors import XlalError
from xlal.storage import digest
from xlal.text.tags import Tags, types_in


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a sentence was read: its file, and the line (or row) of each word."""

    file: str
    lines: Sequence[int]


@dataclass(frozen=True, slots=True)
class Sentence:
    """Words as the user typed them. It carries no tags, so whoever holds one sees no gold.

    A sentence cut from running text also has its `text`, and each word's `offsets` into it, in code points.
    """

    words: tuple[str, ...]
    origin: Origin | None = field(default=None, compare=False)
    text: str | None = field(default=None, compare=False)
    offsets: tuple[tuple[int, int], ...] | None = field(default=None, compare=False)

    def __len__(self) -> int:
        return len(self.words)

    def place(self, word: int = 0) -> str:
        """`file:line` of a word, for messages; failing that, the words around it."""
        if self.origin is None:
            return '"{}"'.format(" ".join(self.words[max(word - 3, 0) : word + 4]))
        return f"{self.origin.file}:{self.origin.lines[word]}"


@dataclass(frozen=True)
class Corpus:
    """Sentences and, if labelled, their IOB2 tags (`None` where a word's tag is unknown)."""

    sentences: Sequence[Sentence]
    tags: Sequence[Tags] | None = None
    name: str = "corpus"

    def __post_init__(self) -> None:
        if self.tags is not None and list(map(len, self.tags)) != list(map(len, self.sentences)):
            raise XlalError(f"{self.name}: every word needs exactly one tag.")

    def __len__(self) -> int:
        return len(self.sentences)

    @property
    def types(self) -> tuple[str, ...]:
        """The entity types that occur, in alphabetical order."""
        return types_in(self.tags or ())

    def digest(self) -> str:
        """A name for these words and tags, for caches."""
        return digest([sentence.words for sentence in self.sentences], self.tags)

    def full_tags(self) -> list[tuple[str, ...]]:
        """The tags, for uses that need every word to have one."""
        if self.tags is None:
            raise XlalError(f"{self.name} has no tags. Give a labelled file.")
        for sentence, tags in zip(self.sentences, self.tags, strict=True):
            if None in tags:
                word = list(tags).index(None)
                raise XlalError(
                    f'{sentence.place(word)}: the tag of "{sentence.words[word]}" is unknown, '
                    "and here every word needs one. Tag it, or leave the sentence out."
                )
        return [tuple(filter(None, tags)) for tags in self.tags]
