"""A softmax layer over other models' scores. With two classes it is a logistic regression."""

from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.columns.rounding import significant
from evorisk.glm.scaling import Scaling

_RIDGE = 0.2


@dataclass(frozen=True)
class Softmax:
    intercept: float
    weights: tuple[float, ...]

    @classmethod
    def of(cls, scores: Floats, cases: Flags | Floats) -> "Softmax":
        """Fit on held-out scores of shape (models, rows).

        A model gets no weight below zero: that would be a bet on its being wrong, and chance
        alone suggests such a bet where a fold's mean runs against the rows left out of it.
        """
        from evorisk.glm.loss import LogisticLoss  # Only fitting loads SciPy.
        from evorisk.glm.newton import fit_signed

        scaling = Scaling.of(scores)
        design = np.vstack([np.ones(len(cases)), scaling(scores).T])
        start, signs = np.zeros(len(design)), np.arange(len(design)).clip(0, 1.0)
        fitted = fit_signed(design, LogisticLoss(cases), start, _RIDGE, signs).weights
        weights = tuple(significant(weight, 3) for weight in fitted[1:] / scaling.spreads)
        return cls(round(float(fitted[0] - scaling.centres @ weights), 3) + 0.0, weights)

    def rescaled(self, intercept: float, slope: float) -> "Softmax":
        weights = tuple(significant(slope * weight, 4) for weight in self.weights)
        return Softmax(round(intercept + slope * self.intercept, 3) + 0.0, weights)

    def scores(self, inputs: Floats) -> Floats:
        return np.asarray(self.intercept + np.array(self.weights) @ inputs)
