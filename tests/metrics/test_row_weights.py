from dataclasses import asdict

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import gaussian_kde
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.proportion import proportion_confint

from evorisk.cohorts.strata import Strata
from evorisk.metrics import calibration, curves
from evorisk.metrics.held_out import held_out
from evorisk.metrics.intervals import estimates
from evorisk.metrics.weighting import quantiles
from evorisk.outcomes.target import Target
from evorisk.validation.cross_validation import Validation
from evorisk.validation.performance import summarise
from evorisk.validation.statistics import statistics

RNG = np.random.default_rng(0)
ROWS = np.arange(1_200)
RISKS = expit(RNG.normal(-1, 1.2, 1_200)).round(3)
CASES = RNG.random(1_200) < RISKS
# The rows that the risks misjudge weigh more, so a figure that ignores the weights is far out.
WEIGHTS = RNG.integers(1, 4, 1_200) * np.where((RISKS > 0.3) == CASES, 1, 4)
WEIGHTED = held_out(Target.of(CASES, weights=WEIGHTS.astype(float)), 3)


def numbers(value):
    """List every number in some nested dictionaries and lists."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [number for part in value for number in numbers(part)]
    return [] if value is None or isinstance(value, str) else [value]


def summary(weights, prevalence, kept=ROWS):
    patients, risks = kept // 2, RISKS[kept]
    rows = held_out(Target.of(CASES[kept], patients, weights[kept]), 3, patients % 3)
    validation = Validation(kept, rows.reweighted(prevalence), risks, {"coarse": risks.round(1)})
    # In the last stratum the risks part the classes, so that its figures lie at their bounds.
    apart = ((RISKS > 0.25) == CASES) & (ROWS > 900)
    wards = Strata("Ward", ("a", "b", "c"), np.where(apart, 2, ROWS % 2))
    return numbers(asdict(summarise(validation, [wards])))


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("factor", [1e-7, 1e5])
def test_multiplying_all_weights_changes_nothing(factor, prevalence):
    expected = summary(WEIGHTS.astype(float), prevalence)
    assert summary(WEIGHTS * factor, prevalence) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("weights", [WEIGHTS, np.ones(1_200)], ids=["uneven", "even"])
def test_a_weight_of_zero_equals_dropping_the_row(weights, prevalence):
    kept = (ROWS % 7 > 2) & (RISKS < 0.8)
    expected = summary(weights.astype(float), prevalence, ROWS[kept])
    assert summary(np.where(kept, weights, 0.0), prevalence) == pytest.approx(expected, abs=1e-9)


def test_a_class_without_weight_is_as_if_absent():
    rows = held_out(Target.of(CASES, weights=np.where(CASES, 0.0, WEIGHTS)), 3)
    assert set(statistics(rows, RISKS)) == set(statistics(rows[~CASES], RISKS[~CASES]))


def test_whole_weights_give_the_figures_of_repeated_rows():
    copies = np.repeat(ROWS, WEIGHTS)
    repeated = held_out(Target.of(CASES[copies], copies), 3)
    found = estimates(WEIGHTED, statistics(WEIGHTED, RISKS))
    for name, expected in estimates(repeated, statistics(repeated, RISKS[copies])).items():
        ours, theirs = asdict(found[name]), asdict(expected)
        if name == "average_precision":  # Its lower limit allows for unequal weights.
            assert ours.pop("low") < theirs.pop("low")
        assert ours == pytest.approx(theirs, abs=1e-5), name


def test_values_equal_scikit_learns():
    found, flagged = statistics(WEIGHTED, RISKS), RISKS > 0.25
    for name, score, given in (
        ("auc", reference.roc_auc_score, RISKS),
        ("average_precision", reference.average_precision_score, RISKS),
        ("brier", reference.brier_score_loss, RISKS),
        ("sensitivity", reference.recall_score, flagged),
        ("f1", reference.f1_score, flagged),
    ):
        assert found[name].value == pytest.approx(score(CASES, given, sample_weight=WEIGHTS)), name
    line = LogisticRegression(C=1e9, tol=1e-10).fit(logit(RISKS)[:, np.newaxis], CASES, WEIGHTS)
    assert found["calibration_slope"].value == pytest.approx(line.coef_.item(), abs=1e-5)


def test_the_roc_and_precision_recall_curves_are_those_of_repeated_rows():
    copies = np.repeat(ROWS, WEIGHTS)
    repeated = held_out(Target.of(CASES[copies]), 3)
    for curve in (curves.roc, curves.precision_recall):
        np.testing.assert_allclose(curve(WEIGHTED, RISKS).y, curve(repeated, RISKS[copies]).y)


def test_the_decision_curve_equals_a_hand_calculation():
    rows = held_out(Target.of(np.array([1, 1, 0, 0], bool), weights=np.array([1.0, 3, 2, 4])))
    found = curves.decisions(rows, np.array([0.9, 0.5, 0.6, 0.1]), np.array([0.5, 0.2]))
    assert found.sensitivity == pytest.approx([1 / 4, 1])
    assert found.specificity == pytest.approx([4 / 6, 4 / 6])
    assert found.net_benefit == pytest.approx([(1 - 2) / 10, (4 - 2 / 4) / 10])


def test_a_folds_share_follows_its_weight():
    target = Target.of(np.array([1, 0, 1, 0], bool), weights=np.array([1.0, 1, 3, 3]))
    rows = held_out(target, folds=np.array([0, 0, 1, 1]))
    assert [share for _, share in rows.scorable()] == pytest.approx([1 / 4, 3 / 4])


def test_quantiles_are_those_of_repeated_rows():
    shares = np.array([0.01, 0.3, 0.5, 0.99])
    expected = np.quantile(np.repeat(RISKS, WEIGHTS), shares, method="inverted_cdf")
    np.testing.assert_array_equal(quantiles(RISKS, WEIGHTS / 7, shares), expected)


def test_bands_and_the_calibration_curve_are_those_of_repeated_rows():
    # Both classes have the same weights, since bands and knots keep the rows' mix of the classes.
    by_risk = np.argsort(RISKS)
    rows = np.concatenate([by_risk[CASES[by_risk]][:300], by_risk[~CASES[by_risk]][-300:]])
    cases, risks, weights = CASES[rows], RISKS[rows], np.tile(np.repeat([4, 2, 1], 100), 2)
    weighted = held_out(Target.of(cases, weights=weights.astype(float)))
    copies = np.repeat(np.arange(600), weights)
    repeated = held_out(Target.of(cases[copies], copies))
    for curve in (curves.bands, calibration.smoothed):
        expected = numbers(asdict(curve(repeated, risks[copies])))
        assert numbers(asdict(curve(weighted, risks))) == pytest.approx(expected, abs=0.01)


def test_the_density_equals_scipys():
    risks = 0.3 + 0.4 * RISKS  # away from the ends, where the histogram is reflected
    weights = np.where(RISKS > 0.4, 5.0, 1.0)
    found = curves.density(risks, weights, 1)
    expected = gaussian_kde(risks, lambda kde: 0.9 * kde.neff**-0.2, weights)(found.x)
    np.testing.assert_allclose(found.y, expected, atol=0.1)


def test_the_interval_at_a_bound_rests_on_the_effective_number_of_rows():
    cases, weights = np.array([1, 1, 1, 1, 0], bool), np.array([1.0, 1, 1, 5, 2])
    rows = held_out(Target.of(cases, weights=weights))
    found = estimates(rows, statistics(rows, np.where(cases, 0.9, 0.1)))["sensitivity"]
    effective = 8**2 / 28
    expected = proportion_confint(effective, effective, method="wilson")
    assert (found.low, found.high) == pytest.approx(expected)
