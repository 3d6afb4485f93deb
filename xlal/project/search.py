"""Find words in the pool. Held-out text is never searched."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

from xlal.project.store import Entry, Store
from xlal.query.beliefs import Question
from xlal.text.spelling import composed, folded

SENTENCES_AT_ONCE = 200

_fold = lru_cache(2**17)(folded)


def matches(store: Store, typed: str) -> Iterator[Question]:
    """Words that hold what was typed, whatever their case and marks, so that affixes hide nothing.

    Spaces are ignored, as some scripts have none. A match across words must start where one does.
    """
    letters = "".join(folded(typed).replace("\u1361", " ").replace("\u200b", " ").split())
    for entry in containing(store, [letters]):
        words = list(map(_fold, entry.sentence.words))
        text, starts = "".join(words), list(accumulate(map(len, words), initial=0))
        at = text.find(letters)
        while at >= 0:
            start, stop = bisect_right(starts, at) - 1, bisect_left(starts, at + len(letters))
            found = stop - start == 1 or (starts[start] == at and _spaced_alike(entry, typed, start, stop))
            if found:
                yield Question(entry.id, start, stop)
            at = text.find(letters, starts[stop] if found else at + 1)


def occurrences(entries: Iterable[Entry], words: Sequence[str]) -> Iterator[Question]:
    """Exactly these words, in any Unicode spelling."""
    wanted = list(map(composed, words))
    for entry in entries:
        text, start = list(map(composed, entry.sentence.words)), 0
        while start < len(text):
            found = text[start : start + len(wanted)] == wanted
            if found:
                yield Question(entry.id, start, start + len(wanted))
            start += len(wanted) if found else 1


def _spaced_alike(entry: Entry, typed: str, start: int, stop: int) -> bool:
    """One typed word does not match across a space: `Amani` is not `a mani`."""
    return len(typed.split()) > 1 or "\u1361" in typed or " " not in entry.sentence.phrase(start, stop)


def containing(store: Store, words: Sequence[str]) -> Iterator[Entry]:
    """The sentences that have these words' letters in a row, whatever their case and marks."""
    letters = "".join(map(_fold, words))
    ids = store.containing(letters) if letters else []
    for start in range(0, len(ids), SENTENCES_AT_ONCE):
        yield from store.entries(ids[start : start + SENTENCES_AT_ONCE])
