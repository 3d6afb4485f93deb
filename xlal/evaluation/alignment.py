"""Checking that predictions are for the very words of the gold."""

from dataclasses import dataclass
from itertools import zip_longest
from unicodedata import normalize

from xlal.errors import XlalError
from xlal.text.sentence import Corpus, Sentence


@dataclass(frozen=True, slots=True)
class _Word:
    corpus: Corpus
    sentence: Sentence
    index: int

    @property
    def text(self) -> str:
        return normalize("NFC", self.sentence.words[self.index])

    @property
    def quoted(self) -> str:
        # `repr` spells out invisible characters, which may be the only difference.
        return f'"{repr(self.text)[1:-1]}"'

    @property
    def place(self) -> str:
        place = self.sentence.place(self.index)
        return place if self.sentence.origin else f"{self.corpus.name} at {place}"


def check_alignment(gold: Corpus, predicted: Corpus) -> None:
    """Raise at the first word or sentence break that differs. NFC and NFD spellings are the same."""
    wanted, found = _words(gold), _words(predicted)
    for ours, theirs in zip_longest(wanted, found):
        if theirs is None:
            problem = f"{ours.place}: {ours.quoted} has no prediction, as {_ending(predicted, found)}"
        elif ours is None:
            problem = f"{theirs.place}: {theirs.quoted} is not in the gold, as {_ending(gold, wanted)}"
        elif ours.text != theirs.text:
            problem = f"{theirs.place}: the word is {theirs.quoted}, but {ours.place} has {ours.quoted}"
        elif ours.index != theirs.index:
            here, there = ("continues", "starts") if theirs.index else ("starts", "continues")
            problem = f"{theirs.place}: {theirs.quoted} {here} a sentence, but {there} one in {ours.place}"
        else:
            continue
        raise XlalError(f"{problem}. Predictions need the gold's words and sentence breaks, in its order.")


def _words(corpus: Corpus) -> list[_Word]:
    return [_Word(corpus, sentence, index) for sentence in corpus.sentences for index in range(len(sentence))]


def _ending(corpus: Corpus, words: list[_Word]) -> str:
    return f"{words[-1].place} is the last word there" if words else f"{corpus.name} is empty"
