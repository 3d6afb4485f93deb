"""Set text aside for scoring, at random, in the largest units that the text has enough of."""

from collections.abc import Collection, Sequence

import numpy as np

from xlal.text.layout import Flags, Ints
from xlal.text.overlap import overlapping
from xlal.text.sentence import Sentence

FEWEST_UNITS = 5


def choose(
    sentences: Sequence[Sentence],
    usable: Flags,
    labelled: Collection[int],
    share: float,
    rng: np.random.Generator,
) -> tuple[Flags, str]:
    """Which of the `usable` sentences to hold out, and the unit. No unit with `labelled` text is taken.

    A document repeats its names, so sentences held out from it would flatter a model that learnt the rest.
    """
    sizes = np.array([len(sentence) for sentence in sentences]) * usable
    barred = [*labelled, *overlapping(sentences, (sentences[place] for place in labelled))]
    target = share * np.delete(sizes, barred).sum()
    for name, units in _units(sentences).items():
        words = np.bincount(units, sizes)
        words[units[barred]] = 0
        chosen, held = [], 0.0
        for unit in rng.permutation(np.flatnonzero(words)).tolist():
            if held < target and held + words[unit] <= min(2 * target, sizes.sum() - 1):
                chosen.append(unit)
                held += words[unit]
        if name == "sentence" or (np.count_nonzero(words) >= FEWEST_UNITS and held >= target / 2):
            break
    return np.isin(units, chosen) & usable, name


def _units(sentences: Sequence[Sentence]) -> dict[str, Ints]:
    """Each sentence's document, its stretch between empty lines of running text, and its own number."""
    origins = [sentence.origin for sentence in sentences if sentence.origin]
    pairs = list(zip(origins[:1] + origins, origins, strict=False))
    new_document = np.array([(a.file, a.document) != (b.file, b.document) for a, b in pairs])
    after_gap = np.array([b.offset is not None and b.lines[0] > a.lines[-1] + 1 for a, b in pairs])
    return {
        "document": np.cumsum(new_document),
        "paragraph": np.cumsum(new_document | after_gap),
        "sentence": np.arange(len(origins)),
    }
