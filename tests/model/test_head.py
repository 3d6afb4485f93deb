import numpy as np
import pytest

from xlal import Sentence
from xlal.model import head, lexical
from xlal.model.head import Fragments
from xlal.model.projection import Projection
from xlal.text.layout import Layout
from xlal.text.spelling import folded, shape


@pytest.fixture
def partly(task, pool):
    """A mask that gives the gold tag of one word in forty, and those words."""
    gold = np.array([task.tagset.index[tag] for tags in pool.tags for tag in tags])
    told = np.arange(3, len(gold), 40)
    allowed = np.ones((len(gold), len(task.tagset)), bool)
    allowed[told] = np.eye(len(task.tagset), dtype=bool)[gold[told]]
    return allowed, told


def test_the_gradient_matches_finite_differences(task, partly):
    fragments, rng = Fragments(task.pool, partly[0], partly[1][:12]), np.random.default_rng(0)
    dense, sparse, tags = len(fragments.dense), len(fragments.keys), len(task.tagset)
    weights = rng.normal(0, 0.1, (dense + sparse + tags, tags)).astype(np.float32)
    _, gradient = fragments.loss(fragments.unstack(weights))
    for rows in np.split(np.arange(len(weights)), [dense, dense + sparse]):
        step = np.zeros_like(weights)
        step[rows] = rng.normal(0, 0.003, (len(rows), tags))
        up, down = (fragments.loss(fragments.unstack(weights + sign * step))[0] for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.01)


def test_fragments_stand_for_whole_sentences(task, partly, monkeypatch):
    allowed, told = partly
    fragments = Fragments(task.pool, allowed, told)
    fitted = fragments.fit()
    chain = fitted.chain(task.pool)
    exact = chain.posterior().log_partition.sum() - chain.given(allowed).posterior().log_partition.sum()
    monkeypatch.setattr(head, "CONTEXT", 50)
    assert Fragments(task.pool, allowed, told).loss(fitted)[0] == pytest.approx(exact, rel=1e-4)
    # Cutting the context moves an answer's probability by under 1%, on average.
    assert abs(fragments.loss(fitted)[0] - exact) / len(told) < 0.01


def test_a_fit_learns_its_answers(task, partly):
    allowed, told = partly
    path = Fragments(task.pool, allowed, told).fit().chain(task.pool).best_path()
    assert allowed[told, path[told]].mean() > 0.97


def test_a_sentence_has_the_same_features_in_any_text(task, pool):
    alone = task.features(pool.sentences[5:6])
    words = np.arange(*task.pool.layout.bounds[5:7])
    np.testing.assert_allclose(alone.dense(np.arange(len(words))), task.pool.dense(words), atol=0.03)
    np.testing.assert_array_equal(
        np.sort(alone.keys[alone.sparse.indices]), np.sort(task.pool.keys[task.pool.sparse[words].indices])
    )


def test_sparse_keys_never_change_as_saved_heads_hold_them():
    layout = Layout([Sentence(("Ìlú", "Ọ̀yọ́", "tóbi", "2021"))])
    keys = lexical.feature_keys(layout, lexical.CaseHabits.fit(layout))
    assert int(keys.sum(dtype=np.uint64)) == 10955045791650511285


def test_spelling():
    assert folded("Ọ̀yọ́") == "oyo"
    assert [shape(word) for word in ("Ọ̀yọ́", "uNdila", "UN", "2021", "ጎንደር")] == ["Xx", "xXx", "XX", "dd", "a"]


def test_the_projection_half_whitens_to_a_mean_norm_of_one():
    rng = np.random.default_rng(0)
    states = (rng.normal(size=(500, 6)) @ rng.normal(size=(6, 6))).astype(np.float16)
    vectors = Projection.fit(states, rng)(states).astype(np.float64)
    assert np.linalg.norm(vectors, axis=1).mean() == pytest.approx(1, abs=0.01)
    expected = np.sqrt(np.linalg.eigvalsh(np.corrcoef(states.T.astype(float)))[::-1])
    np.testing.assert_allclose(vectors.var(axis=0) / vectors[:, 0].var(), expected / expected[0], atol=0.02)
    assert np.isfinite(Projection.fit(states[:1], rng)(states)).all()
