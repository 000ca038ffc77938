"""Trains the perceptron in NumPy, by Adam with a learning rate that falls to zero.

No rows are held out to stop it early. It is restrained by noise on the features, by dropout, and by
a group lasso, which draws all the weights of one feature toward zero together. That penalty follows
the standard error of the residuals, as in the square-root lasso (Belloni and others, 2011). So it
is strong on a small, noisy table, and weak where the outcome is all but certain.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtri

from evorisk.arrays import Floats, Integers, Singles
from evorisk.glm.loss import LogisticLoss
from evorisk.glm.scaling import Scaling, chunks, is_indicator, most_telling
from evorisk.learning.sample import Sample
from evorisk.models.mlp.perceptron import Features, Perceptron
from evorisk.runtime.run import Run

UNITS, _MOST_INPUTS = 128, 200
_SHARES = (np.arange(64) + 0.5) / 64  # of the rows, below each quantile
_EPOCHS, _BATCH, _FEWEST_STEPS, _WARM_UP = 24, 256, 80, 20
_RATE, _DECAY = 0.003, 0.1
_DROPOUT, _LASSO = 0.2, 0.16
_NOISE, _NOISE_RANGE = 36.0, (0.3, 1.2)  # Its spread is the first over the root of the rows.
_DRAWN = 2_048  # rows of noise and of dropout, from which each batch takes a span
_MOMENTUM, _MEMORY = 0.9, 0.99  # Adam's, of the gradient and of its square


class Weights(NamedTuple):
    hidden: Singles
    hidden_bias: Singles
    output: Singles
    bias: Singles


def trained_perceptron(train: Sample, run: Run) -> Perceptron:
    inputs, cases, rng = train.inputs, train.target.cases, np.random.default_rng(run.seed)
    chosen = np.arange(len(inputs))
    if len(inputs) > _MOST_INPUTS:
        chosen = most_telling(Scaling.of(inputs)(inputs), cases, _MOST_INPUTS)
    features = features_of(inputs, chosen)
    table = np.vstack([features(rows).astype(np.float32, order="C") for rows in chunks(inputs)])
    table -= (centres := table.mean(axis=0, dtype=float).astype(np.float32))
    (rows, width), outcomes = table.shape, cases.astype(np.float32)

    def drawn(*shape: int) -> Singles:
        return rng.standard_normal(shape, np.float32) * math.sqrt(0.4 / max(shape[0], 1))

    start = np.array([LogisticLoss(cases).null_score()], np.float32)
    weights = Weights(drawn(width, UNITS), np.zeros(UNITS, np.float32), drawn(UNITS), start)
    adam, size = _Adam(weights), min(_BATCH, rows)
    steps = max(_EPOCHS * rows // size, _FEWEST_STEPS)
    order = np.concatenate([rng.permutation(rows) for _ in range(steps * size // rows + 1)])
    spread = float(np.clip(_NOISE / math.sqrt(rows), *_NOISE_RANGE))
    noise = spread * rng.standard_normal((_DRAWN, width), np.float32)
    kept = ((rng.random((_DRAWN, UNITS)) > _DROPOUT) / (1 - _DROPOUT)).astype(np.float32)
    with run.interruptible():
        for step, batch in enumerate(order[: steps * size].reshape(steps, size)):
            run.report(step / steps)
            i, j = rng.integers(_DRAWN - size, size=2)
            noisy, lasso = table[batch] + noise[i : i + size], _LASSO / math.sqrt(rows)
            slopes = gradients(weights, noisy, outcomes[batch], kept[j : j + size], lasso)
            adam.step(slopes, _RATE * min((step + 1) / _WARM_UP, 1) * (1 - step / steps))
    hidden, hidden_bias, output, bias = weights
    return Perceptron(features, hidden, hidden_bias - centres @ hidden, output, float(bias[0]))


def features_of(inputs: Floats, chosen: Integers) -> Features:
    """Quantiles that are equal share the mean of their normal scores."""
    indicators = [i for i in chosen.tolist() if is_indicator(inputs[i])]
    measurements = [i for i in chosen.tolist() if i not in indicators]
    quantiles = np.empty((len(measurements), len(_SHARES)))
    scores = np.empty_like(quantiles)
    for place, index in enumerate(measurements):
        quantiles[place] = np.sort(inputs[index])[(_SHARES * inputs.shape[1]).astype(int)]
        ties = np.unique(quantiles[place], return_inverse=True)[1]
        scores[place] = (np.bincount(ties, ndtri(_SHARES)) / np.bincount(ties))[ties]
    return Features(tuple(indicators), tuple(measurements), quantiles, scores)


def gradients(
    weights: Weights, table: Singles, outcomes: Singles, kept: Singles, lasso: float
) -> Weights:
    """Differentiate the mean log loss and the penalty. Dropout multiplies the units by `kept`."""
    sums = table @ weights.hidden + weights.hidden_bias
    gates = (sums > 0) * kept
    units = sums * gates
    errors = expit(units @ weights.output + weights.bias) - outcomes
    penalty = lasso * math.sqrt(errors @ errors / len(errors))
    errors /= len(errors)
    gates *= errors[:, np.newaxis] * weights.output
    lengths = np.sqrt(np.einsum("ij,ij->i", weights.hidden, weights.hidden)) + 1e-6
    hidden = table.T @ gates + (penalty / lengths)[:, np.newaxis] * weights.hidden
    return Weights(hidden, gates.sum(axis=0), errors @ units, errors.sum(keepdims=True))


class _Adam:
    """Changes the weights in place. All but the biases decay (Loshchilov and Hutter, 2019)."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._steps = weights, 0
        self._moments = [(np.zeros_like(array), np.zeros_like(array)) for array in weights]

    def step(self, slopes: Weights, rate: float) -> None:
        self._steps += 1
        for array in (self._weights.hidden, self._weights.output):
            array *= 1 - rate * _DECAY
        rate *= math.sqrt(1 - _MEMORY**self._steps)
        for array, slope, (mean, square) in zip(self._weights, slopes, self._moments, strict=True):
            mean += (1 - _MOMENTUM) * (slope - mean)
            square += (1 - _MEMORY) * (slope * slope - square)
            array -= rate * mean / (np.sqrt(square) + 1e-8)
