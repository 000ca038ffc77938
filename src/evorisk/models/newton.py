"""Exact weights for a set of terms: ridge logistic regression by Newton's method.

Sums over the rows use `np.dot`, since `@` holds the GIL wherever its result is small.
"""

from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Floats

_TOLERANCE = 0.02  # in deviance, which a step must promise to gain
_MOST_STEPS = 40


@dataclass(frozen=True)
class Fit:
    """Weights at the optimum. The first belongs to the intercept, which is not penalised.

    Attributes
    ----------
    loss : the deviance plus the ridge penalty.
    covariance : the inverse of the penalised information matrix.
    """

    weights: Floats
    risks: Floats
    loss: float
    covariance: Floats


def fit_weights(design: Floats, cases: Floats, start: Floats, ridge: Floats | float) -> Fit:
    """Minimise deviance + sum(ridge * weights[1:] ** 2), for `design` of shape (terms, rows)."""
    penalties = np.full(len(design), 1e-9)  # Keeps the matrix regular even if every risk is 0 or 1.
    penalties[1:] = ridge

    def assess(weights: Floats) -> tuple[Floats, float]:
        scores = weights @ design
        small = np.exp(-np.abs(scores))
        inverse = 1 / (1 + small)
        deviance = 2 * (np.maximum(scores, 0).sum() - np.log(inverse).sum() - np.dot(cases, scores))
        return inverse * np.maximum(small, scores > 0), float(deviance + penalties @ weights**2)

    weights = start
    risks, loss = assess(weights)
    for _ in range(_MOST_STEPS):
        covariance = np.asarray(np.linalg.inv(_information(design, risks) + np.diag(penalties)))
        gradient = np.dot(design, cases - risks) - penalties * weights
        step = covariance @ gradient
        promised = gradient @ step
        while (trial := assess(weights + step))[1] > loss and np.abs(step).max() > 1e-9:
            step = step / 2
        weights, (risks, loss) = weights + step, trial
        if promised < _TOLERANCE:
            break
    return Fit(weights, risks, loss, covariance)


def fit_signed(design: Floats, cases: Floats, start: Floats, ridge: float, signs: Floats) -> Fit:
    """Give each weight its sign, or either for 0. One that resists has its series set to zero."""
    signs = signs.copy()
    while ((fit := fit_weights(design, cases, start, ridge)).weights * signs).min() < 0:
        worst, start = (fit.weights * signs).argmin(), fit.weights.copy()
        design[worst] = start[worst] = signs[worst] = 0
    return fit


def _information(design: Floats, risks: Floats, rows: int = 2_048) -> Floats:
    """Return Z W Z', a few rows at a time so that the weighted copy stays in cache."""
    deviations = np.sqrt(risks * (1 - risks))
    total = np.zeros((len(design), len(design)))
    for start in range(0, len(risks), rows):
        span = slice(start, start + rows)
        part = np.einsum("ij,j->ij", design[:, span], deviations[span])  # `*` copies via buffers.
        total += np.dot(part, part.T)
    return total
