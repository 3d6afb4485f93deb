"""From the user's files to sentences with roles: to ask about, to hold out, or to leave alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from xlal import formats
from xlal.errors import XlalError
from xlal.formats import brat
from xlal.formats.files import inside, name_of
from xlal.formats.reading import NoSentencesError
from xlal.model.labels import matching_type
from xlal.progress import log
from xlal.project import holdout
from xlal.project.store import Entry, Role
from xlal.text.junk import junk_kind
from xlal.text.overlap import letters
from xlal.text.sentence import Corpus, Origin, Sentence
from xlal.text.spelling import printable
from xlal.text.tags import OUTSIDE, Tags, TagSet

MOST_BYTES = 100_000_000
EXAMPLES = 3
MOST_FAULTS = 20

Input = str | Path | Corpus


@dataclass(frozen=True)
class Labelled:
    """A sentence's tags from one of the user's files, and the types that that file marks."""

    sentence: int
    tags: Tags
    file: str
    checked: tuple[str, ...]


@dataclass
class Intake:
    entries: list[Entry] = field(default_factory=list)
    labelled: list[Labelled] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    junk: dict[str, list[Sentence]] = field(default_factory=dict)
    held_out_by: str = ""

    def sentences(self, role: Role) -> list[Sentence]:
        return [entry.sentence for entry in self.entries if entry.role == role]

    def counts(self) -> dict[str, Any]:
        origins = [entry.sentence.origin for entry in self.entries if entry.sentence.origin]
        pool, held_out = self.sentences(Role.POOL), self.sentences(Role.HELD_OUT)
        return {
            "files": len({origin.file for origin in origins}),
            "documents": len({(origin.file, origin.document) for origin in origins}),
            "sentences": len(pool),
            "words": sum(map(len, pool)),
            "held_out_sentences": len(held_out),
            "held_out_words": sum(map(len, held_out)),
            "held_out_by": self.held_out_by,
            "duplicates": len(self.sentences(Role.DUPLICATE)),
            "junk": {kind: len(found) for kind, found in self.junk.items()},
        }


def take_in(
    text: Sequence[Input], labels: Sequence[Input], tagset: TagSet, held_out: float, reading: dict[str, Any]
) -> Intake:
    intake = Intake()
    texts = list(_expanded(text, intake.skipped, labelled=False))
    labelled = list(_expanded(labels, intake.skipped, labelled=True))
    size = sum(_size(item) for item, _ in texts + labelled if isinstance(item, Path))
    if size > MOST_BYTES:
        raise XlalError(f"The text is over the limit of {MOST_BYTES // 10**6} MB in all. Give a part of it.")
    sentences: list[Sentence] = []
    tagged = []
    for corpus in _read(texts, intake.skipped, reading):
        sentences += corpus.sentences
        tagged += [corpus.name] if corpus.types and corpus.name not in map(str, labels) else []
    if tagged:
        log.warning("The tags in %s are not used. To use them, give it as --labels.", _some(tagged))
    shared = {key: value for key, value in reading.items() if key != "format"}
    places = {sentence.words: place for place, sentence in reversed(list(enumerate(sentences)))}
    for corpus in _read(labelled, intake.skipped, shared):
        rows, checked = _in_types(corpus, tagset)
        for sentence, tags in zip(corpus.sentences, rows, strict=True):
            if places.setdefault(sentence.words, len(sentences)) == len(sentences):
                sentences.append(sentence)
            if any(tags):
                intake.labelled.append(Labelled(places[sentence.words], tags, corpus.name, checked))
    _give_roles(intake, sentences, held_out)
    return intake


def _give_roles(intake: Intake, sentences: Sequence[Sentence], share: float) -> None:
    labelled = {each.sentence for each in intake.labelled}
    keys = [letters(sentence.words) for sentence in sentences]
    seen = {keys[place] for place in labelled}
    roles = [Role.POOL] * len(sentences)
    for place, (sentence, key) in enumerate(zip(sentences, keys, strict=True)):
        if place in labelled:
            continue
        if kind := junk_kind(sentence.text or " ".join(sentence.words)):
            roles[place] = Role.JUNK
            intake.junk.setdefault(kind, []).append(sentence)
        elif key in seen:
            roles[place] = Role.DUPLICATE
        seen.add(key)
    usable = np.array([role == Role.POOL for role in roles])
    if not usable.any():
        kinds = ", ".join(intake.junk) or "no files of text"
        raise XlalError(f"There are no sentences to ask about ({kinds}). Check --text and --encoding.")
    chosen, intake.held_out_by = holdout.choose(sentences, usable, labelled, share, np.random.default_rng(0))
    intake.entries = [
        Entry(place, Role.HELD_OUT if chosen[place] else role, sentence)
        for place, (role, sentence) in enumerate(zip(roles, sentences, strict=True))
    ]


def _size(path: Path) -> int:
    texts = [brat.text_of(document) for document in brat.documents(path)]
    return sum(file.stat().st_size for file in texts or [path] if file.is_file())


def _expanded(given: Sequence[Input], skipped: list[str], *, labelled: bool) -> Iterator[tuple[Input, bool]]:
    """Each input once, and whether the user named it rather than its folder."""
    seen: set[Path] = set()
    for item in given:
        if isinstance(item, Corpus) or not Path(item).exists():
            yield item, True
            continue
        path = Path(item)
        walk = path.is_dir() and not any(
            (path / name).exists() for name in ("state.json", "dataset_dict.json")
        )
        if walk and (documents := brat.documents(path)):
            # As labels, a brat folder is one corpus: a type that one document lacks was still looked for.
            if labelled and path.resolve() not in seen:
                yield path, False
            seen.update(file.resolve() for file in [path, *brat.files_of(documents, texts=labelled)])
        for found in inside(path) if walk else [path]:
            if found.resolve() in seen:
                continue
            seen.add(found.resolve())
            if walk and not formats.may_hold_text(found):
                skipped.append(str(found))
            else:
                yield found, not walk


def _read(
    items: Sequence[tuple[Input, bool]], skipped: list[str], reading: dict[str, Any]
) -> Iterator[Corpus]:
    faults = []
    for item, named in items:
        try:
            corpus = item if isinstance(item, Corpus) else formats.read(item, **reading)
        except NoSentencesError:
            if named and len(items) == 1:
                raise
            skipped.append(str(item))
            continue
        except XlalError as fault:
            faults.append(fault)
            continue
        # A file's name may hold bytes that are not text.
        name = name_of(corpus.name)
        sentences = [
            each if each.origin and name == corpus.name else replace(each, origin=_placed(each, name, line))
            for line, each in enumerate(corpus.sentences, 1)
        ]
        yield Corpus(sentences, corpus.tags, name)
    if faults and len(items) == 1:
        raise faults[0]
    if faults:
        raise XlalError(
            "".join(f"{fault}\n" for fault in faults[:MOST_FAULTS])
            + f"Of {len(items):,} files, {len(faults):,} cannot be read. Mend or move them. "
            "--encoding and --format hold for every file, so use those only if all the files are alike."
        )


def _placed(sentence: Sentence, file: str, line: int) -> Origin:
    return replace(sentence.origin, file=file) if sentence.origin else Origin(file, [line] * len(sentence))


def _in_types(corpus: Corpus, tagset: TagSet) -> tuple[list[Tags], tuple[str, ...]]:
    """A file's tags in the project's types, and which of those it marks."""
    if corpus.tags is None:
        raise XlalError(f"{corpus.name} has no tags. Give text without labels as --text.")
    names = {name: matching_type(name, tagset) for name in corpus.types}
    checked = tuple(sorted(set(filter(None, names.values()))))
    if others := [name for name in names if not names[name]]:
        if not checked:
            raise XlalError(f"{corpus.name} marks {', '.join(others)}, and none of the types in --types.")
        log.warning("%s: %s not in --types, so read as not names.", corpus.name, ", ".join(others))
    rows: list[Tags] = []
    for tags in corpus.tags:
        row: list[str | None] = []
        for tag in tags:
            if tag and tag != OUTSIDE:
                name = names[tag[2:]]
                tag = tag[:2] + name if name else OUTSIDE
                # The tail of a name whose start is unknown would be taken for a whole one.
                tag = None if tag[0] == "I" and not (row and row[-1]) else tag
            row.append(tag)
        rows.append(row)
    return rows, checked if names else tagset.types


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:EXAMPLES]) + (f" and {len(names) - EXAMPLES} more" * (len(names) > EXAMPLES))


def describe(intake: Intake) -> Iterator[str]:
    """What was found, for a person to check."""
    counts = intake.counts()
    yield f"Files read: {counts['files']:,}."
    yield f"To ask about: {counts['words']:,} words in {counts['sentences']:,} sentences."
    if counts["held_out_sentences"]:
        yield (
            f"Held out for scoring, by {counts['held_out_by']}: "
            f"{counts['held_out_words']:,} words in {counts['held_out_sentences']:,} sentences."
        )
    else:
        yield "Nothing is held out, so the project cannot score itself."
    if intake.labelled:
        files = Counter(each.file for each in intake.labelled)
        yield f"Labelled already: {files.total():,} sentences, from {_some(list(files))}."
    yield f"Duplicate sentences dropped: {counts['duplicates']:,}."
    yield f"Junk lines dropped: {sum(counts['junk'].values()):,}."
    for kind, found in intake.junk.items():
        yield f"  {kind}: {len(found):,}"
        for sentence in found[:EXAMPLES]:
            yield f"    {sentence.place()}: {printable(sentence.phrase(0, len(sentence))[:60])}"
    if intake.skipped:
        yield f"Files passed over, as empty or not plain text: {_some(intake.skipped)}."


def preview(intake: Intake, count: int) -> Iterator[str]:
    """Sentences from all over the text, with a bar between their words."""
    pool = intake.sentences(Role.POOL)
    for place in np.unique(np.linspace(0, len(pool) - 1, count).astype(int)):
        sentence = pool[place]
        yield f"{sentence.place()}: {printable(' | '.join(sentence.words[:40]))}{' …' * (len(sentence) > 40)}"
