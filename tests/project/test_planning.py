import shutil
from itertools import islice

import numpy as np
import pytest

import xlal
from xlal.learning.answers import Answer
from xlal.project import encodings, held_out, scoring
from xlal.project.cached import Plan, Proposal
from xlal.project.pupil import Pupil
from xlal.project.queue import MOST_UNLEARNT
from xlal.project.store import Role
from xlal.query.beliefs import Beliefs, Question
from xlal.query.costs import Prices
from xlal.query.seeking import similar_words
from xlal.text.layout import Layout


def skip(session, **options):
    """Say "unsure" to the next question, and give it."""
    question = session.state()["question"]
    place = Question(question["sentence"], question["start"], question["stop"])
    session.answer(None, place, [None] * len(question["words"]), **options)
    return question


def test_held_out_text_reaches_neither_training_nor_selection(
    session, folder, tmp_path, open_session, answer_from_gold, replan
):
    answer_from_gold(session, 20)
    other = open_session(shutil.copytree(folder, tmp_path / "other"))
    answer_from_gold(other, 10, held=True)
    assert replan(other).proposals == replan(session).proposals
    weights = [
        (xlal.train(each.project.folder) / "model.safetensors").read_bytes() for each in (session, other)
    ]
    assert weights[0] == weights[1]
    held = set(other.project.held_out)
    assert held.isdisjoint(Pupil.from_cache(other.project).ids)
    assert held.isdisjoint(each["sentence"] for each in other.search("a")["results"])
    question = other.state(held=True)["question"]
    assert (question["guess"], question["whole"], any(question["known"])) == (None, True, False)


def test_what_each_answer_tells_the_model(small, say):
    say(small, 0, 0, "B-? I-?")
    say(small, 1, 0, "B-ORG")
    say(small, 1, 4, "_", bad_text=True)
    say(small, 2, 0, "_")
    pupil = Pupil(small.project)
    loop = pupil.loop()
    untyped, bad, unsure = (Question.whole(loop.pool, pupil.ids[id]).words(loop.pool) for id in range(3))
    names = np.array(loop.task.tagset.tags)
    assert [{tag[0] for tag in names[row]} for row in loop.evidence.allowed[untyped][:3]] == [
        {"B"},
        {"I"},
        {"B", "O"},
    ]
    assert loop.evidence.allowed[untyped][0].sum() == 4
    assert loop.evidence.allowed[bad].all()
    assert not loop.open[bad].any()
    assert loop.evidence.allowed[unsure].all()
    assert loop.open[unsure].tolist() == [False, *[True] * 5]


@pytest.mark.parametrize("timed", [True, False])
def test_every_word_is_asked_once_and_then_the_session_is_finished(small, replan, say, timed):
    asked = []
    replan(small, timed=timed)
    while question := small.state()["question"]:
        words = range(question["start"], question["stop"])
        asked += [(question["sentence"], word) for word in words]
        number = say(small, question["sentence"], words[0], "O " * len(words))
    assert len(asked) == len(set(asked)) == 31
    assert small.state()["finished"]
    assert xlal.status(small.project.folder)["advice"]["verdict"] == "enough"
    replan(small)
    small.undo(None, number)
    assert not small.state()["finished"]


def test_a_script_cannot_run_far_ahead_of_the_model(session, answer_from_gold, replan):
    answer_from_gold(session, MOST_UNLEARNT)
    assert (session.state()["question"], session.state()["finished"]) == (None, False)
    replan(session)
    assert session.state()["question"]


def test_questions_vary(make_project, open_session):
    fillers = ["leo", "jana", "sana", "hapa", "pale", "tena", "mbali", "chini"]
    session = open_session(make_project("".join(f"Juma {w} {w}a {w}e {w}i ,\n" for w in fillers)))
    order = [(sentence, word) for word in (5, 0, 1, 2, 3, 4) for sentence in range(8)]
    proposals = [Proposal(question=Question(s, w, w + 1), guess_start=w, guess=("O",)) for s, w in order]
    Plan(through=1, proposals=proposals, final=True).write(session.project)
    asked = [skip(session) for _ in range(24)]
    words = [each["words"][each["start"]] for each in asked]
    assert words[:2] == [",", "Juma"]
    for start in range(20):
        assert (
            len(set(words[start : start + 5]))
            == len({each["sentence"] for each in asked[start : start + 5]})
            == 5
        )


