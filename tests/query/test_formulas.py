"""Each score against its definition, over every path of a few short sentences."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, islice, pairwise, product

import numpy as np
import pytest
from scipy.special import softmax

from xlal.query import coverage
from xlal.query.catalogue import STRATEGIES
from xlal.query.gradients import SMOOTHING
from xlal.query.segments import best_cut
from xlal.query.selection import candidates_of
from xlal.text.tags import TagSet, spans_in

TAGS = TagSet(("LOC", "PER")).tags


@pytest.fixture(params=range(4))
def beliefs(request, random_beliefs):
    return random_beliefs(request.param, closed=[5] if request.param % 2 else [])


def distribution(chain, words):
    """Every possible path's probability, likeliest first."""
    paths = np.array(list(product(range(5), repeat=len(words))))
    totals = chain.scores[words, paths].sum(1) + chain.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
    chances = softmax(totals)
    return {tuple(paths[each]): chances[each] for each in np.argsort(-totals) if chances[each]}


def marginal(paths, word):
    return np.bincount([path[word] for path in paths], list(paths.values()), 5)


def entropy(chances):
    return -sum(chance * np.log(chance) for chance in chances if chance > 0)


def mean_kl(members):
    consensus = np.mean(members, axis=0)
    return np.mean([sum(p * np.log(p / q) for p, q in zip(m, consensus, strict=True) if p) for m in members])


def sentences_of(beliefs):
    return [list(range(start, stop)) for start, stop in pairwise(beliefs.pool.bounds)]


def by_definition(beliefs, words):
    """A sentence's scores, and its words', by name."""
    paths, members = distribution(beliefs.chain, words), [distribution(m, words) for m in beliefs.committee()]
    chances, places = [*paths.values(), 0], range(len(words))
    tags = [sorted(marginal(paths, word), reverse=True) for word in places]
    theirs = [[marginal(member, word) for member in members] for word in places]
    votes = [Counter(next(iter(member))[word] for member in members) for word in places]
    union = {path for member in members for path in islice(member, 15)}
    over_union = [[member[path] for path in union] for member in members]
    of_words = {
        "word-confidence": [1 - each[0] for each in tags],
        "word-margin": [1 - (each[0] - each[1]) for each in tags],
        "word-entropy": list(map(entropy, tags)),
        "word-votes": [entropy(count / 3 for count in each.values()) for each in votes],
        "word-kl": list(map(mean_kl, theirs)),
        "word-bald": [entropy(np.mean(each, axis=0)) - np.mean(list(map(entropy, each))) for each in theirs],
    }
    of_sentence = {
        "lc": 1 - chances[0],
        "margin": 1 + chances[1] - chances[0],
        "mnlp": -np.log(chances[0]) / len(words),
        "se": entropy(chances),
        "nse": entropy(chances[:15]),
        "sve": entropy(np.mean(over_union, axis=0)),
        "skl": mean_kl(over_union),
    }
    for short, name in (("te", "word-entropy"), ("ve", "word-votes"), ("kl", "word-kl")):
        of_sentence |= {short: np.mean(of_words[name]), f"t{short}": sum(of_words[name])}
    return of_words | {f"sentence-{name}": [value] for name, value in of_sentence.items()}


def test_scores_of_words_and_sentences(beliefs):
    each = [by_definition(beliefs, words) for words in sentences_of(beliefs)]
    assert len(each[0]) == 19
    for name in each[0]:
        expected = np.concatenate([sentence[name] for sentence in each])
        np.testing.assert_allclose(STRATEGIES[name].score(beliefs), expected, atol=1e-9, err_msg=name)


def test_gradient_scores_against_finite_differences(beliefs):
    def nudged(words, axis, tag, step):
        scores = beliefs.chain.scores + step * np.outer(beliefs.vectors[:, axis], np.arange(5) == tag)
        return distribution(replace(beliefs.chain, scores=scores), words)

    lengths, information = [], []
    for words in sentences_of(beliefs):
        best = dict(islice(distribution(beliefs.chain, words).items(), 15))
        sides = [[nudged(words, *at, step) for step in (1e-5, -1e-5)] for at in product(range(3), range(5))]
        gradients = np.array([[np.log(up[path] / down[path]) / 2e-5 for up, down in sides] for path in best])
        lengths.append(np.linalg.norm(gradients, axis=1) @ list(best.values()))
        information.append(list(best.values()) @ gradients**2 + SMOOTHING)
    ratios = (np.mean(information, axis=0) / information).sum(axis=1)
    np.testing.assert_allclose(STRATEGIES["sentence-egl"].score(beliefs), lengths, rtol=1e-4)
    np.testing.assert_allclose(1 / STRATEGIES["sentence-fir"].score(beliefs), ratios, rtol=1e-3)


def test_information_density(beliefs):
    bags = [beliefs.features.toarray()[words].sum(axis=0) for words in sentences_of(beliefs)]
    cosines = [[a @ b / np.linalg.norm(a) / np.linalg.norm(b) for b in bags] for a in bags]
    expected = STRATEGIES["sentence-se"].score(beliefs) * np.mean(cosines, axis=1)
    np.testing.assert_allclose(STRATEGIES["sentence-id"].score(beliefs).scores, expected)


