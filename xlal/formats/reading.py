"""One reading of one source: every format hands its sentences here, and gets back a clean corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NoReturn

from xlal.errors import XlalError
from xlal.formats import schemes
from xlal.formats.schemes import NUMBER, UNKNOWN, UNKNOWN_MARKS, Typed
from xlal.progress import log
from xlal.text.segment import GENERAL, Conventions
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import OUTSIDE, Tags


class NoSentencesError(XlalError):
    """An empty file: a mistake when it is named, and common in a folder of scraped text."""


def shown(value: object) -> str:
    """A user's value, short enough for a message."""
    text = str(value).replace("\n", "\\n")
    return f'"{text[:40]}…"' if len(text) > 40 else f'"{text}"'


@dataclass
class Reading:
    """The user's options, and the sentences, tags as typed and repairs met so far.

    For messages, `inner` is the file in hand where a source has several, and `part` is what on the line is
    being read, as an export may be all one line.
    """

    file: str
    tag_names: Sequence[str] | None = None
    column: str | None = None
    conventions: Conventions = GENERAL
    remarks: list[str] = field(default_factory=list)
    inner: str | None = None
    part: str = ""
    _sentences: list[Sentence] = field(default_factory=list)
    _typed: list[Sequence[str] | None] = field(default_factory=list)
    _repairs: dict[str, tuple[int, str]] = field(default_factory=dict)

    def add(self, sentence: Sentence, tags: Sequence[str] | None = None) -> None:
        if sentence.words:
            self._sentences.append(sentence)
            self._typed.append(tags)

    def repair(self, what: str, line: int, example: str = "") -> None:
        count, first = self._repairs.get(what, (0, ""))
        if not count:
            place = f"line {line}" if self.inner in (None, self.file) else f"{self.inner}:{line}"
            first = ", ".join(filter(None, [place, self.part, example and shown(example)]))
        self._repairs[what] = (count + 1, first)

    def fail(self, line: int, message: str) -> NoReturn:
        raise XlalError(f"{self.inner or self.file}:{line}: {self.part and f'{self.part}: '}{message}")

    def finish(self) -> Corpus:
        """The corpus, with IOB2 tags. Logs one notice if anything was repaired."""
        self.part = ""
        if not self._sentences:
            reasons = f" ({'; '.join(self._repairs)})" * bool(self._repairs)
            raise NoSentencesError(f"{self.file} holds no sentences{reasons}.")
        tags = self._clean_tags() if any(self._typed) else None
        repairs = [
            f"{what}: {count:,} ({'first ' * (count > 1)}at {place})"
            for what, (count, place) in self._repairs.items()
        ]
        if self.remarks or repairs:
            log.warning("%s: %s.", self.file, "; ".join(self.remarks + repairs))
        return Corpus(self._sentences, tags, self.file)

    def _clean_tags(self) -> list[Tags]:
        meanings, mended = self._meanings()
        cleaned: list[Tags] = []
        # In IO and IOB1 it is no fault for I- to open an entity, and there B- only ever follows its own type.
        strays: list[int] = []
        marks_starts = False
        for sentence, typed in zip(self._sentences, self._typed, strict=True):
            assert sentence.origin is not None
            self.inner = sentence.origin.file
            if typed is None:
                self.repair("sentences with no tags, read as unknown", sentence.origin.lines[0])
            tags: list[str | None] = []
            running: str | None = ""  # The type that an I- tag may continue; None if any.
            for tag, line in zip(typed or [UNKNOWN] * len(sentence), sentence.origin.lines, strict=True):
                meaning = meanings[tag]
                if tag in mended:
                    self.repair(mended[tag], line)
                if not isinstance(meaning, Typed):
                    tags.append(meaning)
                    running = meaning and ""
                    continue
                follows = running == meaning.type or (running is None and meaning.prefix != "")
                if meaning.opens:
                    marks_starts |= running != meaning.type
                elif not follows and meaning.prefix:
                    strays.append(line)
                tags.append(f"{'I' if follows and not meaning.opens else 'B'}-{meaning.type}")
                running = "" if meaning.closes else meaning.type
            cleaned.append(tuple(tags))
        for line in strays if marks_starts else ():
            self.repair("I- tags that open an entity, read as B-", line)
        return cleaned

    def _meanings(self) -> tuple[dict[str, Typed | str | None], dict[str, str]]:
        """What each distinct tag means (an entity's tag, O or None), and the repair that it needs, if any."""
        counts = Counter(chain.from_iterable(filter(None, self._typed)))
        names = {tag: self._name(tag) for tag in counts}
        entities = {tag: typed for tag, name in names.items() if (typed := schemes.parse(name))}
        spelt = schemes.spellings({typed: counts[tag] for tag, typed in entities.items()})
        prefixed = any(typed.prefix for typed in entities.values())
        types = schemes.credible_types(entities.values(), outside=OUTSIDE in map(str.upper, names.values()))
        named = bool(entities) or OUTSIDE in names.values()
        meanings: dict[str, Typed | str | None] = {UNKNOWN: None}
        mended = {}
        for tag, name in names.items():
            typed = entities.get(tag)
            if name in UNKNOWN_MARKS:
                meanings[tag] = None
            elif name.upper() == OUTSIDE or (name == "0" and named):
                meanings[tag] = OUTSIDE
                if name != OUTSIDE:
                    mended[tag] = "tags typed as o or zero, read as O"
            elif typed and typed.type.upper() in types:
                meanings[tag] = Typed(typed.prefix.upper(), spelt[typed.type.upper()])
                if prefixed and not typed.prefix:
                    mended[tag] = "tags with no B- or I-, given one"
                elif meanings[tag] != typed:
                    mended[tag] = "tags in another letter case, respelt"
            elif NUMBER.fullmatch(name) and not named:
                self._refuse(
                    tag,
                    "is a number, so the tag names are needed. "
                    "Give them in order, as in --tag-names O,B-PER,I-PER,B-ORG,I-ORG,B-LOC,I-LOC.",
                )
            else:
                self._refuse(
                    tag, "is not a tag. Write O, B- or I- and a type (B-PER), or _ for unknown.", header=True
                )
        return meanings, mended

    def _name(self, tag: str) -> str:
        if self.tag_names is None or not NUMBER.fullmatch(tag):
            return tag
        if int(tag) >= len(self.tag_names):
            self._refuse(tag, f"has no name: {len(self.tag_names)} were given, and the first is number 0.")
        return self.tag_names[int(tag)].strip()

    def _refuse(self, tag: str, problem: str, *, header: bool = False) -> NoReturn:
        number, word = next(
            (number, typed.index(tag)) for number, typed in enumerate(self._typed) if typed and tag in typed
        )
        sentence = self._sentences[number]
        hint = " If this is a header, name its columns word and tag." * (header and number == word == 0)
        raise XlalError(
            f"{sentence.place(word)}: {shown(tag)}, given for {shown(sentence.words[word])}, {problem}{hint}"
        )
