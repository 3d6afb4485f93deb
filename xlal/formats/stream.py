"""A corpus of any size, a part at a time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from xlal.formats import files, sources
from xlal.formats.cleaning import Usage
from xlal.formats.reading import Found, Reading, within_limits
from xlal.progress import log
from xlal.text.sentence import Corpus, Sentence

PART_WORDS = 20_000  # Enough for batches of sentences that are alike in length.
SMALL_BYTES = 500_000  # Quicker read once, and held.

T = TypeVar("T")


@dataclass(frozen=True)
class Stream:
    """One or more `parts`, to be gone through once, whose words have about so many `letters` in all."""

    parts: Iterator[Corpus]
    letters: int

    @classmethod
    def of(cls, corpus: Corpus) -> "Stream":
        def part(own: slice) -> Corpus:
            return Corpus(
                corpus.sentences[own],
                corpus.tags and corpus.tags[own],
                corpus.name,
                layers={name: column[own] for name, column in corpus.layers.items()},
                details=corpus.details and corpus.details[own],
            )

        runs = _runs((sentence, at) for at, sentence in enumerate(corpus.sentences))
        parts = (part(slice(run[0][1], run[-1][1] + 1)) for run in runs)
        return cls(parts if len(corpus) else iter([corpus]), letters_in(corpus.sentences))

    @classmethod
    def read(cls, source: str | Path, **options: Any) -> "Stream":
        """What `formats.read` gives. A large text is first checked to its end, and then read as needed."""
        kind, path = sources.kind_of(str(source), options.get("format")), Path(source)
        paths = files.inside(path) if kind == sources.FOLDER else [path] if kind == sources.TEXT_FILE else []
        # A pipe has no size, and cannot be read twice.
        if sum(each.stat().st_size for each in paths if each.is_file()) <= SMALL_BYTES:
            return cls.of(sources.read(source, **options))
        log.info("Checking %s", source)
        first = Reading(str(source), streamed=True, skimming=True, **options)
        usage, letters = Usage(first), 0
        for sentence, typed in _found(first):
            usage.count(sentence, typed)
            letters += letters_in([sentence])
        usage.meanings()
        parts = _parts(Reading(str(source), streamed=True, **options), usage)
        return cls(
            map(sources.with_files, parts) if kind == sources.FOLDER else parts, letters + first.skimmed
        )


def letters_in(sentences: Iterable[Sentence]) -> int:
    return sum(len("".join(sentence.words)) for sentence in sentences)


def _found(reading: Reading) -> Found:
    return within_limits(sources.found_in(reading.source, reading))


def _parts(reading: Reading, usage: Usage) -> Iterator[Corpus]:
    found = _found(reading)
    cleaned = usage.cleaned(found, reading) if usage.counts else ((sentence, ()) for sentence, _ in found)
    run = None
    for run in _runs(cleaned):
        tags = [tags for _, tags in run] if usage.counts else None
        yield Corpus([sentence for sentence, _ in run], tags, reading.source)
    if run is None:
        reading.fail_as_empty()
    reading.notify()


def _runs(sentences: Iterable[tuple[Sentence, T]]) -> Iterator[list[tuple[Sentence, T]]]:
    run, words, letters = [], 0, 0
    for each in sentences:
        run.append(each)
        words, letters = words + len(each[0]), letters + len(each[0].text or "".join(each[0].words))
        if words >= PART_WORDS or letters >= 100 * PART_WORDS:
            yield run
            run, words, letters = [], 0, 0
    if run:
        yield run
