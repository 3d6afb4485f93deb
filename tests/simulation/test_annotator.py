import pytest

from xlal import Question, XlalError
from xlal.simulation.annotator import ErringAnnotator, Habits
from xlal.text.tags import spans_in


def test_an_erring_annotator_makes_one_mistake_in_its_share_of_answers(pool):
    questions = [Question(number, 0, len(tags)) for number, tags in enumerate(pool.tags)]
    answers = [ErringAnnotator(pool.tags, Habits(0.3)).answer(question) for question in questions]
    slips = [
        {(span.start, span.stop) for span in set(spans_in(answer.tags)) ^ set(spans_in(tags))}
        for answer, tags in zip(answers, pool.tags, strict=True)
    ]
    assert max(map(len, slips)) == 1
    assert sum(map(len, slips)) / len(slips) == pytest.approx(0.3, abs=0.08)


def test_a_skip_costs_a_question_and_no_words(pool):
    questions = [Question(number, 0, 1) for number in range(len(pool))]
    costs = [ErringAnnotator(pool.tags, Habits(skips=0.2)).answer(question).cost for question in questions]
    assert {cost.questions for cost in costs} == {1}
    assert sum(not cost.words for cost in costs) / len(costs) == pytest.approx(0.2, abs=0.07)


@pytest.mark.parametrize(
    "typed", ["errors=0.1,question=5", "Question = 5s, errors=10%", "errors=.1 question=5"]
)
def test_habits_as_typed(typed):
    assert str(Habits.parse(typed)) == "errors=0.1,question=5"


@pytest.mark.parametrize("typed", ["errors=10", "errors=0,1", "speed=2", "0.1", "word=0", "skips=-1"])
def test_doubtful_habits_are_refused(typed):
    with pytest.raises(XlalError, match="errors"):
        Habits.parse(typed)
