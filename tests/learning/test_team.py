import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from xlal import Answer, Loop, Question, Sentence
from xlal.aggregation.methods import METHODS
from xlal.chain import Chain
from xlal.learning import learners
from xlal.learning.answers import Evidence
from xlal.learning.team import Ballot, consensus, doubts
from xlal.simulation.annotator import ErringAnnotator, GoldAnnotator, Habits
from xlal.text.layout import Layout
from xlal.text.tags import TagSet, spans_in, tags_for

POOL, TAGS = Layout([Sentence(tuple("abcd"))] * 60), TagSet(("LOC", "PER"))


def said(who, text, start=0, sentence=1, **more):
    tags = tuple(None if tag == "_" else tag for tag in text.split())
    return Answer(Question(sentence, start, start + 1), start, tags, who=who, **more)


def outcome(*answers, method="two-coin"):
    return [
        " ".join(tag or "_" for tag in each.tags) for each in consensus(answers, POOL, TAGS, method).answers
    ]


@pytest.mark.parametrize("method", METHODS)
def test_the_owners_answers_and_uncontested_votes_are_left_as_given(method):
    owners = [said("", "B-PER I-PER"), said("", "O")]
    found = consensus(owners, POOL, TAGS, method)
    assert (found.answers, found.accuracies) == (owners, {})
    votes = [
        said("a", "B-? I-? _ O", sentence=2),
        said("b", "O", sentence=3, unchecked=("LOC",)),
        said("b", "B-LOC", sentence=4, confirmed=False),
        said("c", "B-LOC", sentence=4, confirmed=False),
        said("d", "_", sentence=4),
    ]
    found = consensus([*owners, *votes], POOL, TAGS, method)
    assert found.answers == [*(replace(each, who="") for each in votes), *owners]
    assert list(found.accuracies) == ["a", "b", "c", "d"]


@pytest.mark.parametrize("method", METHODS)
def test_two_outvote_one_only_where_they_differ(method):
    votes = said("a", "B-PER O"), said("b", "B-PER O"), said("c", "B-LOC O B-LOC")
    assert outcome(*votes, method=method) == ["B-PER O", "B-PER O", "_ O B-LOC"]


@pytest.mark.parametrize("method", METHODS)
def test_the_owner_overrules_any_number_of_votes_and_shows_who_was_right(method):
    answers = said("", "O"), said("a", "B-PER I-PER"), said("b", "B-PER I-PER"), said("c", "O B-LOC")
    assert outcome(*answers, method=method) == ["_ _", "_ _", "_ B-LOC", "O"]
    found = consensus([said("", "O"), said("a", "B-PER"), said("b", "O")], POOL, TAGS, method)
    assert found.risks == pytest.approx([0, 1, 0])
    assert found.accuracies["a"] < found.accuracies["b"]


def test_a_person_has_one_vote_which_is_their_latest():
    votes = [said("b", "B-LOC"), said("c", "B-LOC"), *[said("a", "B-PER")] * 3]
    assert outcome(*votes) == ["B-LOC", "B-LOC", "_", "_", "_"]
    assert outcome(said("a", "B-PER I-PER O"), said("a", "B-LOC"), said("a", "_")) == ["_ _ O", "B-LOC", "_"]


@pytest.mark.parametrize(
    ("sharp", "vague", "more"),
    [
        ("B-PER I-PER", "B-? I-?", {}),
        ("B-LOC", "O", {"unchecked": ("LOC",)}),
        ("O", "O", {"unchecked": ("LOC",)}),
        ("B-PER I-PER", "B-PER", {"confirmed": False}),
        ("B-PER", "B-PER", {"confirmed": False}),
    ],
)
def test_vague_votes_give_way_to_a_sharp_one_that_they_allow(sharp, vague, more):
    found = outcome(said("a", sharp), said("b", vague, **more), said("c", vague, **more))
    assert (found[0], set(" ".join(found[1:]).split())) == (sharp, {"_"})


def test_a_confirmed_end_is_a_vote_against_going_on():
    assert outcome(said("a", "B-PER"), said("b", "B-PER"), said("c", "B-PER I-PER")) == [
        "B-PER",
        "B-PER",
        "_ _",
    ]
    assert outcome(said("a", "B-PER I-PER"), said("b", "B-PER I-PER"), said("c", "B-PER"))[2] == "_"