def phrase_scores(beliefs, name):
    found, text = candidates_of(beliefs, STRATEGIES[name].score(beliefs)), text_of(beliefs)
    return {
        text[a:b]: (score, a) for a, b, score in zip(found.starts, found.stops, found.scores, strict=True)
    }


def text_of(beliefs):
    return "".join(word for sentence in beliefs.pool.sentences for word in sentence.words)


def stretches_of(beliefs, longest):
    for words in sentences_of(beliefs):
        for start, stop in combinations(range(words[0], words[-1] + 2), 2):
            if stop - start <= longest:
                yield words, start, stop


def test_etal(random_beliefs):
    beliefs, doubts = random_beliefs(0, (3, 6, 1, 4), closed=[11], vocabulary="ab"), defaultdict(dict)
    names = defaultdict(float)
    for words in sentences_of(beliefs):
        for path, chance in distribution(beliefs.chain, words).items():
            for span in spans_in([TAGS[tag] for tag in path]):
                names[words[0] + span.start, words[0] + span.stop] += chance
    for _, start, stop in stretches_of(beliefs, 5):
        if beliefs.open[start:stop].all():
            doubts[text_of(beliefs)[start:stop]][start] = entropy(
                [names[start, stop], 1 - names[start, stop]]
            )
    expected = {text: (pytest.approx(sum(at.values())), max(at, key=at.get)) for text, at in doubts.items()}
    assert phrase_scores(beliefs, "etal") == expected


def test_frequent_uncovered(beliefs):
    uses = defaultdict(list)
    for _, start, stop in stretches_of(beliefs, 3):
        uses[text_of(beliefs)[start:stop]].append(beliefs.open[start:stop])
    expected = {text: len(at) * all(map(any, at)) for text, at in uses.items() if any(map(all, at))}
    assert {text: score for text, (score, _) in phrase_scores(beliefs, "frequent").items()} == expected


def test_cral(beliefs):
    found, text = STRATEGIES["cral"].score(beliefs), np.array(list(text_of(beliefs)))
    assert sorted(text[found.starts]) == sorted(set(text[beliefs.open]))
    for number, start in enumerate(found.starts):
        uses = np.flatnonzero((text == text[start]) & beliefs.open)
        rows = beliefs.marginals[uses]
        tag = max(range(5), key=lambda tag: sum(row[tag] for row in rows if row.argmax() != tag))
        scaled = [beliefs.vectors[use] * beliefs.marginals[use, tag] for use in uses]
        distances = {
            use: np.linalg.norm(each - np.mean(scaled, 0)) for use, each in zip(uses, scaled, strict=True)
        }
        assert found.scores[number] == pytest.approx(sum(1 - row.max() for row in rows))
        assert distances[found.typical(number)] == pytest.approx(min(distances.values()))


def test_the_best_cut_against_every_cut(random_beliefs):
    beliefs = random_beliefs(0, (7,))
    gains = np.r_[0.9, 0.05, 0.8, -np.inf, 0.1, 0.5, 0.02]

    def profit(stretches, rate):
        seconds = sum(2.5 + 0.35 * (b - a) + 2 * beliefs.begins[a:b].sum() for a, b in stretches)
        return sum(gains[a:b].sum() for a, b in stretches) - rate * seconds

    cuts = [[(s.start, s.stop) for s in spans_in(tags)] for tags in product(TAGS[:3], repeat=7)]
    for rate in (0.01, 0.1, 0.2, 1):
        found = list(zip(*best_cut(beliefs, gains, rate), strict=True))
        assert profit(found, rate) == pytest.approx(max(profit(cut, rate) for cut in cuts))


def asked(strategy, beliefs, seed=0):
    return (question.words(beliefs.pool).start for question in strategy(beliefs, np.random.default_rng(seed)))


def test_core_set_takes_the_word_furthest_from_all_before(random_beliefs):
    beliefs, expected = random_beliefs(0, closed=[2, 5]), [2, 5]
    apart = np.linalg.norm(beliefs.vectors[:, None] - beliefs.vectors, axis=2)
    while len(expected) < beliefs.pool.size:
        expected.append(apart[expected].min(axis=0).argmax())
    assert list(asked(coverage.core_set, beliefs)) == expected[2:]


def test_badge_draws_by_squared_distance_between_gradients(random_beliefs):
    beliefs = random_beliefs(0, (5,))
    rows = zip(beliefs.marginals, beliefs.vectors, strict=True)
    gradients = np.array([np.outer(p - (p == p.max()), vector).ravel() for p, vector in rows])
    longest = np.linalg.norm(gradients, axis=1).argmax()
    squares = ((gradients - gradients[longest]) ** 2).sum(axis=1)
    firsts, seconds = zip(
        *(islice(asked(coverage.badge, beliefs, seed), 2) for seed in range(1500)), strict=True
    )
    assert set(firsts) == {longest}
    np.testing.assert_allclose(np.bincount(seconds, minlength=5) / 1500, squares / squares.sum(), atol=0.04)


def test_clusters_give_their_central_words_with_the_labelled_cluster_last(random_beliefs, monkeypatch):
    monkeypatch.setattr(coverage, "NEW_CLUSTERS", 1)
    vectors = np.array([[-2, -1, 0, 1, 2, 99, 100, 101, 0.5]]).T
    beliefs = replace(random_beliefs(0, (9,), closed=[8]), vectors=vectors)
    assert list(asked(coverage.clusters, beliefs)) == [6, 2]
