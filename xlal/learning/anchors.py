"""The source's surest names, which keep a type alive until the answers have examples of it.

Questions go to doubtful words, so the first answers are mostly the source's mistakes. A head fitted to those
alone learns to distrust the source everywhere, and can stop predicting a type altogether.
"""

import numpy as np

from xlal.learning.answers import Evidence
from xlal.model.features import Features
from xlal.text.layout import Flags, Ints

PER_TYPE = 10
SURE = 0.9


def anchored(pool: Features, evidence: Evidence) -> tuple[Flags, Ints]:
    """The answers' mask with some unasked words held to the source's type for them, and those words.

    An anchor gives way to any answer in its sentence, or about the same word elsewhere.
    """
    layout, allowed = pool.layout, evidence.allowed.copy()
    answered = np.isin(layout.type_of, layout.type_of[evidence.known])
    answered |= np.isin(layout.sentence_of, layout.sentence_of[evidence.told])
    anchors = []
    for begin in range(1, allowed.shape[1], 2):
        sure = np.flatnonzero(pool.source[:, begin] > np.log(SURE))
        sure = sure[np.argsort(-pool.source[sure, begin], kind="stable")]
        _, firsts = np.unique(layout.type_of[sure], return_index=True)
        words = sure[np.sort(firsts)[:PER_TYPE]]
        anchors.append(words := words[~answered[words]])
        allowed[words] = np.isin(np.arange(allowed.shape[1]), (begin, begin + 1))
    return allowed, np.concatenate(anchors)
