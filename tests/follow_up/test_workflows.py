import json

import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk import InputError

TIMED = {"target": "ill", "time": "years", "horizon": "5y"}
QUICK = {"folds": 2, "settings": {"generations": 2}}


@pytest.fixture(scope="module")
def table(centre):
    return centre(3_000, 0, deaths=0).table.drop("died").rename({"years": "follow-up years"})


@pytest.fixture(scope="module")
def run(table, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    options = TIMED | {"time": "follow-up years", "against": "old=age", "subgroups": "age"}
    return evorisk.fit(table, **options, **QUICK, bootstrap=3, out=folder), folder


def test_the_report_is_at_the_horizon(run, centre):
    results, folder = run
    page, record = (
        (folder / "report.html").read_text(),
        json.loads((folder / "results.json").read_text()),
    )
    assert "Intervals for the hazard ratios" in page
    for words in ("ill within 5 years", "Hazard ratio", "Harrell", "spline Cox", "at risk"):
        assert words in page
    assert record["prevalence"] == pytest.approx(centre(3_000, 0, deaths=0).risks.mean(), rel=0.1)
    assert record["validation"]["observed_over_expected"] == pytest.approx(1, abs=0.1)
    assert record["odds_ratios"]["ratio"] == "hazard ratio"
    assert "this is the risk within 5 years" in results.model.text_
    assert len(evorisk.plots.incidence(results).axes[0].lines) >= 2


@pytest.mark.parametrize("form", ["python", "r", "sql", "html", "latex"])
def test_an_export_states_the_horizon(run, form, tmp_path):
    evorisk.export(run[0].model, to=form, out=tmp_path / "export")
    assert "within 5 years" in (tmp_path / "export").read_text()


def test_recalibration_mends_another_hospitals_faster_clock_in_other_units(run, centre):
    other = centre(6_000, 1, deaths=0).table.drop("died")
    other = other.with_columns(months=12 * pl.col("years") * 0.7).drop("years")
    found = evorisk.evaluate(run[0].model, other, time="months", recalibrate=True)
    assert found.validation.model.estimates["observed_over_expected"].low > 1.1
    local = found.transfer.recalibrated.model
    again = evorisk.evaluate(local, other, time="months")
    assert again.validation.model.estimates["observed_over_expected"].value == pytest.approx(
        1, abs=0.04
    )


def test_a_model_is_judged_at_no_other_horizon(run, table):
    with pytest.raises(InputError, match="hold within 5 years"):
        evorisk.evaluate(run[0].model, table, horizon="3y")


def test_compare_and_sweep_use_the_time(centre):
    table, options = centre(1_500, 0).table, TIMED | {"competing": "died=1"}
    compared = evorisk.compare(
        table, **options, methods=["logistic", "boosting"], selection="without", folds=2
    )
    assert compared.entries[0].title == "Cox"
    swept = evorisk.sweep(table, **options, costs=[4], runs=1, grid={"generations": [2]})
    assert min(entry.metrics.auc for entry in compared.entries) > 0.62
    assert swept.trials[0].test.auc > 0.62


def test_a_follow_up_time_stops_a_fit_until_it_is_used_or_dropped_by_name(table):
    for options in ({}, {"use": ["age", "marker"]}):
        with pytest.raises(InputError, match='time="follow-up years"'):
            evorisk.fit(table, target="ill", folds=0, **options)
    assert evorisk.fit(table, target="ill", folds=0, drop="follow-up years").model.importance_


def test_later_events_are_found_by_their_times_and_earlier_ones_are_not(centre):
    table, rng = centre(3_000, 0).table, np.random.default_rng(0)
    onset = rng.exponential(15, len(table)) * (rng.random(len(table)) > 0.05)
    table = table.with_columns(
        GOUT=(onset < table["years"].to_numpy()).astype(int),
        PREVGOUT=(onset == 0).astype(int),
        TIMEGOUT=np.minimum(onset, table["years"].to_numpy()),
    )
    stops = [f for f in evorisk.audit(table, **TIMED).findings if f.topic == "later events"]
    assert [set(stop.columns) for stop in stops] == [{"died", "GOUT", "TIMEGOUT"}]


def test_only_an_input_that_censoring_depends_on_is_named(centre):
    found = evorisk.audit(centre(6_000, 0, deaths=0.1).table, **TIMED, competing="died=1").findings
    assert [f.columns for f in found if f.topic == "censoring"] == [("assay",)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": "30y"}, r"longest that would do is \d"),
        ({"horizon": None}, "Give both"),
        ({"horizon": "soon"}, "such as 10y"),
        ({"time": "assay"}, "does not say its unit"),
        ({"competing": "died=2"}, "has no value"),
        ({"prevalence": 0.1}, "cannot be used with follow-up"),
        ({"weights": "years"}, "both the follow-up time and the weights"),
    ],
)
def test_a_mistake_is_named(centre, options, message):
    with pytest.raises(InputError, match=message):
        evorisk.fit(centre(500, 0).table, **TIMED | options)


def test_scaling_the_weights_changes_no_figure(centre):
    table = centre(1_500, 0).table.drop("years", "died")
    weights = np.random.default_rng(0).uniform(1, 9, len(table))
    first, second, plain = (
        evorisk.fit(table.with_columns(w=w), target="ill", weights="w", **QUICK).validation.model
        for w in (weights, 1_000 * weights, np.ones(len(table)))
    )
    for name, estimate in first.estimates.items():
        assert vars(second.estimates[name]) == pytest.approx(vars(estimate))
    widths = [found.estimates["auc"].high - found.estimates["auc"].low for found in (first, plain)]
    assert widths[0] > widths[1]


