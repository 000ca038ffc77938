"""Each shortcut of the search, against the plain calculation that it stands for."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from evorisk import FormulaClassifier
from evorisk.columns.column import Column, Quantity
from evorisk.glm.loss import LogisticLoss
from evorisk.glm.newton import fit_weights
from evorisk.learning.sample import Sample
from evorisk.models.formula.constraints import Constraints
from evorisk.models.formula.search.candidates import LINE, Candidates, round_values
from evorisk.models.formula.search.information import narrow_information
from evorisk.models.formula.search.offers import best_offer
from evorisk.models.formula.search.penalties import Penalties
from evorisk.models.formula.search.regression import Regression
from evorisk.models.formula.search.score_test import ProductTest, ScoreTest
from evorisk.models.formula.search.shapes import Shaping, best_bends
from evorisk.outcomes.target import Target
from evorisk.runtime.waiting import ThreadPool

RNG = np.random.default_rng(0)
RANGES = [(1.0, 3.0), (1.0, 3.0), (1e4, 1e4 + 9), (1e-9, 3e-9)]
INPUTS = np.array([RNG.uniform(*ends, 3_000) for ends in RANGES])
INPUTS[1] = (INPUTS[0] + INPUTS[1]) / 2
CASES = RNG.random(3_000) < expit(0.5 * INPUTS[1] - 1.5)
COLUMNS = tuple(
    Column(name, "number", (Quantity(name, ends[0], ends, ends),))
    for name, ends in zip("abcd", RANGES, strict=True)
)
LOSS = LogisticLoss(CASES)


@pytest.fixture(scope="module")
def candidates():
    sample, constraints = Sample(COLUMNS, INPUTS, Target.of(CASES)), constraints_of()
    return Candidates(sample, constraints, CASES - CASES.mean()).every(ThreadPool(1))


def constraints_of():
    return Constraints(FormulaClassifier(), COLUMNS)


def line(regression, candidates, candidate, without=()):
    penalties = Penalties(constraints_of(), candidates, Regression.constant(LOSS, 1), 1, 0)
    return best_offer(ScoreTest(regression), candidate, without, penalties, symbols=1)


def fitted(candidates, chosen, ridge=1e-6):
    regression = Regression.constant(LOSS, ridge)
    for candidate in chosen:
        offer = line(regression, candidates, candidate)
        regression = regression.changed((), offer.part, offer.values)
    return regression


def test_weights_equal_scikit_learns_at_the_same_penalty(candidates):
    regression = fitted(candidates, candidates[1:3], ridge=25.0)
    theirs = LogisticRegression(C=1 / 25, tol=1e-10).fit(regression.design[1:].T, CASES)
    np.testing.assert_allclose(
        regression.fit.weights, [*theirs.intercept_, *theirs.coef_[0]], atol=1e-4
    )


def test_a_separable_table_converges_even_from_a_bad_start():
    x = np.linspace(-1, 1, 100)
    fit = fit_weights(
        np.array([np.ones(100), x]), LogisticLoss(x > 0), np.array([20.0, -50.0]), 0.01
    )
    assert np.isfinite(fit.weights).all()
    assert ((fit.fitted > 0.5) == (x > 0)).all()


def score_statistic(regression, values):
    z, p = regression.design.T, regression.fit.fitted
    w = p * (1 - p)
    overlap = z.T @ (w * values)
    variance = values @ (w * values) - overlap @ np.linalg.solve(z.T @ (w[:, None] * z), overlap)
    return (values @ (CASES - p)) ** 2 / variance


def test_the_gain_of_adding_is_the_score_statistic_at_any_scale(candidates):
    regression = fitted(candidates, candidates[:1])
    for candidate in candidates[1:]:
        expected = score_statistic(regression, candidate.basis[LINE][candidate.bins])
        gain = line(regression, candidates, candidate).gain
        assert gain == pytest.approx(expected, rel=5e-3, abs=5e-3)


def test_the_gain_of_swapping_is_near_that_of_a_refit(candidates):
    a, b, c, _ = candidates
    regression = fitted(candidates, [a, c])
    real = regression.fit.objective - fitted(candidates, [b, c]).fit.objective
    offer = line(regression, candidates, b, regression.parts[:1])
    assert offer.gain == pytest.approx(real, rel=0.05)


def test_a_common_rule_gains_about_its_score_statistic(candidates):
    regression = fitted(candidates, candidates[:1])
    rule = ((INPUTS[1] > 2) & (INPUTS[2] > 1e4 + 3)).astype(np.float32)
    (root,) = ProductTest(regression, np.arange(3_000)).statistics(rule[np.newaxis])
    assert root**2 == pytest.approx(score_statistic(regression, rule), rel=0.1)


def every_curve(information, gradient, knots, shaping):
    """Yield the net gain of each choice of bends and of sloping pieces that is allowed."""
    for bends in range(1, shaping.most_bends + 1):
        for inner in combinations(range(1, len(knots) - 1), bends):
            spans = list(pairwise([0, *inner, len(knots) - 1]))
            for kept in (c for n in range(len(spans)) for c in combinations(spans, n + 1)):
                unit = np.eye(len(knots))
                mix = np.array([(unit[b] - unit[a]) / (knots[b] - knots[a]) for a, b in kept])
                matrix = mix @ information @ mix.T + shaping.ridge * np.eye(len(kept))
                rises = np.linalg.solve(matrix, mix @ gradient)
                turns = (np.diff(np.sign(rises)) != 0).sum()
                if turns <= 1 and (rises * shaping.way >= 0).all():
                    penalty = bends * shaping.bend + len(kept) * shaping.slope
                    yield rises @ mix @ gradient - penalty - turns * shaping.turn


@pytest.mark.parametrize(
    ("truth", "way"),
    [
        (lambda x: (x - 4) ** 2 / 8, 0),
        (lambda x: (x - 4) ** 2 / 8, 1),
        (lambda x: 1.0 * (x > 6), 0),
        (lambda x: np.abs(x - 3) + 2 * (x > 7), 0),
        (lambda x: -np.sqrt(x), -1),
    ],
)
def test_the_best_bends_are_those_that_trying_every_curve_finds(truth, way):
    rng, knots = np.random.default_rng(0), np.arange(10.0)
    x = rng.uniform(0, 9, 1_000)
    basis = np.minimum.outer(knots, x)
    basis -= basis.mean(axis=1, keepdims=True)
    given = (
        basis @ basis.T,
        basis @ rng.normal(truth(x)),
        knots,
        Shaping(0.4, 5.0, 2.0, 4.0, way, 3),
    )
    gain, _, rises = best_bends(*given)
    assert gain == pytest.approx(max(every_curve(*given)), rel=0.01)
    assert (np.diff(np.sign(rises[rises != 0])) != 0).sum() <= 1 - abs(way)


def test_bends_and_cuts_are_at_the_roundest_values_near_their_quantiles():
    ordered = np.linspace(93.7, 187.3, 1_000)
    assert round_values(ordered, np.array([0.25, 0.5, 0.75])) == [120, 150, 160]
    assert round_values(np.repeat([0.0, 1.0], 9), np.arange(1, 10) / 10) == [0]


@pytest.mark.parametrize("shape", [(1, 5), (4, 256), (7, 700), (10, 257)])
def test_the_information_is_the_weighted_product_of_the_design_with_itself(shape):
    rng = np.random.default_rng(0)
    design, curvatures = rng.normal(size=shape), rng.random(shape[1])
    expected = design @ np.diag(curvatures) @ design.T
    np.testing.assert_allclose(narrow_information(design, curvatures), expected, atol=1e-10)
