from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from xlal import Sentence
from xlal.query import doubt
from xlal.query.beliefs import Beliefs, Question
from xlal.query.strategies import strategy_of
from xlal.text.layout import Layout


def believing(sentences, marginals, vectors=None, closed=()):
    pool = Layout([Sentence(tuple(text.split())) for text in sentences])
    vectors = np.ones((pool.size, 2)) if vectors is None else np.array(vectors, float)
    return Beliefs(
        pool, np.array(marginals, float), vectors, ~np.isin(np.arange(pool.size), closed), None, None, None
    )


def ask(name, beliefs, seed=0):
    return list(strategy_of(name)(beliefs, np.random.default_rng(seed)))


def test_measures_of_doubt():
    marginals = np.array([[0.5, 0.25, 0.25], [0, 1, 0]])
    assert doubt.least_confidence(marginals).tolist() == [0.5, 0]
    assert doubt.margin(marginals).tolist() == [0.75, 0]
    assert doubt.entropy(marginals) == pytest.approx([1.5 * np.log(2), 0])


def test_a_doubtful_name_comes_before_a_frequent_word_with_more_doubt_in_all():
    beliefs = believing(["na"] * 9 + ["Juma"], [[0.9, 0.1, 0]] * 9 + [[0.5, 0.4, 0.1]])
    assert ask("types", beliefs)[0] == Question(9, 0, 1)


def test_doubt_adds_up_over_spellings_of_one_word():
    beliefs = believing(["Juma", "Ìlú", "I\u0300lu\u0301"], [[0.5, 0.5, 0], [0.6, 0.4, 0], [0.6, 0.4, 0]])
    assert [question.sentence > 0 for question in ask("types", beliefs)] == [True, False]


def test_a_word_is_asked_at_a_typical_occurrence_of_each_main_predicted_tag():
    outside, name, rare = [0.6, 0.4, 0], [0.4, 0.6, 0], [0.05, 0, 0.95]
    vectors = [[1, 0], [1, 1], [0, 1], [1, 0], [1, 0]]
    beliefs = believing(["Simba"] * 5, [outside, outside, outside, name, rare], vectors)
    assert [question.sentence for question in ask("types", beliefs)] == [1, 3]


def test_a_second_tag_with_little_of_the_doubt_is_not_asked():
    beliefs = believing(["Simba"] * 2, [[0.55, 0.45, 0], [0.05, 0.95, 0]])
    assert ask("types", beliefs) == [Question(0, 0, 1)]


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_words_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    words = rng.choice(list("abcdefghij"), 50)
    marginals = rng.dirichlet([2, 1, 1], 50)
    beliefs = believing([" ".join(words)], marginals, closed=rng.choice(50, 6))
    doubts, tags, expected = 1 - marginals.max(axis=1), marginals.argmax(axis=1), []
    for word in set(words[beliefs.open]):
        uses = np.flatnonzero((words == word) & beliefs.open)
        charged = 1 + 1.5 * (marginals[uses, 2] + np.append(marginals[:, 2], 0)[uses + 1])
        worth = sum(doubts[uses] ** 2) / np.average(charged, weights=doubts[uses] ** 2)
        worth *= 0.6 ** sum(words[~beliefs.open] == word)
        shares = {tag: doubts[uses[tags[uses] == tag]].sum() / doubts[uses].sum() for tag in range(3)}
        first, second, _ = sorted(shares, key=shares.get, reverse=True)
        expected += [(worth, word, first)] + [(0.6 * worth * shares[second], word, second)] * (
            shares[second] > 0.15
        ).item()
    found = [(words[each.start], tags[each.start]) for each in ask("types", beliefs)]
    assert found == [each[1:] for each in sorted(expected, reverse=True)]


def test_uncertain_sentences_weigh_doubt_against_length():
    sure, unsure = [1, 0, 0], [0.5, 0.5, 0]
    beliefs = believing(["a " * 200, "b c", "d e"], [unsure] * 2 + [sure] * 198 + [unsure, sure, sure, sure])
    assert [question.sentence for question in ask("uncertain-sentences", beliefs)] == [1, 0, 2]


@pytest.mark.parametrize("seed", range(10))
def test_stretches_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    sentences = [" ".join(rng.choice(list("abcdefgh"), rng.integers(1, 22))) for _ in range(8)]
    words = " ".join(sentences).split()
    marginals = rng.dirichlet([3, 0.3, 0.3], len(words))
    beliefs = replace(believing(sentences, marginals, closed=rng.choice(len(words), 5)), timed=True)
    doubts = (1 - marginals.max(axis=1)) * beliefs.open
    shares = {word: 0.6 ** sum(np.array(words)[~beliefs.open] == word) for word in words}

    def worth(word):
        alike = doubts[np.array(words) == words[word]]
        return doubts[word] * np.sqrt((alike**2).sum()) / alike.max() * shares[words[word]]

    def rate(question):
        span = range(len(words))[question.words(beliefs.pool)]
        cut_before, cut_after = marginals[span[0], 2], np.append(marginals[:, 2], 0)[span.stop]
        charged, names = len(span) + 1.5 * (cut_before + cut_after), marginals[span, 1].sum() + cut_before
        return sum(map(worth, span)) / (2.5 + 0.35 * charged + 2 * names)

    left = [
        question
        for sentence, text in enumerate(sentences)
        for start, stop in combinations(range(len(text.split()) + 1), 2)
        if stop - start <= 16
        and beliefs.open[(question := Question(sentence, start, stop)).words(beliefs.pool)].all()
    ]
    expected = []
    while left:
        expected.append(best := max(left, key=rate))
        left = [question for question in left if question.sentence != best.sentence]
        shares |= {word: 0.3 * shares[word] for word in words[best.words(beliefs.pool)]}
    assert ask("types", beliefs) == expected
    assert all(question.stop - question.start == 1 for question in ask("types-words", beliefs))


def test_the_other_choice_of_occurrence_is_the_most_doubtful():
    beliefs = believing(
        ["Simba"] * 3, [[0.6, 0.4, 0], [0.61, 0.39, 0], [0.62, 0.38, 0]], [[1, 0], [1, 1], [0, 1]]
    )
    assert [ask(name, beliefs)[0].sentence for name in ("types", "types-uncertain")] == [1, 0]
