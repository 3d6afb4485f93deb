"""Sentences, and corpora that keep tags apart from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from xlal.errors import XlalError
from xlal.storage import digest
from xlal.text.spelling import composed
from xlal.text.tags import OUTSIDE, Tags, types_in


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a sentence was read: its file, and the line (or row) of each word.

    `document` is the line where its record or `-DOCSTART-` part begins, or 0 in a file that has none.
    `offset` is where its text starts, in code points: in that record's text, or else in the file.
    """

    file: str
    lines: Sequence[int]
    offset: int | None = None
    document: int = 0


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

    @property
    def gaps(self) -> list[str]:
        """What follows each word: a space, or what the text has there, which may be nothing."""
        if self.text is None or self.offsets is None:
            return [*[" "] * (len(self) - 1), ""]
        return [*(self.text[stop:start] for (_, stop), (start, _) in pairwise(self.offsets)), ""]

    def phrase(self, start: int, stop: int) -> str:
        """Words `start` up to `stop`, as they were written."""
        gaps = [*self.gaps[start : stop - 1], ""]
        return "".join(word + gap for word, gap in zip(self.words[start:stop], gaps, strict=True))

    def place(self, word: int = 0) -> str:
        """`file:line` of a word, for messages; failing that, the words around it."""
        if self.origin is None:
            return '"{}"'.format(" ".join(self.words[max(word - 3, 0) : word + 4]))
        return f"{self.origin.file}:{self.origin.lines[word]}"


@dataclass(frozen=True)
class Corpus:
    """Sentences and, if labelled, their IOB2 tags (`None` where a word's tag is unknown).

    For writing, `layers` are more columns of tags, by name, and `details` more JSON fields for each sentence.
    """

    sentences: Sequence[Sentence]
    tags: Sequence[Tags] | None = None
    name: str = "corpus"
    layers: Mapping[str, Sequence[Tags]] = field(default_factory=dict, kw_only=True)
    details: Sequence[Mapping[str, object]] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if self.tags is not None and list(map(len, self.tags)) != list(map(len, self.sentences)):
            raise XlalError(f"{self.name}: every word needs exactly one tag.")

    @classmethod
    def joined(cls, parts: Iterable["Corpus"]) -> "Corpus":
        """One or more parts that have the same columns, end to end."""
        first, *_ = parts = list(parts)
        columns = {name: [tags for part in parts for tags in part.columns[name]] for name in first.columns}
        return cls(
            [sentence for part in parts for sentence in part.sentences],
            columns.pop("tags", None),
            first.name,
            layers=columns,
            details=first.details and [each for part in parts for each in part.details or ()],
        )

    def __len__(self) -> int:
        return len(self.sentences)

    @property
    def types(self) -> tuple[str, ...]:
        """The entity types that occur, in alphabetical order."""
        return types_in(self.tags or ())

    @property
    def columns(self) -> dict[str, Sequence[Tags]]:
        """Every column of tags, by name."""
        return {} if self.tags is None else {"tags": self.tags, **self.layers}

    def without(self, others: Iterable[Sentence]) -> "Corpus":
        """Less the sentences that are among `others`, in any Unicode spelling."""
        seen = {tuple(map(composed, sentence.words)) for sentence in others}
        kept = [n for n, each in enumerate(self.sentences) if tuple(map(composed, each.words)) not in seen]
        return Corpus(
            [self.sentences[n] for n in kept], self.tags and [self.tags[n] for n in kept], self.name
        )

    def with_types(self, types: Sequence[str], *, only: bool = False) -> "Corpus":
        """Types that differ from these just in letter case are respelt, and with `only`, the rest are O."""
        spelt = {name.upper(): name for name in types}
        changes: dict[str | None, str] = {
            f"{prefix}-{name}": f"{prefix}-{spelt[name.upper()]}" if name.upper() in spelt else OUTSIDE
            for name in self.types
            for prefix in "BI"
            if only or name.upper() in spelt
        }
        tags = self.tags and [tuple(changes.get(tag, tag) for tag in row) for row in self.tags]
        return Corpus(self.sentences, tags, self.name)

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
