import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk import InputError
from evorisk.auditing.sample_size import rows_needed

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
    with pytest.raises(InputError, match=r'(?s)"x" is a leak.*drop=\["x"\]'):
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


def test_a_negative_cell_hides_no_spike_of_zeros():
    weights = np.where(RNG.random(1_000) < 0.3, 0, RNG.normal(70, 12, 1_000).round(1))
    assert topics([-30.0, *weights[1:]]) == {("warning", "zeros"), ("warning", "impossible")}


@pytest.mark.parametrize(
    ("levels", "alike"),
    [
        (["M", "Masculino", "F"], True),
        (["Current", "Current smoker", "Never"], True),
        (["Ex-smoker", "ex smoker", "Never"], True),
        (["Yes", "Y", "No"], True),
        (["A+", "A-", "AB+", "O+"], False),
        (["I", "II", "III", "IV"], False),
        (["No", "Normal", "Other", "Other Hispanic"], False),
    ],
)
def test_levels_that_look_like_one_thing_are_pointed_out(levels, alike):
    assert (("warning", "synonyms") in topics(RNG.choice(levels, 1_000))) == alike


@pytest.mark.parametrize(
    ("dates", "level"),
    [
        (["2021-02-04", "2021-05-10", "2021-03-05"], "warning"),
        (["4-Feb", "Oct-20"], "warning"),
        (["44231", "44326"], "stop"),
    ],
)
def test_ranges_that_excel_made_dates_are_named(dates, level):
    assert (level, "ranges as dates") in topics(RNG.choice(["0-1", "0-2", *dates], 1_000))


def test_blanks_are_counted_in_an_ignored_column_and_in_the_outcome(cli):
    died = [f"2020-03-{n + 1:02}" for n in range(10)] + ["NA"] * 990
    ill = pl.when(pl.int_range(1_000) < 980).then("ill")
    BASE.with_columns(died=pl.Series(died), ill=ill).write_csv("t.csv")
    assert evorisk.audit("t.csv").columns[-1].blanks == 990
    assert "Left out for a blank outcome: 20." in cli("audit", "t.csv", "--target", "ill").out


WIDE = pl.DataFrame(
    {
        "Patient ID": range(200),
        "age": RNG.integers(20, 80, 200),
        "ill": ILL[:200],
        **{
            n: RNG.normal(m, m / 8, 200).round(1)
            for n, m in {"glu": 5, "bmi": 27, "hb": 130}.items()
        },
    }
)
TESTS = ["glu", "bmi", "hb"]


def one_row_a_test(test, result):
    return WIDE.unpivot(TESTS, index=WIDE.columns[:3], variable_name=test, value_name=result)


def one_row_a_form():
    return pl.concat([WIDE.drop(TESTS), WIDE["Patient ID", *TESTS]], how="diagonal")


@pytest.mark.parametrize(
    ("table", "words"),
    [
        (one_row_a_test("Test", "Result"), "one row for each test"),
        (one_row_a_test("Untersuchung", "Wert"), "one row for each test"),
        (one_row_a_test("Test", "Result").drop("Patient ID"), "one row for each test"),
        (one_row_a_form(), "one row for each form"),
        (
            one_row_a_form().with_columns(
                redcap_repeat_instrument=pl.when(pl.col("age").is_null()).then(pl.lit("labs"))
            ),
            "REDCap",
        ),
    ],
)
def test_a_table_of_another_shape_stops_the_fit(table, words):
    with pytest.raises(InputError, match=words):
        evorisk.fit(table, target="ill", folds=0)
    assert words in evorisk.audit(table, target="ill").leaks[0].message


def test_repeat_visits_are_no_other_shape():
    visits = [
        WIDE.with_columns(pl.col(TESTS).shuffle(n), visit=n, month=12 * n + RNG.normal(0, 1, 200))
        for n in range(3)
    ]
    assert not evorisk.audit(pl.concat(visits), target="ill").leaks
