"""From words to windows of subword ids that fit the model, with one reading for every word."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from transformers import PreTrainedTokenizerBase

from xlal.text.layout import Ints, Layout, bounds_of


@dataclass(frozen=True, slots=True)
class Window:
    """A sentence, or part of a long one.

    It is read for the text's words `words`; word `i` of those has subwords `ids[cuts[i] : cuts[i + 1]]`.
    The other ids are context and the model's start and end marks.
    """

    ids: Ints
    cuts: Ints
    words: range


def windows(layout: Layout, tokenizer: PreTrainedTokenizerBase, limit: int) -> list[Window]:
    """Windows of at most `limit` ids, in the order of the text."""
    opening, closing = marks(tokenizer)
    room = limit - len(opening) - len(closing)
    pieces = _pieces(layout.word_types, tokenizer, most=room // 2)
    found = []
    for start, stop in pairwise(layout.bounds.tolist()):
        words = [pieces[word_type] for word_type in layout.type_of[start:stop].tolist()]
        ids = list(chain.from_iterable(words))
        cuts = bounds_of([len(word) for word in words])
        for seen, read in _stretches(cuts, room):
            found.append(
                Window(
                    ids=np.array([*opening, *ids[cuts[seen.start] : cuts[seen.stop]], *closing]),
                    cuts=cuts[read.start : read.stop + 1] - cuts[seen.start] + len(opening),
                    words=range(start + read.start, start + read.stop),
                )
            )
    return found


def batches(items: Iterable[Window], subwords: int) -> Iterator[list[Window]]:
    """Consecutive windows, as many at a time as hold at most `subwords` ids."""
    batch: list[Window] = []
    size = 0
    for window in items:
        if batch and size + len(window.ids) > subwords:
            yield batch
            batch, size = [], 0
        batch.append(window)
        size += len(window.ids)
    if batch:
        yield batch


@dataclass(frozen=True)
class Coverage:
    """How well a tokenizer reads a text."""

    unknown_share: float  # of words, with a character that it does not know
    unknown_letters: list[str]  # the commonest such characters
    pieces: float  # subwords a word

    @classmethod
    def of(cls, layout: Layout, tokenizer: PreTrainedTokenizerBase) -> "Coverage":
        pieces, uses = _pieces(layout.word_types, tokenizer, 64), np.bincount(layout.type_of)
        unknown = [place for place, ids in enumerate(pieces) if tokenizer.unk_token_id in ids]
        suspects: Counter[str] = Counter()
        for place in unknown:
            suspects.update(dict.fromkeys(filter(str.isprintable, layout.word_types[place]), uses[place]))
        letters = [letter for letter, _ in suspects.most_common() if not letter.isspace()]
        alone = zip(letters, _pieces(letters, tokenizer, 64), strict=True)
        return cls(
            float(uses[unknown].sum() / layout.size),
            [letter for letter, ids in alone if tokenizer.unk_token_id in ids][:10],
            float(uses @ [len(ids) for ids in pieces] / layout.size),
        )


def marks(tokenizer: PreTrainedTokenizerBase) -> tuple[list[int], list[int]]:
    """The ids that this tokenizer puts before and after a sentence."""
    marked, (bare,) = tokenizer(["a"], is_split_into_words=True)["input_ids"], _pieces(["a"], tokenizer, 8)
    start = marked.index(bare[0])
    return marked[:start], marked[start + len(bare) :]


def _pieces(words: Sequence[str], tokenizer: PreTrainedTokenizerBase, most: int) -> list[list[int]]:
    """Each word's subword ids: never none, and never a control id, whatever the word looks like."""
    if not words:
        return []

    def bare(split: list[list[str]]) -> list[list[int]]:
        found = tokenizer(
            split, is_split_into_words=True, add_special_tokens=False, return_attention_mask=False
        )
        return found["input_ids"]

    control = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
    unknown = tokenizer.unk_token_id or 0
    pieces = []
    for word, ids in zip(words, bare([[word] for word in words]), strict=True):
        if not control.isdisjoint(ids):
            (ids,) = bare([list(word[:most])])
        pieces.append(ids[:most] or [unknown])
    return pieces


def _stretches(cuts: Ints, room: int) -> Iterator[tuple[range, range]]:
    """For a sentence, the words that each window sees and those it is read for, away from its edges."""
    count = len(cuts) - 1
    context = room // 8 if cuts[-1] > room else 0
    start = 0
    while start < count:
        stop = int(np.searchsorted(cuts, cuts[start] + room - 2 * context, side="right")) - 1
        left = int(np.searchsorted(cuts, cuts[start] - context))
        right = int(np.searchsorted(cuts, cuts[stop] + context, side="right")) - 1
        yield range(left, right), range(start, stop)
        start = stop
