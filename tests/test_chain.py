from itertools import pairwise, product

import numpy as np
import pytest
from scipy.special import entr, logsumexp

from xlal.chain import Chain
from xlal.text.layout import bounds_of
from xlal.text.tags import TagSet, spans_in, tags_for

TAGS = TagSet(("LOC", "PER"))


def legal(path):
    tags = tuple(TAGS.tags[tag] for tag in path)
    return tags_for(spans_in(tags), len(tags)) == tags


@pytest.mark.parametrize("seed", range(12))
def test_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    bounds = bounds_of([3, 1, 0, 4, 2])
    scores, transitions = rng.normal(0, 3, (10, 5)), rng.normal(0, 2, (5, 5))
    allowed = rng.random((10, 5)) < (0.6 if seed % 2 else 1)
    allowed[:, seed % 2] = True
    chain = Chain.bio(scores, bounds, transitions).given(allowed)
    posterior, best = chain.posterior(), chain.best_path()

    marginals, moves = np.zeros((10, 5)), np.zeros((5, 5))
    for sentence, (start, stop) in enumerate(pairwise(bounds)):
        words = list(range(start, stop))
        paths = [list(p) for p in product(range(5), repeat=len(words))]
        paths = [path for path in paths if legal(path) and allowed[words, path].all()]
        totals = np.array([scores[words, p].sum() + transitions[p[:-1], p[1:]].sum() for p in paths])
        assert posterior.log_partition[sentence] == pytest.approx(logsumexp(totals))
        assert best[start:stop].tolist() == paths[totals.argmax()]
        chances = np.exp(totals - logsumexp(totals))
        assert chain.entropy()[sentence] == pytest.approx(entr(chances).sum(), abs=1e-9)
        leading, likeliest = chain.best_paths(15), np.argsort(-totals)[:15]
        padded = np.pad(chances[likeliest], (0, 15 - len(likeliest)))
        np.testing.assert_allclose(leading.probabilities[:, sentence], padded)
        assert leading.tags[: len(likeliest), start:stop].tolist() == [paths[each] for each in likeliest]
        found = chain.log_probabilities(leading.tags)[: len(likeliest), sentence]
        np.testing.assert_allclose(np.exp(found), chances[likeliest])
        for path, probability in zip(paths, np.exp(totals - logsumexp(totals)), strict=True):
            marginals[words, path] += probability
            np.add.at(moves, (path[:-1], path[1:]), probability)
    np.testing.assert_allclose(posterior.marginals, marginals, atol=1e-12)
    np.testing.assert_allclose(posterior.moves, moves, atol=1e-12)


def test_a_long_sentence_forced_against_huge_scores_stays_finite():
    scores = np.tile([2000.0, 0, 0, 0, 0], (5000, 1))
    allowed = np.tile([False, True, True, False, False], (5000, 1))
    chain = Chain.bio(scores, bounds_of([5000])).given(allowed)
    np.testing.assert_allclose(chain.marginals()[:, 1:3].sum(axis=1), 1)
    assert chain.entropy() == pytest.approx(4999 * np.log(2))


def test_a_fragment_may_start_inside_an_entity_and_a_sentence_may_not():
    scores = np.tile([0, 0, 9.0, 0, 0], (2, 1))
    chain = Chain.bio(scores, bounds_of([1, 1]), opening=np.array([0]))
    assert (chain.best_path() == 2).tolist() == [False, True]
