"""A penalised model, under any loss, with a restricted cubic spline in each measurement.

The splines are Harrell's (2015), with four knots. The slopes share one ridge penalty and the bends
another. Each round refits the weights, and then sets each penalty to its number of well-determined
weights over their sum of squares (MacKay, 1992).
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.glm.loss import Loss
from evorisk.glm.newton import fit_weights, null_start
from evorisk.glm.scaling import Scaling, most_telling
from evorisk.glm.splines import bends, knots_of

KNOTS = 4
MOST_INPUTS, _MOST_SPLINES = 300, 100
_FEWEST_VALUES = 10
_SAMPLE, _CHUNK = 20_000, 8_192
_ROUNDS = 4
_MANY_ROWS = 4_000  # from which the rounds share their information matrix


@dataclass(frozen=True)
class Splines:
    """A logistic model on the `chosen` inputs, with a spline in each of those that has `knots`.

    Attributes
    ----------
    covariance : of the weights.
    """

    chosen: Integers
    scaling: Scaling
    knots: dict[int, Floats]
    weights: Floats
    covariance: Floats

    @classmethod
    def of(
        cls,
        inputs: Floats,
        cases: Flags,
        loss: Loss,
        *,
        curved: bool = True,
        renewed: Callable[[Floats], Loss] | None = None,
    ) -> "Splines":
        """The slopes and the bends each get the ridge that maximises the marginal likelihood
        (MacKay's rule). Of very many inputs, only the most telling are kept.

        `renewed` gives the next round's loss from the scores, as a baseline hazard needs.
        """
        step = len(cases) // _SAMPLE + 1
        some = inputs[:, ::step]
        chosen = most_telling(Scaling.of(some)(some), cases[::step], MOST_INPUTS)
        scaling = Scaling.of(inputs[chosen])
        standard = scaling(some[chosen]).T
        varied = [
            i for i, values in enumerate(standard) if len(np.unique(values)) >= _FEWEST_VALUES
        ]
        knots = {i: knots_of(standard[i], KNOTS) for i in varied[: _MOST_SPLINES if curved else 0]}
        design = cls(chosen, scaling, knots, np.empty(0), np.empty(0)).design(inputs)

        families = np.where(np.arange(len(design) - 1) < len(chosen), 0, 1)  # slopes, and bends
        ridges, weights, shared = np.full(len(families), 20.0), np.zeros(len(design)), None
        if len(cases) >= _MANY_ROWS:
            weights, shared = null_start(design, loss)
        for _ in range(_ROUNDS):
            fit = fit_weights(design, loss, weights, ridges, shared)
            shared = None if shared is None else fit.information
            loss = renewed(fit.weights @ design) if renewed else loss
            weights, determined = fit.weights, 1 - ridges * np.diag(fit.covariance)[1:]
            sizes = np.bincount(families, weights[1:] ** 2) + 1e-9
            ridges = (np.bincount(families, determined) / sizes).clip(0.1, 1e6)[families]
        return cls(chosen, scaling, knots, weights, fit.covariance)

    def design(self, inputs: Floats) -> Floats:
        """Fill it one series at a time, so that a large table is not held several times over."""
        counts = [max(len(knots) - 2, 0) for knots in self.knots.values()]
        design = np.empty((1 + len(self.chosen) + sum(counts), inputs.shape[1]))
        design[0], straight, end = 1, design[1:], 1 + len(self.chosen)
        for i, index in enumerate(self.chosen):
            straight[i] = (inputs[index] - self.scaling.centres[i]) / self.scaling.spreads[i]
        for (i, knots), count in zip(self.knots.items(), counts, strict=True):
            design[end : (end := end + count)] = bends(straight[i], knots)
        return design

    def scores(self, inputs: Floats) -> Floats:
        parts = np.array_split(inputs, inputs.shape[1] // _CHUNK + 1, axis=1)
        return np.concatenate([self.weights @ self.design(part) for part in parts])
