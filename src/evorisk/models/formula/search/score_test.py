"""What a candidate would gain by joining a regression, without a refit: Rao's score test.

One pass adds up, in each of the candidate's bins, the residuals and the regression's own pieces
times the curvatures. Those sums give the gradient and the information of the candidate's whole
basis, net of what the regression explains already. They also give both as they would be without
some of its parts, so one pass serves for adding a curve, reshaping it and swapping it for another.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from evorisk.arrays import Bytes, Floats, Integers, Singles
from evorisk.models.formula.search.candidates import Candidate
from evorisk.models.formula.search.information import narrow_information
from evorisk.models.formula.search.regression import Part, Regression
from evorisk.runtime.compilation import kernel

_LANES = 8
_RIDGE_SHARE = 0.3


class Quadratic(NamedTuple):
    """Weights w on a basis lower the deviance by about 2 w'gradient - w'information w - lost."""

    information: Floats
    gradient: Floats
    lost: float


class ScoreTest:
    """The test of candidates, on all the rows."""

    def __init__(self, regression: Regression) -> None:
        self.regression = regression
        self._rows = weighted_rows(regression.design, regression.curvatures, regression.residuals)
        self._known: dict[Candidate, tuple[Floats, Floats, Floats]] = {}

    def of(self, candidate: Candidate, without: Collection[Part] = ()) -> Quadratic:
        if candidate not in self._known:
            self._known[candidate] = self._summed(candidate)
        information, gradient, projection = self._known[candidate]
        if not without:
            return Quadratic(information, gradient, 0.0)
        fit, gone = self.regression.fit, self.regression.places_of(without)
        inverse = np.linalg.inv(fit.covariance[gone][:, gone])
        shared, weights = projection[:, gone], fit.weights[gone]
        freed = shared @ inverse
        lost = float(weights @ inverse @ weights)
        return Quadratic(information + freed @ shared.T, gradient + freed @ weights, lost)

    def _summed(self, candidate: Candidate) -> tuple[Floats, Floats, Floats]:
        basis, size = candidate.basis, len(self.regression.design)
        sums = sums_by_bin(candidate.bins, self._rows, basis.shape[1])
        totals = basis @ sums
        projection = totals[:, :size] @ self.regression.fit.covariance
        information = (basis * sums[:, 0]) @ basis.T - projection @ totals[:, :size].T
        return information, totals[:, size].copy(), projection


class ProductTest:
    """The test of interactions and rules on some of the rows, to which the weights first move."""

    def __init__(self, regression: Regression, rows: Integers) -> None:
        self.rows, self._ridge = rows, regression.ridge
        design = regression.design
        if len(rows) < len(regression.loss):
            design = design.take(rows, axis=1)
        curvatures, residuals = regression.curvatures[rows], regression.residuals[rows]
        information = narrow_information(design, curvatures) + self._ridge * np.eye(len(design))
        self._whitening = np.linalg.inv(np.linalg.cholesky(information)).T
        ridged = np.append(0, regression.fit.weights[1:]) * self._ridge
        step = np.linalg.solve(information, np.dot(design, residuals) - ridged)
        self._series = np.empty((len(design) + 1, len(rows)), np.float32)
        np.multiply(design, curvatures, out=self._series[:-1], casting="same_kind")
        self._series[-1] = residuals - curvatures * np.dot(step, design)
        self._curvatures = curvatures.astype(np.float32)

    def statistics(self, values: Singles) -> Floats:
        """Return the signed root of what each series would gain.

        The score statistic overrates a rule that holds for a few cases whose risks are tiny. So the
        gain is that of a count against its expectation, which is the same where counts are large.
        """
        sums = np.dot(values, self._series.T).astype(float)
        own = weighted_squares(values, self._curvatures)
        explained = ((sums[:, :-1] @ self._whitening) ** 2).sum(axis=1)
        leftover = np.maximum(own - explained, 1e-4 * own)
        excess, expected = np.abs(sums[:, -1]), leftover + _RIDGE_SHARE * self._ridge
        gains = 2 * ((expected + excess) * np.log1p(excess / expected) - excess)
        return np.asarray(np.sign(sums[:, -1]) * np.sqrt(gains.clip(0)))


@kernel
def weighted_rows(design: Floats, curvatures: Floats, residuals: Floats) -> Singles:
    """Lay out each row's pieces times its curvature, and then its residual, in whole vectors."""
    size, count = design.shape
    rows = np.zeros((count, (size // _LANES + 1) * _LANES), np.float32)
    for row in range(count):
        for piece in range(size):
            rows[row, piece] = design[piece, row] * curvatures[row]
        rows[row, size] = residuals[row]
    return rows


@kernel
def weighted_squares(values: Singles, weights: Singles) -> Floats:
    sums = np.empty(len(values))
    for place, series in enumerate(values):
        total = np.float32(0)
        for row in range(len(series)):
            total += series[row] * series[row] * weights[row]
        sums[place] = total
    return sums


@kernel
def sums_by_bin(bins: Bytes, rows: Singles, count: int) -> Floats:
    sums = np.zeros((count, rows.shape[1]))
    for row in range(len(bins)):
        place = bins[row]
        for piece in range(rows.shape[1]):
            sums[place, piece] += rows[row, piece]
    return sums
