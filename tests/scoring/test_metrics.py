from dataclasses import asdict

import numpy as np
import pytest

from evorisk.scoring import metrics


def test_metrics_equal_a_hand_calculation():
    cases = np.array([1, 1, 1, 0, 0, 0, 0, 0], bool)
    risks = np.array([0.9, 0.3, 0.2, 0.4, 0.1, 0.1, 0.1, 0.1])  # The threshold is 0.2.
    assert asdict(metrics.measure(cases, risks, np.zeros(8, int), cost_ratio=4)) == pytest.approx(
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


def test_the_roc_curve_has_the_aucs_area_and_true_risks_are_calibrated():
    rng = np.random.default_rng(0)
    risks, folds = rng.random(20_000), rng.integers(0, 5, 20_000)
    cases = rng.random(20_000) < risks
    roc, bands = metrics.mean_roc(cases, risks, folds), metrics.calibration(cases, risks)
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(
        metrics.mean_auc(cases, risks, folds), abs=1e-3
    )
    np.testing.assert_allclose([bands.x, bands.y], [np.arange(0.05, 1, 0.1)] * 2, atol=0.03)
