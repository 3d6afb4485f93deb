import shutil
from dataclasses import replace

import numpy as np

from xlal.model.projection import Projection
from xlal.project.encodings import Encodings


def test_vectors_under_another_projection_are_never_read(session, task, monkeypatch):
    project, network = session.project, task.source.network
    survivor = Encodings(project, network)
    ids = survivor.first[:3]
    expected = survivor.read(ids).vectors
    shutil.rmtree(project.cache)
    flipped = replace(survivor.projection, matrix=-survivor.projection.matrix)
    monkeypatch.setattr(Projection, "fit", lambda *_: flipped)
    newcomer = Encodings(project, network)
    for encodings, sign in ((survivor, 1), (newcomer, -1)):
        np.testing.assert_allclose(encodings.read(ids).vectors, sign * expected, atol=0.03)