def test_a_word_that_is_skipped_twice_is_left_alone(small, say, replan):
    def dodoma():
        return [
            each
            for each in (proposal.question for proposal in replan(small).proposals)
            if each.sentence in (2, 3) and each.start <= 2 < each.stop
        ]

    say(small, 0, 3, "_")
    assert len(dodoma()) == 2
    say(small, 1, 3, "_")
    assert not dodoma()


def test_a_new_type_is_sought_from_its_examples_in_text_not_yet_read(
    make_project, pool, open_session, replan, monkeypatch
):
    monkeypatch.setattr(encodings, "SAMPLE", 100)
    clan = xlal.Sentence(("Yeye", "ni", "wa", "Abaffumbe", "."))
    session = open_session(make_project(xlal.Corpus([*pool.sentences, clan]), types="PER,CLAN"))
    assert len(pool) not in Pupil(session.project).ids
    assert not any(each.seeking for each in replan(session).proposals)
    path = session.project.folder / "types.toml"
    path.write_text(
        path.read_text("utf-8").replace("examples = []", 'examples = ["ukoo wa [Ffumbe]"]'), "utf-8"
    )
    session.state()
    sought = [each for each in replan(session).proposals[:12] if each.seeking == "CLAN"]
    assert sought[0].question == Question(len(pool), 3, 4)
    assert len(sought) == 4


@pytest.mark.parametrize("seed", range(5))
def test_similar_words_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    layout = Layout([xlal.Sentence(tuple(map(str, rng.integers(0, 25, 60))))])
    vectors, examples, others = (rng.normal(size=(count, 6)) for count in (60, 2, 3))
    is_open = rng.random(60) < 0.8

    def nearest(word, group):
        return max(
            vectors[word] @ each / np.linalg.norm(vectors[word]) / np.linalg.norm(each) for each in group
        )

    def score(word):
        return nearest(word, examples) - max(nearest(word, others) - nearest(word, examples), 0)

    expected = {}
    for word in sorted(np.flatnonzero(is_open), key=score, reverse=True):
        expected.setdefault(layout.type_of[word], word)
    found = similar_words(Beliefs(layout, None, vectors, is_open, None, None, None), examples, others)
    assert [each.start for each in islice(found, 10)] == list(expected.values())[:10]


def test_text_read_in_parts_has_the_same_vectors_as_text_read_at_once(session, monkeypatch):
    monkeypatch.setattr(encodings, "SAMPLE", 500)
    monkeypatch.setattr("xlal.project.pupil.MOST_WORDS", 700)
    shutil.rmtree(session.project.cache)
    pupil = Pupil(session.project)
    assert 500 <= pupil.words < 600
    pupil.need(list(pupil.unread)[-3:])
    pupil.read_up_to(10**6)
    assert set(pupil.ids) == set(session.project.store.ranked(Role.POOL))
    task = pupil.task()
    at_once = task.features(task.pool.layout.sentences)
    np.testing.assert_allclose(task.pool.vectors, at_once.vectors, atol=0.03)


def test_scores_match_evaluate_and_the_source(session, folder, answer_from_gold, replan):
    answer_from_gold(session, 60)
    assert scoring.scores(Pupil(session.project)).held_out is None
    skipped = session.state(held=True)["question"]
    session.answer(None, Question(skipped["sentence"], 0, skipped["stop"]), skipped["tags"])
    answer_from_gold(session, 25, held=True)
    status = xlal.status(folder, refresh=True)
    scores, curve = status["scores"]["held_out"], status["scores"]["curve"]
    evaluation = xlal.evaluate(folder, against=folder / "source")
    assert scores["sentences"] == evaluation.sentences == 25
    assert evaluation.f1 > 0
    assert [scores["f1"]["value"], *scores["f1"]["interval"]] == pytest.approx(
        [evaluation.f1, *evaluation.intervals.f1], abs=0.05
    )
    assert scores["zero_shot"]["value"] == pytest.approx(evaluation.comparison.scores.f1, abs=1)
    assert (curve[-1]["words"], curve[-1]["minutes"], status["answers_per_minute"]) == (
        status["words"],
        4,
        15,
    )
    assert scores["gain_per_hour"] == pytest.approx((scores["f1"]["value"] - curve[2]["f1"]["value"]) * 30)
    answer_from_gold(session, 1)
    assert xlal.status(folder)["scores"]["behind"] == 1