def test_framinghams_later_events_stop_the_fit(data):
    options = {"target": "CVD", "where": "PERIOD == 1 and PREVCHD == 0 and PREVSTRK == 0"}
    with pytest.raises(InputError, match='time="TIMECVD"'):
        evorisk.fit(data / "frmgham2.csv", **options)
    options |= {"time": "TIMECVD", "horizon": 3652, "competing": "DEATH=1"}
    (stop,) = (
        f for f in evorisk.audit(data / "frmgham2.csv", **options).findings if f.level == "stop"
    )
    events = {"ANGINA", "HOSPMI", "MI_FCHD", "ANYCHD", "STROKE", "HYPERTEN"}
    assert {name for name in stop.columns if not name.startswith("TIME")} == events


def test_a_site_with_short_follow_up_is_judged_by_its_own_censoring(centre):
    people = centre(12_000, 0, deaths=0)
    brief = pl.int_range(pl.len()) % 20 == 0
    site = (
        pl.when(brief).then(pl.lit("new")).otherwise(pl.Series(np.where(people.is_late, "B", "A")))
    )
    years = pl.when(brief).then(pl.col("years").clip(0, 2)).otherwise("years")
    table = people.table.drop("died", "assay").with_columns(
        site=site, years=years, ill=pl.col("ill") * (years == pl.col("years"))
    )
    results = evorisk.fit(table, **TIMED, **QUICK, subgroups="site", drop="site")
    found = {stratum.name: stratum.estimates for stratum in results.validation.subgroups["site"]}
    assert not found.pop("new")
    ratios = [estimates["observed_over_expected"].value for estimates in found.values()]
    assert ratios == pytest.approx([1, 1], abs=0.1)


@pytest.mark.parametrize(
    "later",
    [
        pl.col("years").floor() + 1,
        (pl.col("age") + pl.col("years")).round(),
        pl.col("ill") * (pl.int_range(pl.len()) % 3 == 0),
    ],
)
def test_what_follow_up_gives_rise_to_stops_the_fit_and_crashes_none(centre, later):
    table = centre(1_200, 0, deaths=0).table.drop("died").with_columns(extra=later)
    found = evorisk.audit(table, **TIMED).findings
    assert [f.columns for f in found if f.topic == "later events"] == [("extra",)]
    assert "extra" in evorisk.fit(table, **TIMED, folds=0, keep="extra").model.importance_


@pytest.mark.parametrize(
    ("years", "message"),
    [
        (pl.when(pl.col("ill") == 1).then("years"), "blank for 0% of those with the event"),
        (pl.format("{} months", (12 * pl.col("years")).round()), "Give it one unit"),
    ],
)
def test_times_that_would_give_wrong_risks_are_refused(centre, years, message):
    with pytest.raises(InputError, match=message):
        evorisk.fit(centre(500, 0).table.drop("died").with_columns(years=years), **TIMED)


def test_a_study_that_ends_on_day_1825_is_one_of_five_years(centre):
    table = centre(1_000, 0, deaths=0).table
    days, ill = (365 * pl.col("years")).clip(0, 1_825), pl.col("ill") * (pl.col("years") <= 5)
    table = table.select("age", "marker", ill, days=days)
    results = evorisk.fit(table, **TIMED | {"time": "days"}, folds=0)
    assert (results.study.positives, results.study.outcome.timing.span) == (
        table["ill"].sum(),
        "5 years",
    )


@pytest.mark.parametrize("header", ["fu_months", "OS time", "tte", "Nachbeobachtung (Tage)"])
def test_follow_up_has_many_headers(table, header):
    found = evorisk.audit(table.rename({"follow-up years": header}), target="ill").findings
    assert [f.columns for f in found if f.topic == "follow-up"] == [(header,)]


@pytest.mark.parametrize("where", ["years >= 5 or ill == 1", "age > 40 and years > 1", "died == 0"])
def test_people_are_not_chosen_by_how_their_follow_up_went(centre, where):
    with pytest.raises(InputError, match=r"not known at the examination.*would bias every risk"):
        evorisk.audit(centre(1_000, 0).table, **TIMED, competing="died=1", where=where)


def test_evaluate_knows_the_follow_up_that_where_must_not_use(run, table):
    with pytest.raises(InputError, match="would bias every risk"):
        evorisk.evaluate(run[0].model, table, where="`follow-up years` > 2")


def with_times(table, time, rows):
    return table.with_columns(table["years"].clone().scatter(range(rows), time))


def test_those_who_had_no_follow_up_may_be_left_out(centre):
    table = with_times(centre(1_000, 0).table, 0.0, 30)
    found = evorisk.audit(table, **TIMED, competing="died=1", where="years > 0")
    assert found.rows == (table["years"] > 0).sum() <= 970


@pytest.mark.parametrize(("code", "rows"), [(99_999, 1), (99_999, 40), (99, 12), (5_000, 1)])
def test_a_code_among_the_times_is_asked_about(centre, code, rows):
    table, options = with_times(centre(1_000, 0).table, code, rows), TIMED | {"drop": "died"}
    with pytest.raises(InputError, match=f"has the time {code} in {rows} of the rows"):
        evorisk.audit(table, **options)
    assert evorisk.audit(table, **options, missing={"years": code}).rows == 1_000 - rows
    assert evorisk.audit(table, **options, keep="years").rows == 1_000


def test_an_estimator_refuses_a_code_among_the_times(centre):
    made = centre(1_000, 0)
    with pytest.raises(InputError, match="time has 99999"):
        made._replace(table=with_times(made.table, 99_999, 3)).fit(evorisk.FormulaClassifier())
