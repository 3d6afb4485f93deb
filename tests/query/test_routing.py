from xlal.query.routing import first_rank, second_opinion

ACCURACIES = {"ada": 0.95, "obi": 0.85, "eze": 0.7}


def ranks(seconds, waiting=100):
    return [first_rank(who, ACCURACIES, seconds, waiting, horizon=60) for who in ACCURACIES]


def test_the_best_questions_are_left_for_those_who_give_more_right_answers_a_second():
    assert ranks({"ada": 6, "obi": 6, "eze": 6}) == [0, 10, 20]
    assert ranks({"ada": 12, "obi": 6, "eze": 6}) == [20, 0, 10]


def test_nobody_waits_or_leaves_questions_for_the_absent():
    assert ranks({"ada": 6, "obi": 6, "eze": 6}, waiting=3) == [0, 2, 2]
    assert first_rank("eze", ACCURACIES, {"eze": 6}, 100) == 0
    assert first_rank("eze", {}, {}, 0) == 0


def test_a_newcomer_counts_as_average():
    assert first_rank("new", ACCURACIES, dict.fromkeys(ACCURACIES, 6), 100, horizon=60) == 20


def test_a_second_opinion_goes_to_the_riskiest_answer_of_just_one_other_member():
    answers = [("p", "ada"), ("q", "obi"), ("q", "eze"), ("r", "obi"), ("s", "eze"), ("t", "eze"), ("t", "")]
    answers += [("u", ""), ("v", "obi")]
    risks = [0.6, 0.9, 0.9, 0.2, 0.5, 1.0, 0.0, 0.8]
    assert [second_opinion(who, answers, risks) for who in ("ada", "obi")] == [4, 0]
    assert second_opinion("ada", answers[:3], risks) is None


def test_a_corrected_answer_counts_as_it_now_stands():
    assert second_opinion("ada", [("p", "obi"), ("q", "obi"), ("p", "obi")], [0.9, 0.5, 0.1]) == 1
