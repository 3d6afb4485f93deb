from itertools import islice

import pytest

from xlal import XlalError
from xlal.query.costs import Budget, Cost


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("1000w", "1000w"), ("1,000 Words", "1000w"), ("60m", "60m"), ("7.5 min", "7.5m"), ("1h", "60m")],
)
def test_budgets_as_typed(typed, meant):
    assert str(Budget.parse(typed)) == meant


@pytest.mark.parametrize("typed", ["1000", "w", "-5w", "1.000w", "1,5h", "1000s"])
def test_doubtful_budgets_are_refused(typed):
    with pytest.raises(XlalError, match="1000w or 60m"):
        Budget.parse(typed)


def test_refits_come_half_as_often_later():
    def refits():
        words = 0
        while True:
            yield (words := Budget.parse("1500w").next_refit(Cost(words=words + 2)))

    assert list(islice(refits(), 13)) == [*range(100, 1001, 100), 1200, 1400, 1500]


def test_modelled_minutes():
    assert Cost(questions=2, words=20, entities=3).minutes == pytest.approx(18 / 60)
