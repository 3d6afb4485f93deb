import numpy as np
import pytest
from scipy.optimize import minimize

from xlal import Sentence
from xlal.model import encoder, features, head, lexical, products, projection
from xlal.model.features import Projected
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
    weights = rng.normal(0, 0.1, fragments.shape).astype(np.float32)
    _, gradient = fragments.loss(weights)
    for rows in np.split(np.arange(len(weights)), [len(fragments.head(weights).dense), -len(task.tagset)]):
        step = np.zeros_like(weights)
        step[rows] = rng.normal(0, 0.003, (len(rows), len(task.tagset)))
        up, down = (fragments.loss(weights + sign * step)[0] for sign in (1, -1))
        assert (up - down) / 2 == pytest.approx((gradient * step).sum(), rel=0.01)


def squared(fitted):
    return sum(
        np.square(part).sum()
        for part in (fitted.dense, fitted.sparse / head.SPARSE_SPREAD, fitted.transitions)
    )


def whole_loss(fitted, text, allowed):
    chain = fitted.chain(text)
    return chain.posterior().log_partition.sum() - chain.given(allowed).posterior().log_partition.sum()


def test_fragments_and_merged_features_stand_for_the_whole(task, partly, monkeypatch):
    monkeypatch.setattr(head, "CONTEXT", 50)
    fragments = Fragments(task.pool, *partly)
    weights = np.random.default_rng(0).normal(0, 0.2, fragments.shape).astype(np.float32)
    full = fragments.head(weights)
    assert len(full.dense) + len(full.keys) > 1.2 * len(weights)
    assert fragments.loss(weights)[0] == pytest.approx(whole_loss(full, task.pool, partly[0]), rel=1e-4)
    assert squared(full) == pytest.approx(np.square(weights).sum(), rel=1e-4)
    np.testing.assert_allclose(
        fragments.marginals(full), full.chain(task.pool).marginals()[fragments.words], atol=1e-5
    )


def test_a_fit_finds_the_minimum_that_scipy_does(task, partly, monkeypatch):
    allowed, told = partly
    cut = Fragments(task.pool, allowed, told).fit()
    monkeypatch.setattr(head, "CONTEXT", 50)
    fragments = Fragments(task.pool, allowed, told)

    def objective(weights):
        loss, gradient = fragments.loss(weights.reshape(fragments.shape).astype(np.float32))
        return loss + head.PENALTY * weights @ weights, gradient.ravel() + 2 * head.PENALTY * weights

    best = minimize(objective, np.zeros(np.prod(fragments.shape)), jac=True, method="L-BFGS-B")
    found, with_less = (
        whole_loss(fitted, task.pool, allowed) + head.PENALTY * squared(fitted)
        for fitted in (fragments.fit(), cut)
    )
    assert found == pytest.approx(best.fun, rel=0.01)
    # Cutting the context costs an answer under 1% of its probability, on average.
    assert (with_less - found) / len(told) < 0.01


@pytest.mark.parametrize("words", [1, 7, 8, 21])
def test_products_match_numpy(words):
    rng = np.random.default_rng(words)
    rows, weights, amounts = (rng.random(size, np.float32) for size in ((words, 70), (5, 67), (5, words)))
    np.testing.assert_allclose(products.by_word(weights, rows), weights @ rows[:, :67].T, rtol=1e-5)
    np.testing.assert_allclose(products.by_column(amounts, rows), amounts @ rows, rtol=1e-5)


def test_every_way_to_score_a_text_agrees(task, partly, held_out, monkeypatch):
    monkeypatch.setattr(features, "NUMBERS_AT_ONCE", 1500)
    fitted, layout = Fragments(task.pool, *partly).fit(), Layout(held_out.sentences[:12])
    encoding = encoder.encode(task.source.network, layout)
    text = task.featuriser.of_projected(layout, Projected.of(encoding, task.featuriser.projection))
    plainly = text.dense(np.arange(layout.size)).numpy() @ fitted.dense
    np.testing.assert_allclose(text.times(fitted.dense), plainly, atol=1e-4)
    folded_in = fitted.chain_of(task.featuriser, layout, encoding)
    np.testing.assert_allclose(folded_in.scores, fitted.chain(text).scores, atol=0.03)


def test_dense_features_are_a_words_vector_and_its_neighbours_top_axes(task):
    layout, vectors = task.pool.layout, task.pool.vectors.astype(np.float32)
    last, top = layout.bounds[1] - 1, features.NEIGHBOUR_AXES
    expected = [
        np.r_[3 * vectors[0], np.zeros(top), 1.5 * vectors[1, :top]],
        np.r_[3 * vectors[last], 1.5 * vectors[last - 1, :top], np.zeros(top)],
    ]
    np.testing.assert_array_equal(task.pool.dense(np.array([0, last])), expected)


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
    keys, matrix = lexical.feature_matrix(layout, lexical.CaseHabits.fit(layout), [])
    assert int(keys[matrix.indices].sum(dtype=np.uint64)) == 10955045791650511285
    assert matrix.toarray()[:, keys == lexical.BIAS].tolist() == [[1]] * 4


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


def test_the_projection_finds_the_top_axes_of_many(monkeypatch):
    monkeypatch.setattr(projection, "AXES", 30)
    monkeypatch.setattr(projection, "SPARE_AXES", 10)
    rng = np.random.default_rng(0)
    states = (rng.normal(size=(2000, 180)) / np.arange(1, 181) ** 0.5 @ rng.normal(size=(180, 180))).astype(
        np.float16
    )
    variances = Projection.fit(states, rng)(states).astype(np.float64).var(axis=0)
    expected = np.sqrt(np.linalg.eigvalsh(np.corrcoef(states.T.astype(float)))[::-1][:30])
    np.testing.assert_allclose(variances / variances[0], expected / expected[0], rtol=0.06)
