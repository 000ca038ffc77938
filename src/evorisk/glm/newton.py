"""Exact weights for a set of terms: ridge regression under any loss, by Newton's method.

Each step goes to the minimum of the loss's quadratic approximation, and is halved until the loss
falls. For a generalised linear model, this is iteratively reweighted least squares.

With many terms, nearly all the work is in the information matrix. A series of fits that differ
little can share one, which is then renewed only when the steps stop shrinking fast.

Sums over the rows use `np.dot`, since `@` holds the GIL wherever its result is small.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from evorisk.arrays import Floats
from evorisk.glm.loss import Loss

Information = Callable[[Floats, Floats], Floats]  # of a design and the rows' curvatures
_TOLERANCE = 0.02  # in deviance, which a step must promise to gain
_MOST_STEPS = 40
_SLOW = 0.03  # the share of the last step's gain, above which the information is renewed
_MOST_FITTED = 1e3


@dataclass(frozen=True)
class Fit:
    """Weights at the optimum. The first belongs to the intercept, which is not penalised.

    Attributes
    ----------
    fitted : each row's fitted value, which for the logistic loss is its risk.
    objective : the deviance plus the ridge penalty.
    information : that of the rows alone, on which the last step was based.
    covariance : the inverse of the penalised information matrix.
    """

    weights: Floats
    fitted: Floats
    objective: float
    information: Floats
    covariance: Floats


def _information(design: Floats, curvatures: Floats, rows: int = 2_048) -> Floats:
    """Return Z W Z', a few rows at a time so that the weighted copy stays in cache."""
    deviations = np.sqrt(curvatures)
    total = np.zeros((len(design), len(design)))
    for start in range(0, len(curvatures), rows):
        span = slice(start, start + rows)
        part = np.einsum("ij,j->ij", design[:, span], deviations[span])  # `*` copies via buffers.
        total += np.dot(part, part.T)
    return total


def fit_weights(
    design: Floats,
    loss: Loss,
    start: Floats,
    ridge: Floats | float,
    shared: Floats | None = None,
    information_of: Information = _information,
) -> Fit:
    """Minimise deviance + sum(ridge * weights[1:] ** 2), for `design` of shape (terms, rows).

    `shared` is the information of a similar fit. The covariance is then less exact.
    """
    penalties = np.full(len(design), 1e-9)  # Keeps the matrix regular even if every risk is 0 or 1.
    penalties[1:] = ridge

    def assess(weights: Floats) -> tuple[Floats, float]:
        fitted, deviance = loss.evaluate(weights @ design)
        return fitted, float(deviance + penalties @ weights**2)

    weights = start
    fitted, objective = assess(weights)
    while fitted.max(initial=0) > _MOST_FITTED:  # A start can overshoot an exponential by far.
        fitted, objective = assess(weights := weights / 2)
    information = information_of(design, loss.curvatures(fitted)) if shared is None else shared
    covariance, promised = np.linalg.inv(information + np.diag(penalties)), np.inf
    for taken in range(_MOST_STEPS):
        gradient = np.dot(design, loss.residuals(fitted)) - penalties * weights
        if taken and (shared is None or gradient @ covariance @ gradient > _SLOW * promised):
            information = information_of(design, loss.curvatures(fitted))
            covariance = np.linalg.inv(information + np.diag(penalties))
        step = covariance @ gradient
        promised = gradient @ step
        while (trial := assess(weights + step))[1] > objective and np.abs(step).max() > 1e-9:
            step = step / 2
        weights, (fitted, objective) = weights + step, trial
        if promised < _TOLERANCE:
            break
    return Fit(weights, fitted, objective, information, np.asarray(covariance))


def null_start(design: Floats, loss: Loss) -> tuple[Floats, Floats]:
    """Return a constant's weights and information, from which a series of fits may begin."""
    weights = np.zeros(len(design))
    weights[0] = loss.null_score()
    return weights, _information(design, loss.curvatures(loss.fitted(weights @ design)))


def fit_signed(
    design: Floats,
    loss: Loss,
    start: Floats,
    ridge: float,
    signs: Floats,
    information_of: Information = _information,
) -> Fit:
    """Give each weight its sign, or either for 0. One that resists has its series set to zero."""
    signs, refit = signs.copy(), partial(fit_weights, design, loss, information_of=information_of)
    while ((fit := refit(start, ridge)).weights * signs).min() < 0:
        worst, start = (fit.weights * signs).argmin(), fit.weights.copy()
        design[worst] = start[worst] = signs[worst] = 0
    return fit
