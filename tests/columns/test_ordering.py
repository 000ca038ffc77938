import numpy as np
import pytest

from evorisk.columns.ordering import in_order, percentiles, value_counts
from evorisk.columns.repeats import repeated_tests


@pytest.mark.parametrize("rows", [1, 2, 7, 1_000])
def test_summaries_of_ordered_values_are_numpys(rows):
    values = np.random.default_rng(rows).normal(size=rows).round(1)
    ordered, percents = in_order(np.append(values, [np.nan, np.inf])), [0, 0.5, 2, 50, 98, 100]
    assert percentiles(ordered, percents) == pytest.approx(np.percentile(values, percents))
    np.testing.assert_equal(value_counts(ordered), np.unique(values, return_counts=True))


@pytest.mark.parametrize("blank", [0.0, 0.5, 0.95])
def test_a_second_unit_is_found_among_many_columns_however_seldom_it_is_given(blank):
    rng = np.random.default_rng(0)
    samples = {f"test {i}": rng.lognormal(3, 0.5, 1_000) for i in range(200)}
    samples["again"] = np.where(
        rng.random(1_000) < blank, np.nan, (samples["test 7"] / 18).round(2)
    )
    samples["alike"] = samples["test 9"] + rng.normal(0, 3, 1_000)
    assert repeated_tests(samples) == {"again": "test 7"}
