"""Numbers that stand for "missing"."""

import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk import InputError
from evorisk.columns.codes import ambiguous_code, missing_codes

RNG = np.random.default_rng(0)
GLUCOSE = RNG.normal(105, 20, 600).round()
ILL = RNG.random(600) < 1 / (1 + np.exp(6 - GLUCOSE / 20))
QUICK = {"target": "y", "folds": 0, "settings": {"generations": 0}}


def table(glucose):
    age = np.random.default_rng(1).integers(30, 80, 600)
    return pl.DataFrame({"glucose": glucose, "age": age, "y": ILL})


@pytest.mark.parametrize("code", [999, 9999, 7777, 888, 999.9, -9, -1, -99])
@pytest.mark.parametrize("share", [0.01, 0.1, 0.7])
def test_a_pile_far_from_a_measurement_is_as_good_as_blank(code, share):
    coded = np.arange(600) < 600 * share
    with_code, blank = (table(np.where(coded, cell, GLUCOSE)) for cell in (code, np.nan))
    results = evorisk.fit(with_code, **QUICK)
    found, expected = (
        results.model.assess(with_code),
        evorisk.fit(blank, **QUICK).model.assess(blank),
    )
    assert found.drop("notes").equals(expected.drop("notes"))
    assert results.model.risks(with_code[0]) == results.model.risks(blank[0])
    assert f"{code:g} means blank" in results.model.text_
    assert any(f"a pile of {code:g}" in finding.message for finding in results.findings)


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2] * 50 + [7] * 3 + [9] * 6, [7, 9]),
        ([*RNG.uniform(0.1, 2, 300).round(1), 9.9, 9.9, 9.9], [9.9]),
        ([*RNG.normal(0, 1, 300).round(2), *[-999] * 9], [-999]),
        ([1, 2, 3, 4, 5] * 50 + [7] * 5 + [9] * 6, [7, 9]),
        ([*RNG.normal(-1, 1.2, 300).round(1), *[-9] * 30], [-9]),
        ([1, 2, 3, 4, 5] * 50 + [-1] * 20, [-1]),
        ([*range(30)] * 9 + [-1] * 20 + [-9] * 9, [-9, -1]),
        (RNG.normal(2, 3.5, 1_500).round(), []),  # base excess
        ([-5, -4, -2, -1, 0, 1, 2, 3] * 20, []),
        ([-2, -1, 1, 2] * 20, []),
        ([1, 2, 3, 4, 5] * 2 + [7, 8, 9] * 80, []),  # Apgar scores
        ([0, 3, 6, 9] * 20, []),
        ([0, 25, 50, 99] * 20, []),
        ([0, 1, 2, 3] * 30 + [7] * 40, []),  # days in a week
        ([*range(1, 10)] * 20, []),
        ([-2, -1, 0, 1, 2] * 20, []),
        ([-1, 1] * 50, []),
        (RNG.normal(0, 4, 900).round(), []),
        ([95, 96, 97, 98, 98, 99, 99, 99] * 20, []),
        (RNG.integers(18, 100, 900), []),
    ],
)
def test_only_a_code_is_taken_for_one(values, codes):
    values = np.array(values, float)
    assert missing_codes(values) == codes
    assert codes or ambiguous_code(*np.unique(values, return_counts=True)) is None


def test_a_pile_that_values_run_up_to_stops_the_fit_until_the_user_says_what_it_is():
    ceiling = table(np.exp(GLUCOSE / 19).round().clip(max=999))
    with pytest.raises(InputError, match=r'999.*keep=\["glucose"\].*missing={"glucose": "999"}'):
        evorisk.fit(ceiling, **QUICK)
    real = evorisk.fit(ceiling, keep="glucose", **QUICK).model
    assert real.assess(pl.DataFrame({"glucose": [999], "age": [50]}))["high_risk"].item() == 1
    coded = evorisk.fit(ceiling, missing={"glucose": 999}, **QUICK).model
    assert coded.columns_[0].own_codes == ("999",)


def test_a_pile_that_only_a_new_table_has_is_blank_too():
    model, coded = evorisk.fit(table(GLUCOSE), **QUICK).model, np.arange(600) < 60
    with_code, blank = (table(np.where(coded, cell, GLUCOSE)) for cell in (999, np.nan))
    assert model.assess(with_code).drop("notes").equals(model.assess(blank).drop("notes"))
    assert "glucose 999 means blank, taken as" in model.assess(with_code)["notes"][0]


def test_a_result_that_the_laboratory_flagged_is_no_code():
    cells = [f"{value:g}" for value in GLUCOSE]
    model = evorisk.fit(table(["999"] * 60 + cells[60:]), **QUICK).model
    rows = pl.DataFrame({"glucose": ["999 H", "999↑", ">999"], "age": [50] * 3})
    assert model.assess(rows).select("risk", "high_risk").rows() == [(None, 1)] * 3
    exec(evorisk.export(model, "python"), exported := {})
    assert [exported["assess"](row)["high_risk"] for row in rows.to_dicts()] == [1] * 3
    flagged = evorisk.fit(table(["999 H"] * 60 + cells[60:]), **QUICK).model
    assert flagged.columns_[0].own_codes == ()


def test_a_negative_age_is_refused_unless_it_is_a_code():
    def with_ages(cell):
        return table(GLUCOSE).with_columns(age=pl.Series([cell] * 6 + [*range(30, 84)] * 11))

    with pytest.raises(InputError, match="negative age in 6 of the rows"):
        evorisk.fit(with_ages(-30), **QUICK)
    assert evorisk.fit(with_ages(-9), **QUICK).model.columns_[1].missing_codes == ("-9",)