def test_a_dispute_goes_to_whoever_agrees_more_with_others():
    votes = [
        said(who, "B-LOC" if who == "c" and n % 2 else "B-PER", sentence=n)
        for n in range(40)
        for who in "abc"
    ]
    dispute = [said("a", "B-LOC", sentence=50), said("c", "B-PER", sentence=50)]
    assert outcome(*votes, *dispute)[-2:] == ["B-LOC", "_"]
    assert consensus(votes, POOL, TAGS).accuracies == pytest.approx({"a": 1, "b": 1, "c": 0.5}, abs=0.05)


def test_a_model_settles_ties_and_opens_the_mask_but_never_the_owners():
    model = np.full((POOL.size, len(TAGS)), 1e-6)
    model[:, TAGS.index["B-LOC"]] = 1
    answers = [said("a", "B-LOC"), said("b", "B-PER"), said("b", "O", sentence=2)]
    answers += [said("b", "O", sentence=3), said("", "O", sentence=3)]
    found = Ballot(answers, POOL, TAGS).count(model=model)
    allowed = found.widened(Evidence.of(found.answers, POOL, TAGS).allowed)[POOL.bounds[1:4]]
    assert [np.array(TAGS.tags)[row].tolist() for row in allowed] == [["B-LOC"], ["O", "B-LOC"], ["O"]]


@pytest.mark.parametrize("method", METHODS)
def test_any_votes_leave_a_path_and_do_not_overlap_unless_they_agree(method):
    rng, answers = np.random.default_rng(0), []
    for _ in range(300):
        start = int(rng.integers(4))
        given = rng.choice([*TAGS.tags, "B-?", "I-?"], rng.integers(1, 5 - start)).tolist()
        text = " ".join(tags_for(spans_in(given), len(given)))
        more = {"confirmed": rng.random() < 0.7, "unchecked": ("LOC",) * (rng.random() < 0.2)}
        answers.append(said(str(rng.choice(["", *"abcde"])), text, start, int(rng.integers(60)), **more))
    found, told = consensus(answers, POOL, TAGS, method).answers, {}
    for answer in found[: sum(bool(each.who) for each in answers)]:
        answer.check(POOL, TAGS)
        for word, tag in enumerate(answer.tags, answer.stretch.words(POOL).start):
            assert tag is None or told.setdefault(word, tag) == tag
    chain = Chain.bio(np.zeros((POOL.size, 5)), POOL.bounds).given(Evidence.of(found, POOL, TAGS).allowed)
    assert np.isfinite(chain.posterior().log_partition).all()


def test_exports_need_neither_torch_nor_numba():
    code = "import sys, xlal.learning.team; sys.exit(len({'torch', 'numba'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.fixture(scope="module")
def votes(task, pool):
    """About names, from one person who is always right and one who is wrong half the time."""
    people = {"good": GoldAnnotator(pool.tags), "bad": ErringAnnotator(pool.tags, Habits(errors=0.5))}
    names = [
        Question(n, span.start, span.stop) for n, tags in enumerate(pool.tags) for span in spans_in(tags)
    ]
    return [
        replace(people[who].answer(name), who=who)
        for name, who in zip(names, list(people) * 150, strict=False)
    ]


def test_the_loop_tells_people_apart_with_no_overlap_and_one_fit_of_its_folds(task, pool, votes, monkeypatch):
    calls, fit = [], learners._out_of_fold
    monkeypatch.setattr(learners, "_out_of_fold", lambda *given: calls.append(given) or fit(*given))
    loop = Loop(task, answers=votes)
    wrong = np.array([each.tags != GoldAnnotator(pool.tags).answer(each.question).tags for each in votes])
    assert loop.accuracies["good"] > loop.accuracies["bad"] + 0.1
    for each in (np.array(doubts(loop)), loop.risks):
        assert each[wrong].mean() > each[~wrong].mean() + 0.15
    opened = np.array([not loop.evidence.known[each.stretch.words(loop.pool)].all() for each in votes])
    assert opened[wrong].mean() > 2 * opened[~wrong].mean()
    assert len(calls) == 1


def test_doubts_cover_skips_late_answers_and_loops_without_votes(task, votes):
    loop = Loop(task)
    assert doubts(loop) == []
    loop = Loop(task, answers=[replace(each, who="") for each in votes[:3]])
    word = Question(100, 0, 1)
    for tag in (None, "O"):
        loop.record(Answer(word, 0, (tag,)))
    found = doubts(loop)
    assert (len(found), found[3], loop.accuracies) == (5, 0, {})
    guess = loop.guesses[word.words(loop.pool)][0] ** (1 / loop.fit.tagger.temperature)
    assert found[4] == pytest.approx(1 - guess[0] / guess.sum(), abs=1e-5)


def test_a_loop_of_one_skipped_vote(task):
    assert list(Loop(task, answers=[said("a", "_")]).accuracies) == ["a"]
