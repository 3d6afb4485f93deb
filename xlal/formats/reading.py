"""One reading of one source: the user's options, and what there is to tell them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

from xlal.errors import XlalError
from xlal.progress import log
from xlal.text.segment import GENERAL, Conventions
from xlal.text.sentence import Sentence

MAX_SENTENCE_WORDS = 100_000
MAX_WORD_CHARACTERS = 100_000

Found = Iterator[tuple[Sentence, Sequence[str] | None]]
"""What every format's reader gives: each sentence, and any tags as they were typed."""


class NoSentencesError(XlalError):
    """An empty file: a mistake when it is named, and common in a folder of scraped text."""


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value).replace("\n", "\\n")
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'


@dataclass
class Reading:
    """A `streamed` source is never held whole. While `skimming`, running text is measured but not cut up.

    For messages, `inner` is the file in hand where a source has several, and `part` is what on the line is
    being read, as an export may be all one line.
    """

    source: str
    tag_names: Sequence[str] | None = None
    column: str | None = None
    conventions: Conventions = GENERAL
    format: str | None = None
    encoding: str = "utf-8"
    streamed: bool = False
    skimming: bool = False
    skimmed: int = 0  # Characters, but for spaces.
    inner: str | None = None
    part: str = ""
    remarks: dict[str, None] = field(default_factory=dict)
    repairs: dict[str, tuple[int, str]] = field(default_factory=dict)

    @property
    def file(self) -> str:
        return self.inner or self.source

    def remark(self, what: str) -> None:
        self.remarks[what] = None

    def repair(self, what: str, line: int, example: str = "", *, file: str | None = None) -> None:
        count, first = self.repairs.get(what, (0, ""))
        if not count:
            file = file or self.file
            place = f"line {line}" if file == self.source else f"{file}:{line}"
            first = ", ".join(filter(None, [place, self.part, example and shown(example)]))
        self.repairs[what] = (count + 1, first)

    def fail(self, line: int, message: str) -> NoReturn:
        raise XlalError(f"{self.file}:{line}: {self.part and f'{self.part}: '}{message}")

    def fail_as_empty(self) -> NoReturn:
        reasons = f" ({'; '.join(self.repairs)})" * bool(self.repairs)
        raise NoSentencesError(f"{self.source} holds no sentences{reasons}.")

    def notify(self) -> None:
        """Log one notice, if anything was repaired."""
        repairs = [
            f"{what}: {count:,} ({'first ' * (count > 1)}at {place})"
            for what, (count, place) in self.repairs.items()
        ]
        if self.remarks or repairs:
            log.warning("%s: %s.", self.source, "; ".join([*self.remarks, *repairs]))


def within_limits(found: Found) -> Found:
    """Less any sentences without words."""
    for sentence, tags in found:
        if sentence.words:
            check_length(sentence)
            yield sentence, tags


def check_length(sentence: Sentence) -> None:
    if len(sentence) > MAX_SENTENCE_WORDS:
        raise XlalError(
            f"{sentence.place()}: the sentence that starts here is over the limit of "
            f"{MAX_SENTENCE_WORDS:,} words. Mark where its sentences end."
        )
    if len(longest := max(sentence.words, key=len)) > MAX_WORD_CHARACTERS:
        raise XlalError(
            f"{sentence.place(sentence.words.index(longest))}: the word {shown(longest)} is over the limit "
            f"of {MAX_WORD_CHARACTERS:,} characters. Remove it."
        )
