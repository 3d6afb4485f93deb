import pytest
from pydantic import TypeAdapter

from xlal.evaluation.averages import Spread, pooled, sections
from xlal.evaluation.reliability import Bin, Reliability
from xlal.evaluation.results import Run


def gather(*runs):
    return sections(TypeAdapter(list[Run]).validate_python(runs))


def test_seeds_are_interpolated_as_far_as_the_shortest_goes(run):
    [section] = gather(run((0, 40), (100, 60)), run((0, 40), (50, 60), (150, 80), seed=1))
    curve = section.lines[0].curve("words")
    assert curve.cost.tolist() == [0, 50, 100]
    assert curve.mean.tolist() == [40, 55, 65]
    assert curve.deviation == pytest.approx([0, 50**0.5, 50**0.5])
    assert section.lines[0].curve("minutes").cost.tolist() == [0, 2, 4]


def test_one_seed_has_no_spread(run):
    [line] = gather(run())[0].lines
    assert line.spread("final.f1") == Spread(61, None)
    assert line.spread("final.ece") is line.curve("words").deviation is None


def test_the_spread_of_the_mean_is_over_seeds_not_recipes(run):
    scores = {"easy": [80, 82, 84], "hard": [20, 22, 24]}
    mean, *each = gather(
        *(run((0, f1), recipe=name, seed=seed) for name in scores for seed, f1 in enumerate(scores[name]))
    )
    assert [section.recipe for section in (mean, *each)] == [None, "easy", "hard"]
    assert mean.lines[0].spread("end.f1") == Spread(52, 2)
    assert mean.lines[0].curve("words").deviation.tolist() == [2]


def test_the_mean_leaves_out_what_did_not_run_on_every_recipe(run):
    mean, first, second = gather(
        run(recipe="a", strategy="random-words"), run(recipe="a"), run(recipe="a", seed=1), run(recipe="b")
    )
    assert [(line.label, len(line.seeds)) for line in mean.lines] == [("types", 1)]
    assert mean.lines[0].style == first.lines[1].style == second.lines[0].style != first.lines[0].style


def test_there_is_no_mean_of_recipes_that_share_no_strategy(run):
    found = gather(run(recipe="a"), run(recipe="b", strategy="random-words"))
    assert [section.recipe for section in found] == ["a", "b"]


def test_different_learners_are_different_lines(run):
    [section] = gather(run(), run(learner="finetune"))
    assert [line.label for line in section.lines] == ["types, head", "types, finetune"]


def test_a_run_listed_twice_counts_once(run):
    assert gather(run(), run()) == gather(run())


def test_pooled_bins_weigh_seeds_by_their_words():
    empty = Bin(None, None, 0)
    results = [Reliability(0, (empty, bin)) for bin in (Bin(0.5, 0, 1), Bin(0.75, 1, 3), empty)]
    assert pooled(results) == [Bin(0.6875, 0.75, 4)]
