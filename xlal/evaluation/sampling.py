"""Score a tagger from few labels: draw the sentences that say most, and weigh them back with LURE."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from xlal.query.costs import MODELLED
from xlal.text.layout import Floats, Ints
from xlal.text.tags import spans_in

if TYPE_CHECKING:
    from xlal.model.tagger import Prediction

# A sentence's pull on F1, beside its expected wrong words: so much a predicted name, and so much for any.
PER_NAME, FLOOR, POWER = 0.3, 0.1, 0.75
# Near what calibration finds, which takes more fits. It bears on an estimate's noise, and biases none.
TEMPERATURE = 1.25


def chances(prediction: "Prediction") -> Floats:
    """How likely each sentence should be to be drawn, in proportion: its pull on F1, for what it costs."""
    layout, path = prediction.layout, prediction.path
    wrong = layout.sums(1 - _probabilities(prediction)[np.arange(layout.size), path])
    names = layout.sums(path % 2 == 1)
    seconds = MODELLED.question + MODELLED.word * np.diff(layout.bounds) + MODELLED.entity * names
    return (wrong + PER_NAME * names + FLOOR) ** POWER / np.sqrt(seconds)


def draw(left: Floats, rng: np.random.Generator) -> tuple[int, float]:
    """One of those `left`, by their chances, and how many times likelier it was than by a uniform draw."""
    place = int(rng.choice(len(left), p=left / left.sum()))
    return place, float(left[place] / left.mean())


def expected_counts(prediction: "Prediction") -> dict[str, Floats]:
    """By type, `[sentences, 3]`: the correct, predicted and gold names that the tagger itself expects."""
    layout, probabilities, tagset = prediction.layout, _probabilities(prediction), prediction.tagset
    right, correct = probabilities[np.arange(layout.size), prediction.path], np.zeros(layout.size)
    for span in spans_in([tagset.tags[tag] for tag in prediction.path.tolist()]):
        correct[span.start] = right[span.start : span.stop].min()
    counts = {}
    for name in tagset.types:
        predicted = prediction.path == (begin := tagset.index[f"B-{name}"])
        counts[name] = layout.sums(np.array([correct * predicted, predicted, probabilities[:, begin]])).T
    return counts


def _probabilities(prediction: "Prediction") -> Floats:
    return replace(prediction, temperature=TEMPERATURE).probabilities


@dataclass(frozen=True)
class Sample:
    """The places of sentences drawn without replacement from `size`, in order, with each draw's odds."""

    size: int
    places: Sequence[int]
    odds: Sequence[float]

    @property
    def weights(self) -> Floats:
        """LURE's (Farquhar et al. 2021). They are all 1 if the draws were uniform, or took everything."""
        left = self.size - np.arange(1, len(self.places) + 1)
        return 1 + (self.size - len(self.places)) / np.maximum(left, 1) * (1 / np.array(self.odds) - 1)

    def levelled(self, counts: Ints, expected: Floats | None = None) -> Floats:
        """Rows that stand in for the counts of a uniform sample, to be summed and resampled as those are.

        Given what is `expected` of every sentence, only the surprises are estimated, which vary less.
        """
        expected = np.zeros((self.size, 3)) if expected is None else expected
        own = expected[self.places]
        # The sentences drawn from are themselves a sample of the text. This keeps that in the intervals.
        scatter = np.sqrt(len(own) / self.size) * (own - own.mean(axis=0))
        return expected.mean(axis=0) + self.weights[:, None] * (counts - own) + scatter
