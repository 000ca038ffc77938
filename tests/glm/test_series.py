"""Fits that share one information matrix, and the splines that they use."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.special import expit
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import KFold

from evorisk.glm.ridge_path import best_ridge_model
from evorisk.glm.splines import bends


@pytest.mark.parametrize(("rows", "strength"), [(200, 0.0), (200, 0.5), (2_000, 3.0)])
def test_the_chosen_ridge_gives_scikit_learns_cross_validated_regression(rows, strength):
    rng = np.random.default_rng(0)
    inputs, ridges = rng.normal(5, 2, (12, rows)), np.logspace(4, -2, 8)
    cases = rng.random(rows) < expit(strength * (inputs[0] - inputs[1]) - 1)
    splits = list(KFold(4).split(cases))
    model = best_ridge_model(inputs, cases, ridges, splits)
    theirs = LogisticRegressionCV(
        Cs=1 / ridges,
        l1_ratios=(0,),
        cv=splits,
        scoring="neg_log_loss",
        use_legacy_attributes=False,
        solver="newton-cholesky",
        tol=1e-8,
    ).fit(table := model.scaling(inputs), cases)
    np.testing.assert_allclose(
        expit(model.scores(inputs)), theirs.predict_proba(table)[:, 1], atol=2e-3
    )


@pytest.mark.parametrize("knots", [[0, 1, 5], [-1, 0.2, 0.3, 2], [1e3, 1_001, 1_004, 1_005, 1_009]])
def test_bends_are_natural_cubic_splines_that_go_on_straight(knots):
    knots = np.array(knots, float)
    values = np.linspace(knots[0] - 20, knots[-1] + 20, 500)
    spline = CubicSpline(knots, np.eye(len(knots))[1:-1], axis=1, bc_type="natural")
    inside = values.clip(knots[0], knots[-1])
    expected = spline(inside) + spline(inside, 1) * (values - inside)
    np.testing.assert_allclose(bends(values, knots), expected, atol=1e-9)


def test_knots_that_differ_only_by_rounding_give_finite_bends():
    assert np.isfinite(bends(np.linspace(-5, 5, 11), np.array([-3, -1, 0, 1e-17]))).all()
