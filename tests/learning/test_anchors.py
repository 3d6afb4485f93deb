from types import SimpleNamespace

import numpy as np

from xlal import Answer, Sentence
from xlal.learning import anchors
from xlal.learning.answers import Evidence
from xlal.query.beliefs import Question
from xlal.text.layout import Layout
from xlal.text.tags import TagSet

LAYOUT = Layout([Sentence(tuple(text.split())) for text in ("Juma na", "Juma", "Amina", "Ali", "Leo")])
SURENESS = np.array([0.99, 0.01, 0.98, 0.97, 0.95, 0.8])
POOL = SimpleNamespace(layout=LAYOUT, source=np.log(np.c_[1 - SURENESS, SURENESS, [1e-9] * 6]))


def anchored(*answers):
    evidence = Evidence.of(answers, LAYOUT, TagSet(("PER",)))
    allowed, words = anchors.anchored(POOL, evidence)
    assert allowed[words].tolist() == [[False, True, True]] * len(words)
    np.testing.assert_array_equal(np.delete(allowed, words, 0), np.delete(evidence.allowed, words, 0))
    return words.tolist()


def test_anchors_are_the_surest_distinct_words(monkeypatch):
    assert anchored() == [0, 3, 4]
    monkeypatch.setattr(anchors, "PER_TYPE", 2)
    assert anchored() == [0, 3]


def test_anchors_give_way_to_answers():
    assert anchored(Answer(Question(0, 1, 2), 1, ("O",))) == [3, 4]
    assert anchored(Answer(Question(1, 0, 1), 0, ("O",))) == [3, 4]
