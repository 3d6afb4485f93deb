import numpy as np
import pytest

from xlal import Answer, Sentence, XlalError
from xlal.chain import Chain
from xlal.learning.answers import Evidence
from xlal.query.beliefs import Question
from xlal.simulation.annotator import GoldAnnotator
from xlal.text.layout import Layout
from xlal.text.tags import TagSet

TAGS = TagSet(("LOC", "PER"))
POOL = Layout([Sentence(tuple("abcde")), Sentence(tuple("fg"))])


def said(start, tags, **options):
    tags = tuple(None if tag == "_" else tag for tag in tags.split())
    return Answer(Question(0, start, start + 1), start, tags, **options)


def spelt(*answers):
    """Each word's one allowed tag; `_` if any is allowed, and `!I` if any but I-."""
    names = {(1, 1, 1, 1, 1): "_", (1, 1, 0, 1, 0): "!I"}
    names |= {tuple(row): tag for row, tag in zip(np.eye(5), TAGS.tags, strict=True)}
    return " ".join(names[tuple(row)] for row in Evidence.of(answers, POOL, TAGS).allowed)


def test_a_confirmed_answer_stops_its_entity_and_nothing_unasked_becomes_o():
    assert spelt(said(1, "B-PER I-PER")) == "_ B-PER I-PER !I _ _ _"
    assert spelt(said(1, "B-PER I-PER", confirmed=False)) == "_ B-PER I-PER _ _ _ _"
    assert spelt(said(4, "B-PER"), said(0, "_")) == "_ _ _ _ B-PER _ _"


def test_a_later_answer_overrules_only_what_it_touches():
    first = said(0, "O B-PER I-PER O B-LOC")
    assert spelt(first, said(2, "B-LOC")) == "O !I B-LOC O B-LOC _ _"


@pytest.mark.parametrize("seed", range(40))
def test_some_path_survives_any_conflict_and_agrees_with_the_last_answer(seed):
    rng = np.random.default_rng(seed)
    answers = []
    for _ in range(6):
        gold = tuple(
            TAGS.tags[tag] for tag in Chain.bio(rng.normal(size=(7, 5)), POOL.bounds).best_path()[:5]
        )
        start, stop = np.sort(rng.choice(6, 2, replace=False)).tolist()
        answers.append(GoldAnnotator([gold]).answer(Question(0, start, stop)))
    chain = Chain.bio(np.zeros((7, 5)), POOL.bounds).given(Evidence.of(answers, POOL, TAGS).allowed)
    assert np.isfinite(chain.posterior().log_partition).all()
    path = chain.best_path()[answers[-1].stretch.words(POOL)]
    assert tuple(TAGS.tags[tag] for tag in path) == answers[-1].tags


def test_completing_an_entity_is_charged_but_not_counted_as_asked():
    answer = GoldAnnotator([("B-LOC", "B-PER", "I-PER", "I-PER", "B-PER")]).answer(Question(0, 2, 3))
    assert (answer.start, answer.tags) == (1, ("B-PER", "I-PER", "I-PER"))
    assert (answer.cost.words, answer.cost.entities) == (3, 1)
    assert np.flatnonzero(Evidence.of([answer], POOL, TAGS).asked).tolist() == [2]


@pytest.mark.parametrize(
    ("answer", "problem"),
    [
        (said(4, "O O"), "outside its sentence"),
        (said(0, "B-CLAN"), "not a tag here"),
        (said(0, "B-LOC I-PER"), "continues nothing"),
        (Answer(Question(2, 0, 1), 0, ("O",)), "no sentence 2"),
    ],
)
def test_impossible_answers_are_refused(answer, problem):
    with pytest.raises(XlalError, match=problem):
        answer.check(POOL, TAGS)
