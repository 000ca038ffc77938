import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk import InputError
from evorisk.studies.sample_size import rows_needed

RNG = np.random.default_rng(0)
ILL = RNG.random(1_000) < 0.2
BASE = pl.DataFrame({"bmi": RNG.normal(27 + ILL, 4).round(1), "ill": ILL})


def topics(values, **options):
    found = evorisk.audit(BASE.with_columns(x=pl.Series(values)), target="ill", **options)
    return {(f.level, f.topic) for f in found.findings if f.columns == ("x",)}


@pytest.mark.parametrize(
    "values",
    [
        np.where(ILL, RNG.normal(60, 9, 1_000), np.nan),
        np.where(ILL, RNG.uniform(7.5, 12, 1_000), RNG.uniform(4, 7.5, 1_000)),
        2 * RNG.integers(0, 7, 1_000) + ILL,
        np.where(ILL ^ (np.arange(1_000) < 3), "insulin", "none"),
    ],
    ids=["blanks", "the defining test", "interleaved codes", "a label with three slips"],
)
def test_a_column_that_gives_the_outcome_away_stops_the_fit_until_it_is_named(values):
    table = BASE.with_columns(x=pl.Series(values))
    with pytest.raises(InputError, match=r'(?s)"x" is a leak.*--drop "x"'):
        evorisk.fit(table, target="ill", folds=0)
    assert "x" not in evorisk.fit(table, target="ill", folds=0, drop="x").model.importance_
    kept = evorisk.fit(table, target="ill", folds=2, keep="x")
    assert {"leak"} <= {finding.topic for finding in kept.findings}


def test_a_strong_test_only_warns_and_a_near_perfect_model_is_doubted():
    assert topics(RNG.normal(2.5 * ILL)) == {("warning", "strong column")}
    table = BASE.with_columns(pl.Series(name, RNG.normal(2.5 * ILL)) for name in "abc")
    assert evorisk.fit(table, target="ill", folds=2).findings[0].topic == "suspicious AUC"


def test_a_spike_of_zeros_is_named_until_it_is_blanked():
    insulin = np.where(RNG.random(1_000) < 0.3, 0, RNG.integers(40, 300, 1_000))
    assert topics(insulin) == {("warning", "zeros")}
    assert topics(insulin, missing={"x": 0}) == set()
    assert topics(RNG.exponential(30, 1_000).round() * (insulin > 0)) == set()


def test_an_impossible_value_is_named_but_a_skewed_test_is_not():
    assert topics([455, *RNG.integers(18, 90, 999).tolist()]) == {("warning", "impossible")}
    assert topics(RNG.lognormal(3, 0.8, 1_000)) == set()


def test_dropping_a_test_drops_its_other_units_and_patterns_match():
    glucose = RNG.integers(70, 200, 1_000)
    table = BASE.with_columns(
        mg=glucose, mmol=(glucose / 18).round(1), time_a=1 * ILL, TIME_B=1 * ILL
    )
    found = evorisk.audit(table, target="ill", drop=["mg", "time_*"])
    assert [column.name for column in found.columns if column.kind != "ignored"] == ["bmi"]


def test_sample_size_follows_rileys_formula():
    # At a prevalence of one half the greatest Cox-Snell R-squared is 0.75, so 0.1125 is assumed.
    assert rows_needed(20, 0.5) == int(20 / (0.1 * -np.log(1 - 0.1125 / 0.9))) + 1 == 1_498
    assert rows_needed(1, 0.5) == 385
