import pytest

import xlal


@pytest.fixture(scope="module")
def simulate(tiny_source, pool, held_out):
    def simulate(out, **options):
        defaults = {
            "pool": pool,
            "test": held_out,
            "source": tiny_source,
            "budget": "250w",
            "consolidate": False,
        }
        return xlal.simulate(out=out, **defaults | options)["runs"]

    return simulate
