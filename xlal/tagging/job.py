"""Give each part of a stream its tags, in order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Protocol

from xlal.formats.stream import Stream, letters_in
from xlal.model.tagger import Tagger
from xlal.progress import log, progress
from xlal.storage import cached
from xlal.tagging.cluster import Cluster
from xlal.tagging.identity import identity
from xlal.tagging.ledger import Ledger, Tagged
from xlal.text.sentence import Corpus


class Workers(Protocol):
    @property
    def width(self) -> int:
        """How many parts they should be given at once."""

    def start(self, parts: Sequence[Corpus]) -> Iterator[Tagged]:
        """Come back at once, with what will give each part's tags."""


@dataclass(frozen=True)
class Here:
    tagger: Tagger
    width: int = 1

    def start(self, parts: Sequence[Corpus]) -> Iterator[Tagged]:
        return (self.tagger.predict(part.sentences).tags for part in parts)


@contextmanager
def tagged(
    stream: Stream, tagger: Tagger, out: str | Path | None, ray: str | None = None
) -> Iterator[Iterator[Corpus]]:
    """Yield the parts with their tags, under one progress bar. If they are for `out`, the job can resume."""
    with ExitStack() as stack:
        ledger = None if out is None else stack.enter_context(Ledger.beside(Path(out), identity(tagger)))
        workers: Workers = Here(tagger)
        if ray:
            workers = stack.enter_context(Cluster.at(ray, cached("sources", identity(tagger), tagger.save)))
        advance = stack.enter_context(progress("Tagging", max(stream.letters, 1)))
        yield _in_waves(stream.parts, workers, ledger, advance)


def _in_waves(
    parts: Iterator[Corpus], workers: Workers, ledger: Ledger | None, advance: Callable[[int], None]
) -> Iterator[Corpus]:
    """Workers have the next wave in hand while the last is written."""
    told = False

    def finish(wave: list[Corpus], known: list[Tagged | None], new: Iterator[Tagged]) -> Iterator[Corpus]:
        for part, tags in zip(wave, known, strict=True):
            if tags is None:
                tags = next(new)
                if ledger:
                    ledger.put(part, tags)
            advance(letters_in(part.sentences))
            yield replace(part, tags=tags, layers={})

    last: Iterator[Corpus] = iter(())
    while wave := list(islice(parts, workers.width)):
        known = [ledger.get(part) if ledger else None for part in wave]
        if any(known) and not told:
            log.info("Going on from an earlier run. Its tags are used where the text and model are the same.")
            told = True
        new = workers.start([part for part, tags in zip(wave, known, strict=True) if tags is None])
        yield from last
        last = finish(wave, known, new)
    yield from last
