"""A set of terms with exact weights, as the search holds it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evorisk.arrays import Floats
from evorisk.expressions.programs import Program, evaluate
from evorisk.models.newton import Fit, fit_weights


@dataclass(frozen=True)
class Draft:
    """Terms and their fit.

    Attributes
    ----------
    design : a row of ones, and then each term's values with mean 0 and variance 1.
    cases : 1.0 for each case and 0.0 for each other row.
    """

    terms: tuple[Program, ...]
    design: Floats
    cases: Floats
    ridge: float
    fit: Fit

    @classmethod
    def of(
        cls, terms: Sequence[Program], start: Floats, inputs: Floats, cases: Floats, ridge: float
    ) -> "Draft":
        design = np.array([np.ones(len(cases)), *(_standard(term, inputs) for term in terms)])
        return cls(tuple(terms), design, cases, ridge, fit_weights(design, cases, start, ridge))

    @property
    def wald(self) -> Floats:
        """Return about how much the deviance would rise without each term."""
        return self.fit.weights[1:] ** 2 / np.diag(self.fit.covariance)[1:]

    def changed(self, inputs: Floats, add: Program | None, remove: int | None) -> "Draft":
        """Refit with one term more, one fewer or both, from where a quadratic model points."""
        terms, series = list(self.terms), list(self.design)
        weights, covariance = self.fit.weights, self.fit.covariance
        if add is not None:
            values = _standard(add, inputs)
            weighted = values * self.fit.risks * (1 - self.fit.risks)
            overlap = self.design @ weighted
            direction = np.append(-covariance @ overlap, 1)
            leftover = weighted @ values + self.ridge + overlap @ direction[:-1]
            step = values @ (self.cases - self.fit.risks) / leftover
            weights = np.append(weights, 0) + step * direction
            covariance = np.pad(covariance, (0, 1)) + np.outer(direction, direction) / leftover
            terms.append(add)
            series.append(values)
        if remove is not None:
            j = remove + 1
            weights = np.delete(weights - covariance[j] * weights[j] / covariance[j, j], j)
            del terms[remove], series[j]
        design = np.array(series)
        fit = fit_weights(design, self.cases, weights, self.ridge)
        return replace(self, terms=tuple(terms), design=design, fit=fit)

    def shrunk(self) -> "Draft":
        """Refit with the ridge that the weights themselves suggest (MacKay's evidence rule).

        It is doubled, since weights that won a search are larger than they will prove to be.
        """
        if not self.terms:
            return self
        determined = len(self.terms) - self.ridge * np.diag(self.fit.covariance)[1:].sum()
        ridge = 2 * determined / max((self.fit.weights[1:] ** 2).sum(), 1e-6)
        fit = fit_weights(self.design, self.cases, self.fit.weights, ridge)
        return replace(self, ridge=ridge, fit=fit)


def _standard(term: Program, inputs: Floats) -> Floats:
    values = evaluate(term, inputs)
    centred: Floats = values - values.mean()
    spread = np.sqrt(centred @ centred / len(values))
    # What varies only by rounding is a constant, and the ridge gives zeros no weight.
    return centred / spread if spread > 1e-9 * abs(values[0]) else np.zeros(len(values))
