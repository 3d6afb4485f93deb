from itertools import count

import pytest

from xlal.text.sentence import Corpus, Origin, Sentence


@pytest.fixture
def corpus():
    """Make a corpus from sentences like `to Èkó/B-LOC`, placed as in a CoNLL file."""

    def make(name, *texts):
        line = count(1)
        sentences, tags = [], []
        for text in texts:
            words, _, labels = zip(*(token.partition("/") for token in text.split(" ")), strict=True)
            sentences.append(Sentence(words, Origin(name, [next(line) for _ in words])))
            tags.append([label or "O" for label in labels])
            next(line)
        return Corpus(sentences, tags, name)

    return make


@pytest.fixture
def run():
    """Make a run of results.json from its `(words, f1)` points and any fields that differ."""

    def make(*points, **fields):
        curve = [
            {"words": words, "questions": words // 2, "minutes": words / 25, "f1": f1}
            | {"precision": f1, "recall": f1, "ece": None, "seconds": words / 10}
            for words, f1 in points or [(0, 40), (100, 60)]
        ]
        empty = {"confidence": None, "accuracy": None, "count": 0}
        bins = [empty] * 9 + [{"confidence": 0.95, "accuracy": 0.75, "count": 8}]
        return {
            "recipe": "masakhaner1/yor",
            "strategy": "types",
            "learner": "head",
            "seed": 0,
            "folder": "masakhaner1-yor/types/seed-0",
            "budget": "100w",
            "source": "english",
            "note": None,
            "curve": curve,
            "final": curve[-1] | {"f1": curve[-1]["f1"] + 1},
            "consolidated": True,
            "types": {"PER": {"precision": 50, "recall": 75, "f1": 60, "support": 4}},
            "calibration": {
                "temperature": 1.25,
                "before": {"ece": 0.2, "bins": bins},
                "after": {"ece": 0.1, "bins": bins},
            },
            "first_questions": [],
        } | fields

    return make