def test_a_damaged_cache_is_ignored_or_named(session, replan):
    (session.project.cache / "questions.json").write_text('{"through": 1, "propo')
    assert session.state()["question"] is None
    (next(session.project.cache.glob("encodings-*"))).write_bytes(b"x" * 5000)
    with pytest.raises(xlal.XlalError, match=r"Delete .*cache"):
        replan(session)


def test_a_guess_stops_short_of_what_has_been_answered_since(small, say):
    guess = ("B-ORG", "I-ORG", "I-ORG", "I-ORG")
    proposals = [Proposal(question=Question(1, 2, 3), guess_start=0, guess=guess)]
    Plan(through=1, proposals=proposals, final=True).write(small.project)
    say(small, 1, 0, "O")
    assert small.state()["question"]["guess"] == [None, "B-ORG", "I-ORG", "I-ORG", None, None]


def test_a_session_learns_part_of_a_large_import_and_asks_about_none_of_it(
    make_project, pool, held_out, open_session, monkeypatch
):
    monkeypatch.setattr("xlal.project.pupil.MOST_IMPORTED", 200)
    project = open_session(make_project(xlal.Corpus(held_out.sentences), labels=pool)).project
    quick, whole = (Pupil(project, quick=quick).loop() for quick in (True, False))
    assert 200 <= quick.spent.words < 240
    assert whole.spent.words == sum(map(len, pool.sentences))
    assert quick.open.sum() == whole.open.sum() == sum(map(len, held_out.sentences))


def test_a_word_rests_after_it_is_asked_about(session, answer_from_gold, replan):
    def words(questions):
        return {session.project.store.entry(each.sentence).sentence.words[each.start] for each in questions}

    replan(session, timed=False)
    answer_from_gold(session, 20)
    asked = words(action.labels[0].question for action in session.history.live())
    plan = replan(session, timed=False)
    assert asked.isdisjoint(words(each.question for each in plan.proposals if not each.seeking))


def test_questions_are_longer_for_a_linguist_who_is_slow_to_start_and_quick_to_read(
    folder, tmp_path, open_session, gold_reply, replan
):
    lengths = []
    for name, prices in {"starter": Prices(0.5, 2, 1), "reader": Prices(9, 0.1, 1)}.items():
        session = open_session(shutil.copytree(folder, tmp_path / name))
        for _ in range(40):
            reply = gold_reply(session.state()["question"])
            question = Question(reply["sentence"], reply["start"], reply["stop"])
            seconds = prices.seconds(Answer(question, 0, tuple(reply["tags"])).cost)
            session.answer(None, question, reply["tags"], seconds=seconds)
        lengths.append(
            np.mean([each.question.stop - each.question.start for each in replan(session).proposals[:50]])
        )
    assert lengths[1] > 2 * lengths[0]


@pytest.mark.parametrize("strategy", ["sentence-skl", "etal", "badge", "segments", "word-entropy+stream"])
def test_any_strategy_asks_live_and_only_about_what_no_answer_covers(
    session, answer_from_gold, replan, strategy
):
    answer_from_gold(session, 30)
    usual = replan(session).proposals
    proposals = replan(session, strategy=strategy).proposals
    assert proposals != usual
    assert not any(session.history.covers(each.question) for each in proposals)
    answer_from_gold(session, 5)
    assert session.state()["answers"] == 35


def test_held_out_sentences_are_drawn_by_the_models_chances_and_weighed_back(
    session, open_session, answer_from_gold
):
    project = session.project
    answer_from_gold(session, 20)
    answer_from_gold(session, 1, held=True)
    shown = session.state(held=True)["question"]
    (scores := scoring.scores(Pupil(project))).write(project)
    assert session.state(held=True)["question"] == shown
    answer_from_gold(session, 15, held=True)
    test, left = held_out.TestSet.of(project), dict(scores.chances)
    for turn, (id, odds) in enumerate(zip(test.ids[1:], test.odds[1:], strict=True)):
        mean = np.mean(list(left.values()))
        chance = left.pop(id)
        assert odds == pytest.approx(chance / mean if turn else 1)
    assert test.ids != project.held_out[:16]
    assert open_session(project.folder).state(held=True)["question"] == session.state(held=True)["question"]
    model = Pupil(project).loop().fit.tagger
    weighed, plain = (xlal.evaluate(gold, model=model) for gold in (project.folder, test.corpus))
    assert weighed.f1 == pytest.approx(scoring.on_held_out(project, model)["f1"].value)
    assert weighed.f1 != plain.f1
    assert (weighed.support, weighed.errors) == (plain.support, plain.errors)
