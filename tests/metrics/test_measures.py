from dataclasses import asdict

import dcurves
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from evorisk.metrics import calibration, curves
from evorisk.metrics.costs import ratio_reaching, threshold
from evorisk.metrics.held_out import held_out
from evorisk.metrics.intervals import estimates
from evorisk.metrics.measures import measure
from evorisk.outcomes.target import Target
from evorisk.validation.statistics import statistics

RNG = np.random.default_rng(0)
PATIENTS = np.arange(3_000) // 3
SCORES = RNG.normal(size=1_000)[PATIENTS] + RNG.normal(0, 0.3, 3_000) - 1
CASES = RNG.random(1_000)[PATIENTS] < expit(0.7 * SCORES - 0.5)
RISKS = expit(SCORES)


def figures(rows, risks=RISKS):
    return estimates(rows, statistics(rows, risks))


def test_metrics_equal_a_hand_calculation():
    cases = np.array([1, 1, 1, 0, 0, 0, 0, 0], bool)
    risks = np.array([0.9, 0.3, 0.2, 0.4, 0.1, 0.1, 0.1, 0.1])  # The threshold is 0.2.
    assert asdict(measure(held_out(Target.of(cases), 4), risks)) == pytest.approx(
        {
            "auc": 13 / 15,
            "sensitivity": 2 / 3,
            "specificity": 4 / 5,
            "precision": 2 / 3,
            "accuracy": 6 / 8,
            "f1": 2 / 3,
            "flagged": 3 / 8,
            "cost": (4 + 1) / 8,
            "brier": (0.01 + 0.49 + 0.64 + 0.16 + 0.04) / 8,
        }
    )
    found = figures(held_out(Target.of(cases), 4), risks)
    assert found["negative_predictive_value"].value == pytest.approx(4 / 5)
    assert found["net_benefit"].value == pytest.approx((2 - 1 / 4) / 8)
    assert found["observed_over_expected"].value == pytest.approx(3 / 2.2)


@pytest.mark.parametrize("prevalence", [None, 0.03])
@pytest.mark.parametrize("risks", [RISKS, RISKS.round(1).clip(0.05, 0.95)], ids=["apart", "tied"])
def test_values_equal_scikit_learns_with_the_same_weights(risks, prevalence):
    rows = held_out(Target.of(CASES), 3).reweighted(prevalence)
    assert rows.prevalence == pytest.approx(prevalence or CASES.mean())
    found, flagged = figures(rows, risks), risks > 0.25
    for name, score, given in (
        ("auc", reference.roc_auc_score, risks),
        ("average_precision", reference.average_precision_score, risks),
        ("brier", reference.brier_score_loss, risks),
        ("sensitivity", reference.recall_score, flagged),
        ("precision", reference.precision_score, flagged),
        ("accuracy", reference.accuracy_score, flagged),
        ("f1", reference.f1_score, flagged),
    ):
        assert found[name].value == pytest.approx(score(CASES, given, sample_weight=rows.weights))


def test_the_calibration_line_and_its_intervals_equal_statsmodels_clustered_by_patient():
    found = figures(held_out(Target.of(CASES, PATIENTS), 3))
    for name, design, offset in (
        ("calibration_intercept", np.ones((3_000, 1)), SCORES),
        ("calibration_slope", sm.add_constant(SCORES), None),
    ):
        model = sm.GLM(CASES * 1, design, sm.families.Binomial(), offset)
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": PATIENTS})
        expected = [fit.params[-1], *fit.conf_int()[-1]]
        assert list(asdict(found[name]).values()) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("risks", [RISKS, np.where(CASES, 0.9, RISKS)], ids=["some", "all"])
def test_the_interval_of_a_share_is_wilsons(risks):
    found = figures(held_out(Target.of(CASES), 3), risks)["sensitivity"]
    expected = proportion_confint((risks[CASES] > 0.25).sum(), CASES.sum(), method="wilson")
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-5)


