import weakref
from importlib import import_module

import pytest

import xlal
from xlal.simulation.annotator import GoldAnnotator


class Counted(list):
    """Words that can be watched for being let go of."""


@pytest.mark.parametrize("strategy", ["types", "sentence-se"])
def test_a_stream_is_read_once_and_little_of_it_is_held(tiny_source, pool, monkeypatch, strategy):
    monkeypatch.setattr(import_module("xlal.learning.stream"), "PART", 300)
    watched, held, annotator = [], [], GoldAnnotator(pool.tags)

    def text():
        for sentence in pool.sentences:
            watched.append(weakref.ref(words := Counted(sentence.words)))
            held.append(sum(each() is not None for each in watched))
            yield xlal.Sentence(words)

    asked = []

    def ask(question, sentence):
        assert tuple(sentence.words) == pool.sentences[question.sentence].words
        asked.append((question.sentence, question.start))
        return annotator.answer(question)

    size = sum(map(len, pool.sentences))
    loop = xlal.stream(
        text(), xlal.load(tiny_source), pool.types, ask, words=size, budget="120w", strategy=strategy
    )
    assert asked == sorted(set(asked))
    assert asked[-1][0] > 0.7 * len(pool)
    assert 80 < loop.spent.words < 150
    assert max(held) < len({sentence for sentence, _ in asked}) + 4 * 300 * len(pool) / size < 0.6 * len(pool)
    assert loop.evidence.known.sum() >= 0.9 * loop.spent.words
