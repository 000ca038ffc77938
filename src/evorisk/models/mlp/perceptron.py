"""A fitted perceptron with one hidden layer, and the features that it reads.

A measurement is replaced by its normal score: the value with the same rank in a normal
distribution. That tames the long tails of laboratory results. The score's distances from four knots
join it, so that each hidden unit can bend each measurement (Gorishniy and others, 2022).
"""

from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Floats, Singles
from evorisk.glm.scaling import chunks

KNOTS = np.array([-1.6, -0.6, 0.6, 1.6])
_BEND, _INDICATOR = 0.6, 2.0  # scales, against a normal score's spread of 1


@dataclass(frozen=True)
class Features:
    """`quantiles` has a row for each of the `measurements`, and `normal_scores` theirs."""

    indicators: tuple[int, ...]
    measurements: tuple[int, ...]
    quantiles: Floats
    normal_scores: Floats

    def __call__(self, inputs: Floats) -> Floats:
        """Return features of shape (rows, features), for `inputs` of shape (inputs, rows)."""
        curves = zip(self.measurements, self.quantiles, self.normal_scores, strict=True)
        scores = np.array([np.interp(inputs[index], *curve) for index, *curve in curves])
        scores = scores.reshape(-1, inputs.shape[1])
        bends = (_BEND * np.abs(scores - knot) for knot in KNOTS)
        return np.vstack([_INDICATOR * inputs[list(self.indicators)], scores, *bends]).T


@dataclass(frozen=True)
class Perceptron:
    """score = `bias` + `output` . max(0, features . `hidden` + `hidden_bias`)"""

    features: Features
    hidden: Singles
    hidden_bias: Singles
    output: Singles
    bias: float

    def scores(self, inputs: Floats) -> Floats:
        hidden = self.hidden.astype(float)
        sums = (self.features(rows) @ hidden + self.hidden_bias for rows in chunks(inputs))
        outputs: Floats = np.concatenate([np.maximum(part, 0) @ self.output for part in sums])
        return outputs + self.bias