def test_the_decision_curve_equals_dcurves():
    thresholds, rows = np.arange(1, 12) / 20, held_out(Target.of(CASES), 3)
    table = pd.DataFrame({"ill": CASES * 1, "model": RISKS})
    expected = dcurves.dca(table, "ill", ["model"], thresholds=thresholds.tolist())
    benefits = {name: part["net_benefit"].to_numpy() for name, part in expected.groupby("model")}
    np.testing.assert_allclose(
        curves.decisions(rows, RISKS, thresholds).net_benefit, benefits["model"]
    )
    np.testing.assert_allclose(
        curves.net_benefit(1, 1, rows.prevalence, thresholds), benefits["all"]
    )
    assert figures(rows)["net_benefit"].value == pytest.approx(benefits["model"][4])


def test_curves_have_the_areas_and_shapes_that_they_should():
    rng = np.random.default_rng(0)
    risks, folds = rng.random(40_000), rng.integers(0, 5, 40_000)
    rows = held_out(Target.of(rng.random(40_000) < expit(0.5 * logit(risks) - 1)), 1, folds)
    found, roc, bands = figures(rows, risks), curves.roc(rows, risks), curves.bands(rows, risks)
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(found["auc"].value, abs=1e-3)
    precisions = curves.precision_recall(rows, risks).y
    assert np.mean(precisions) == pytest.approx(found["average_precision"].value, abs=0.01)
    smooth = calibration.smoothed(rows, risks)
    np.testing.assert_allclose(smooth.y, expit(0.5 * logit(smooth.x) - 1), atol=0.025)
    expected = calibration_curve(rows.cases, risks, n_bins=10, strategy="quantile")
    np.testing.assert_allclose([bands.y, bands.x], expected)
    np.testing.assert_allclose(curves.density(risks, rows.weights, 1).y, 1, atol=0.08)


@pytest.mark.parametrize(
    ("cases", "risks", "lacking"),
    [
        ([0, 0, 0, 0], [0.1, 0.2, 0.6, 0.7], {"auc", "sensitivity", "observed_over_expected"}),
        ([0, 0, 1, 1], [0.1, 0.2, 0.6, 1.0], {"calibration_slope"}),
        ([0, 1, 0, 1], [0.2, 0.2, 0.2, 0.2], {"calibration_slope", "precision"}),
    ],
    ids=["no cases", "separated", "constant"],
)
def test_what_cannot_be_estimated_is_absent_and_the_rest_is_finite(cases, risks, lacking):
    found = figures(held_out(Target.of(np.array(cases, bool)), 1), np.array(risks))
    assert not lacking & set(found)
    assert all(e.low - 1e-9 <= e.value <= e.high + 1e-9 < np.inf for e in found.values())


@pytest.mark.parametrize("share", [0.5, 0.9, 0.999])
def test_the_ratio_for_a_sensitivity_reaches_it_and_no_lower_one_does(share):
    for risks in (RISKS, RISKS.round(1).clip(0.1, 0.9)):
        ratio = ratio_reaching(share, risks, np.ones(len(risks)))
        assert (risks > threshold(ratio / 1.02)).mean() < share <= (risks > threshold(ratio)).mean()


def test_the_ratio_for_a_sensitivity_counts_a_case_by_its_weight():
    risks, weights = np.array([0.8, 0.1, 0.5, 0.2]), np.array([1.0, 1.0, 1.0, 7.0])
    assert ratio_reaching(0.5, risks, weights) == 4.01  # It flags the heavy case, at 1 / (1 + 4).


def test_a_rows_influence_on_average_precision_is_the_change_that_its_weight_makes():
    rows = held_out(Target.of(CASES), 3).reweighted(0.1)
    found = statistics(rows, RISKS.round(2))["average_precision"]
    for row in np.argsort(RISKS)[[0, 1_500, -40, -3, -2, -1]]:
        weights = rows.weights * np.where(np.arange(3_000) == row, 1 + 1e-5, 1)
        moved = reference.average_precision_score(CASES, RISKS.round(2), sample_weight=weights)
        assert found.influences[row] == pytest.approx((moved - found.value) / 1e-5, abs=1e-7)
