import numpy as np
import pytest
from scipy.sparse import csr_array

from xlal import Sentence
from xlal.chain import Chain
from xlal.query.beliefs import Beliefs
from xlal.text.layout import Layout


@pytest.fixture(scope="session")
def random_beliefs():
    """About sentences of these lengths, with two types. The `closed` words are known to be O."""

    def make(seed, lengths=(3, 1, 4, 2, 4), closed=(), vocabulary="abc"):
        rng = np.random.default_rng(seed)
        pool = Layout([Sentence(tuple(rng.choice(list(vocabulary), length))) for length in lengths])
        is_open = ~np.isin(np.arange(pool.size), closed)
        allowed = is_open[:, None] | (np.arange(5) == 0)
        chain, *members = (
            Chain.bio(rng.normal(0, 1.5, (pool.size, 5)), pool.bounds, rng.normal(size=(5, 5))).given(allowed)
            for _ in range(4)
        )
        features = csr_array(np.c_[np.ones(pool.size), rng.random((pool.size, 4)).round()])
        vectors = rng.normal(size=(pool.size, 3))
        return Beliefs(pool, chain.marginals(), vectors, is_open, chain, features, lambda: members)

    return make
