"""Find text that is also elsewhere, however each copy was cut into words and sentences."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from xlal.text.sentence import Sentence
from xlal.text.spelling import composed

RUN = 30  # So many letters in a row are seldom shared by chance.


def letters(words: Sequence[str]) -> str:
    """What is left of a text without its case, its Unicode spelling and where it was cut into words."""
    return composed("".join(words).casefold())


def overlapping(
    sentences: Sequence[Sentence], others: Iterable[Sentence], share: float = 1 / 3
) -> Iterator[int]:
    """The places of the sentences that have some text, and at least this share, among the others'."""
    known = sorted({run for sentence in others for run in _runs(sentence)})

    def is_known(run: str) -> bool:
        return "".join(known[(at := bisect_left(known, run)) : at + 1]).startswith(run)

    for place, sentence in enumerate(sentences if known else ()):
        first, *rest = _runs(sentence)
        found = [is_known(run) for run in (first, *(run for run in rest if len(run) == RUN))]
        if any(found) and sum(found) >= share * len(found):
            yield place


def _runs(sentence: Sentence) -> list[str]:
    """The letters from each word's start on."""
    words = [letters([word]) for word in sentence.words]
    text, starts = "".join(words), accumulate(map(len, words[:-1]), initial=0)
    return [text[start : start + RUN] for start in starts]
