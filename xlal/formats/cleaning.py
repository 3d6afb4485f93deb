"""From tags as they were typed to IOB2. What one means depends on all the others in its source."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NoReturn

from xlal.errors import XlalError
from xlal.formats import schemes
from xlal.formats.reading import Found, Reading, shown, within_limits
from xlal.formats.schemes import NUMBER, UNKNOWN, UNKNOWN_MARKS, Typed
from xlal.text.sentence import Corpus, Sentence
from xlal.text.tags import OUTSIDE, Tags

MAX_TAGS = 10_000

_STRAYS = "I- tags that open an entity, read as B-"


def corpus_from(found: Found, reading: Reading) -> Corpus:
    """All that a reader finds, with IOB2 tags. Logs one notice if anything was repaired."""
    held, usage = list(within_limits(found)), Usage(reading)
    if not held:
        reading.fail_as_empty()
    for sentence, typed in held:
        usage.count(sentence, typed)
    tags = [tags for _, tags in usage.cleaned(iter(held), reading)] if usage.counts else None
    reading.notify()
    return Corpus([sentence for sentence, _ in held], tags, reading.source)


class Usage:
    """How often a source has each tag. Once all are counted, its sentences can be cleaned one at a time."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self.counts: Counter[str] = Counter()
        self._first_uses: dict[str, str] = {}

    def count(self, sentence: Sentence, typed: Sequence[str] | None) -> None:
        self.counts.update(typed or ())
        if typed and len(self.counts) > len(self._first_uses):
            for word, tag in enumerate(typed):
                if tag not in self._first_uses:
                    use = f"{sentence.place(word)}: {shown(tag)}, given for {shown(sentence.words[word])},"
                    self._first_uses[tag] = use
            if len(self.counts) > MAX_TAGS:
                self.meanings()
                self._refuse(tag, f"is past the limit of {MAX_TAGS:,} different tags. Check --column.")

    def cleaned(self, found: Found, reading: Reading) -> Iterator[tuple[Sentence, Tags]]:
        meanings, mended = self.meanings()
        # In IO and IOB1 it is no fault for I- to open an entity, and there B- only ever follows its own type.
        marks_starts = False
        for sentence, typed in found:
            assert sentence.origin is not None
            file, lines = sentence.origin.file, sentence.origin.lines
            if typed is None:
                reading.repair("sentences with no tags, read as unknown", lines[0], file=file)
            elif not all(map(meanings.__contains__, typed)):
                raise XlalError(f"{file} changed while it was being read. Try again.")
            tags: list[str | None] = []
            running: str | None = ""  # The type that an I- tag may continue; None if any.
            for tag, line in zip(typed or [UNKNOWN] * len(sentence), lines, strict=True):
                meaning = meanings[tag]
                if tag in mended:
                    reading.repair(mended[tag], line, file=file)
                if not isinstance(meaning, Typed):
                    tags.append(meaning)
                    running = meaning and ""
                    continue
                follows = running == meaning.type or (running is None and meaning.prefix != "")
                if meaning.opens:
                    marks_starts |= running != meaning.type
                elif not follows and meaning.prefix:
                    reading.repair(_STRAYS, line, file=file)
                tags.append(f"{'I' if follows and not meaning.opens else 'B'}-{meaning.type}")
                running = "" if meaning.closes else meaning.type
            yield sentence, tuple(tags)
        if not marks_starts:
            reading.repairs.pop(_STRAYS, None)

    def meanings(self) -> tuple[dict[str, Typed | str | None], dict[str, str]]:
        """What each distinct tag means (an entity's tag, O or None), and the repair that it needs, if any."""
        names = {tag: self._name(tag) for tag in self.counts}
        entities = {tag: typed for tag, name in names.items() if (typed := schemes.parse(name))}
        spelt = schemes.spellings({typed: self.counts[tag] for tag, typed in entities.items()})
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
                hint = " If this is a header, name its columns word and tag." * (tag == next(iter(names)))
                self._refuse(
                    tag, f"is not a tag. Write O, B- or I- and a type (B-PER), or _ for unknown.{hint}"
                )
        return meanings, mended

    def _name(self, tag: str) -> str:
        names = self._reading.tag_names
        if names is None or not NUMBER.fullmatch(tag):
            return tag
        if int(tag) >= len(names):
            self._refuse(tag, f"has no name: {len(names)} were given, and the first is number 0.")
        return names[int(tag)].strip()

    def _refuse(self, tag: str, problem: str) -> NoReturn:
        raise XlalError(f"{self._first_uses[tag]} {problem}")
