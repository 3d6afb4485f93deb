"""Move a head onto another network, so that a text need be read by that one alone."""

from dataclasses import replace

import numpy as np
from scipy import linalg

from xlal.model import encoder, lexical
from xlal.model.features import NEIGHBOUR_AXES, OWN_GAIN, Features, nudged
from xlal.model.head import SOURCE_WEIGHT
from xlal.model.network import Network
from xlal.model.projection import Projection
from xlal.model.tagger import HeadTagger
from xlal.text.layout import Floats

OWN_WEIGHT = 0.1  # Of the network's own log-probabilities.
MOST_WORDS = 50_000
WORDS_AT_ONCE = 4096
PENALTY, NEIGHBOUR_PENALTY = 500.0, 1.0  # On the weights of standardised states, and of projected ones.


def distilled(teacher: HeadTagger, pool: Features, network: Network, rng: np.random.Generator) -> HeadTagger:
    """The scores that came from the source are regressed on the network's states, over some of the pool.

    Fitting to the answers again would do worse, as the network has learnt them by heart.
    """
    layout, words = pool.layout.sample(MOST_WORDS, rng)
    source = pool.source[words]
    source -= nudged(np.zeros_like(source), teacher.names.matches(layout), teacher.tagset)
    encoding = encoder.encode(network, layout)
    wanted = pool.times(teacher.head.dense)[words] + SOURCE_WEIGHT * source
    # A head adds its network's log-probabilities as it would a source's. This takes back the excess.
    wanted -= (SOURCE_WEIGHT - OWN_WEIGHT) * network.log_probabilities(
        encoding.logits, layout.bounds, teacher.tagset
    )
    wanted -= wanted.mean(axis=1, keepdims=True)
    usual = wanted.mean(axis=0)

    states = encoding.states
    axes = Projection.fit(states, rng)
    axes = replace(axes, matrix=np.ascontiguousarray(axes.matrix[:, :NEIGHBOUR_AXES]))
    own, beside = _regressed(wanted - usual, states, replace(pool, layout=layout, vectors=axes(states)), axes)

    # Neighbours still see the top axes. After those, a word's vector is simply its own scores.
    projection = replace(axes, matrix=np.hstack([axes.matrix, own]))
    dense = np.vstack([np.zeros((axes.matrix.shape[1], len(usual))), np.eye(len(usual)) / OWN_GAIN, beside])
    sparse = teacher.head.sparse + (teacher.head.keys == lexical.BIAS)[:, None] * usual
    return replace(
        teacher,
        network=network,
        featuriser=replace(teacher.featuriser, source=network, projection=projection),
        head=replace(teacher.head, dense=dense.astype(np.float32), sparse=sparse),
    )


def _regressed(wanted: Floats, states: Floats, text: Features, axes: Projection) -> tuple[Floats, Floats]:
    """Ridge weights for a word's own centred states, and for its neighbours' part of `text.dense`."""
    width, top = axes.matrix.shape
    spread = np.maximum(states[:: len(states) // WORDS_AT_ONCE + 1].astype(np.float32).std(axis=0), 1e-3)
    gram = np.diag(np.repeat([PENALTY, NEIGHBOUR_PENALTY], [width, 2 * top]))
    moments = np.zeros((len(gram), wanted.shape[1]))
    for words in np.split(np.arange(len(states)), range(WORDS_AT_ONCE, len(states), WORDS_AT_ONCE)):
        rows = np.hstack([(states[words] - axes.mean) / spread, text.dense(words).numpy()[:, top:]])
        gram += rows.T @ rows
        moments += rows.T @ wanted[words]
    weights = linalg.solve(gram, moments, assume_a="pos").astype(np.float32)
    return weights[:width] / spread[:, None], weights[width:]
