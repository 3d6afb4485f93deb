from functools import partial
from itertools import islice

import numpy as np
import pytest
import torch
from scipy.special import xlogy

import xlal
from xlal import Answer, Loop
from xlal.evaluation.scores import score
from xlal.learning import consolidation, learners
from xlal.model import calibration
from xlal.simulation.annotator import GoldAnnotator


def answered(loop, pool, rounds, questions=60):
    for _ in range(rounds):
        for question in islice(loop.propose(), questions):
            loop.record(GoldAnnotator(pool.tags).answer(question))
        loop.refit()
    return loop


@pytest.fixture(scope="module")
def loop(task, pool):
    return answered(Loop(task), pool, 5)


def test_it_learns_a_type_that_the_source_lacks(loop, task, held_out):
    test = task.features(held_out.sentences)
    before, after = (score(held_out.tags, each.predict(test).tags) for each in (Loop(task), loop))
    assert before.types["DATE"].f1 == 0
    assert after.types["DATE"].f1 > 15
    assert after.f1 > before.f1 + 10


def test_no_word_is_asked_or_revealed_twice(loop):
    words = np.concatenate([np.r_[answer.stretch.words(loop.pool)] for answer in loop.answers])
    assert len(set(words)) == len(words) == loop.spent.words


def test_strategies_see_calibrated_marginals_given_the_answers(loop, task):
    temperature = loop.fit.tagger.temperature
    assert temperature not in (1, task.source.temperature)
    raw = loop.fit.chain(task.pool).given(loop.evidence.allowed).marginals()
    np.testing.assert_allclose(loop.marginals, calibration.scaled(raw, temperature), atol=1e-6)
    assert not loop.marginals[~loop.evidence.allowed].any()


def test_a_loop_made_from_the_answers_on_any_number_of_threads_is_the_same(loop, task, request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(torch.get_num_threads() % 2 + 1)
    again = Loop(task, answers=loop.answers, guesses=loop.guesses)
    np.testing.assert_array_equal(again.marginals, loop.marginals)
    assert list(islice(again.propose(), 30)) == list(islice(loop.propose(), 30))


def test_few_answers_keep_the_sources_temperature(task, pool):
    assert answered(Loop(task), pool, 1, questions=2).fit.tagger.temperature == task.source.temperature


def test_calibration_never_scores_a_sentence_with_a_head_that_learnt_from_it(loop, task):
    word = np.flatnonzero(loop.evidence.known)[0]
    allowed = loop.evidence.allowed.copy()
    sentence = np.flatnonzero(loop.pool.sentence_of == loop.pool.sentence_of[word])
    allowed[np.intersect1d(sentence, loop.evidence.told)] = np.eye(len(task.tagset), dtype=bool)[7]
    changed = type(loop.evidence)(allowed, loop.evidence.asked)
    before, after = (learners.held_out(task, evidence) for evidence in (loop.evidence, changed))
    np.testing.assert_array_equal(before[word], after[word])
    assert not np.array_equal(before, after)


def test_a_skipped_question_teaches_nothing_and_is_not_asked_again(task):
    loop = Loop(task)
    marginals, question = loop.marginals, next(loop.propose())
    loop.record(Answer(question, question.start, (None,)))
    loop.refit()
    np.testing.assert_array_equal(loop.marginals, marginals)
    assert question not in list(loop.propose())


@pytest.mark.parametrize(("name", "soft"), [("finetune", False), ("finetune-soft", True)])
def test_fine_tuning_learns_from_answered_sentences_only(task, pool, monkeypatch, name, soft):
    seen, train = [], learners.train
    monkeypatch.setattr(
        learners, "train", lambda *given, **more: (seen.append(given[2]), train(*given, **more))
    )
    loop = answered(Loop(task, learner=learners.learner_named(name)), pool, 1, questions=30)
    (targets,), told = seen, loop.evidence.told
    np.testing.assert_array_equal(targets.tags[told], loop.evidence.allowed[told])
    beside = np.setdiff1d(np.flatnonzero(np.isin(loop.pool.sentence_of, loop.pool.sentence_of[told])), told)
    assert targets.weights[beside] == pytest.approx(0.2 * soft)
    assert targets.weights.sum() == pytest.approx(len(told) + 0.2 * soft * len(beside))
    assert loop.fit.tagger.network.labels == list(task.tagset.tags)
    assert task.source.network.fingerprint() == xlal.load(task.source.network.name).network.fingerprint()


def test_consolidation_trusts_answers_most_and_moves_towards_the_head(loop, task):
    _, targets = consolidation.soft_targets(loop, np.random.default_rng(0))
    assert targets.weights[targets.weights > 1].tolist() == [3] * loop.evidence.known.sum()

    def cross_entropy(tagger):
        return -xlogy(loop.marginals, tagger.predict(loop.pool.sentences).uncalibrated).sum()

    assert cross_entropy(xlal.consolidate(loop)) < 0.9 * cross_entropy(learners.zero_shot(task).tagger)


def test_a_head_saves_whole(loop, held_out, tmp_path):
    loop.fit.tagger.save(str(tmp_path / "head"))
    expected = loop.fit.tagger.predict(held_out.sentences)
    found = xlal.load(tmp_path / "head").predict(held_out.sentences)
    assert found.tags == expected.tags
    np.testing.assert_array_equal(found.probabilities, expected.probabilities)
    with pytest.raises(xlal.XlalError, match="not empty"):
        loop.fit.tagger.save(tmp_path)


def test_consolidation_takes_every_answer_but_only_so_much_of_a_large_pool(loop, monkeypatch):
    monkeypatch.setattr(consolidation, "MOST_UNASKED_WORDS", 100)
    text, _ = consolidation.soft_targets(loop, np.random.default_rng(0))
    answered, _ = loop.pool.of(np.flatnonzero(loop.pool.sums(loop.evidence.known)))
    assert set(answered.sentences) <= set(text.sentences)
    assert 60 < text.size - answered.size <= 100


def test_an_unknown_script_and_unknown_types_are_pointed_out(task, caplog):
    xlal.Task(task.source, [xlal.Sentence(("ⵜⴰⵎⴰⵣⵉⵖⵜ", "na"))], ["CLAN"])
    assert "50% of the pool's words" in caplog.text
    assert "knows none of CLAN" in caplog.text


def test_a_committee_disagrees_except_on_the_answers_and_may_be_other_encoders(task, pool, make_checkpoint):
    other = xlal.Task(xlal.load(make_checkpoint(task.tagset.tags)), pool.sentences, pool.types)
    answers = [GoldAnnotator(pool.tags).answer(xlal.Question.whole(task.pool.layout, n)) for n in range(9)]
    for members, count in (((), 3), ([task, other], 2)):
        loop = xlal.Loop(task, answers=answers, members=members)
        paths = np.array([member.best_path() for member in loop.beliefs().committee()])
        assert len(np.unique(paths, axis=0)) == count
        assert len(np.unique(paths[:, loop.evidence.known], axis=0)) == 1
