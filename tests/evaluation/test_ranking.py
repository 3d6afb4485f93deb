import pytest
from scipy.stats import ttest_1samp

from xlal.evaluation.report import ranked_results


def test_areas_are_taken_as_far_as_the_shortest_run_goes(run):
    early = run((0, 40), (50, 60), (100, 60), strategy="early")
    late = run((0, 40), (200, 80), strategy="late")
    ranked = ranked_results([late, early], 65)
    assert (ranked["words"]["span"], ranked["minutes"]["span"]) == (100, 4)
    assert ranked["words"]["places"] == [
        {"label": "early", "area": 55, "interval": None, "f1": 60, "to_target": None},
        {"label": "late", "area": 50, "interval": None, "f1": 60, "to_target": 125},
    ]
    assert [each["to_target"] for each in ranked_results([late, early], 30)["minutes"]["places"]] == [0, 0]
    assert ranked_results([late, early], None)["words"]["target"] == 76


def test_the_interval_is_for_seeds_and_owes_nothing_to_gaps_between_languages(run):
    def interval(*levels):
        runs = [
            run((0, level + luck), (100, level + luck), seed=seed, recipe=str(level))
            for level in levels
            for seed, luck in enumerate((0, 1, 5))
        ]
        return ranked_results(runs, None)["words"]["places"][0]["interval"]

    assert interval(50) == pytest.approx(list(ttest_1samp([50, 51, 55], 0).confidence_interval()))
    assert interval(20, 80) == pytest.approx(interval(49, 51))
    assert interval(50)[0] < interval(20, 80)[0] < 52


def test_extra_names_are_a_row_beside_the_plain_run_and_not_averaged_with_it(run):
    runs = [run((0, 40), (100, 40), recipe="yor (dev)"), run((0, 60), (100, 60), recipe="yor + names (dev)")]
    places = ranked_results(runs, None)["words"]["places"]
    assert [(each["label"], each["area"]) for each in places] == [("types + names", 60), ("types", 40)]
