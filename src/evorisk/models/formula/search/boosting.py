"""Gradient boosting of small trees on binned inputs. It scores the rows, and is then forgotten.

Each tree is grown level by level to the residuals of the scores so far. A split's gain and a leaf's
step are those of Newton's method with a ridge (Chen and Guestrin, 2016), and come from sums over
each input's bins. Boosting stops once the rows that are held out no longer gain.

To find a split, a row's residual and curvature are rounded and packed into the two halves of one
integer, so that one addition sums both (Shi and others, 2022). The steps use the exact values.
"""

import numpy as np

from evorisk.arrays import Bytes, Floats, Integers
from evorisk.glm.loss import Loss
from evorisk.runtime.compilation import kernel

BINS = 64
RATE, RIDGE = 0.1, 1.0
_PATIENCE = 25  # trees
_HALF = 32  # bits


def boosted_scores(bins: Bytes, loss: Loss, trained: int, start: float, draws: Integers) -> Floats:
    """Learn from the first `trained` rows, and return all rows' scores where the rest fit best.

    Every score begins at `start`. `draws[tree, level]` lists the inputs on which that level of that
    tree may split.
    """
    training, held, tops = loss[:trained], loss[trained:], bins.max(axis=1)
    scores = best = np.full(len(loss), start)
    least, best_tree = np.inf, 0
    for tree, drawn in enumerate(draws):
        if (deviance := held.evaluate(scores[trained:])[1]) < least:
            best, least, best_tree = scores, deviance, tree
        elif tree - best_tree > _PATIENCE:
            break
        fitted = training.fitted(scores[:trained])
        residuals, curvatures = training.residuals(fitted), training.curvatures(fitted)
        scores = scores + tree_steps(bins, tops, residuals, curvatures, drawn)
    return best


@kernel
def tree_steps(
    bins: Bytes, tops: Bytes, residuals: Floats, curvatures: Floats, drawn: Integers
) -> Floats:
    """Grow one tree on the first rows, which have residuals, and return every row's step.

    `tops` holds each input's last bin.
    """
    rows, depth = bins.shape[1], len(drawn)
    nodes, (packed, unit) = np.zeros(rows, np.uint8), _packed(residuals, curvatures)
    for level in range(depth):
        inputs, cuts = _splits(bins, tops, packed, unit, nodes, drawn[level], 2**level)
        for row in range(rows):
            node = nodes[row]
            nodes[row] = 2 * node + (bins[inputs[node], row] > cuts[node])
    sums = np.zeros((2**depth, 2))
    for row in range(len(residuals)):
        sums[nodes[row], 0] += residuals[row]
        sums[nodes[row], 1] += curvatures[row]
    steps: Floats = RATE * sums[:, 0] / (sums[:, 1] + RIDGE)
    return steps[nodes]


@kernel
def _packed(residuals: Floats, curvatures: Floats) -> tuple[Integers, float]:
    """Also return what 1 stands for in either half. It is so large that no sum can overflow."""
    unit = max(np.abs(residuals).sum(), curvatures.sum(), RIDGE) / 2 ** (_HALF - 2)
    packed, scale = np.empty(len(residuals), np.int64), 1 / unit
    for row in range(len(packed)):
        high, low = np.rint(residuals[row] * scale), np.rint(curvatures[row] * scale)
        packed[row] = (int(high) << _HALF) + int(low)
    return packed, unit


@kernel
def _unpacked(packed: int, unit: float) -> tuple[float, float]:
    """Return a sum of residuals, and that of curvatures with the ridge."""
    return (packed >> _HALF) * unit, (packed & (2**_HALF - 1)) * unit + RIDGE


@kernel
def _splits(
    bins: Bytes,
    tops: Bytes,
    packed: Integers,
    unit: float,
    nodes: Bytes,
    drawn: Integers,
    count: int,
) -> tuple[Integers, Integers]:
    """Return each node's best input and last bin on the left. A node that stays whole gets BINS."""
    inputs, cuts = np.zeros(count, np.int64), np.full(count, BINS)
    sums = _sums_by_bin(bins, packed, nodes, drawn, count)
    for node in range(count):
        total = sums[0, node].sum()
        residual, curvature = _unpacked(total, unit)
        most = residual**2 / curvature
        for place, index in enumerate(drawn):
            below = 0
            for cut in range(tops[index]):
                below += sums[place, node, cut]
                left, left_curvature = _unpacked(below, unit)
                right, right_curvature = _unpacked(total - below, unit)
                merit = left**2 / left_curvature + right**2 / right_curvature
                if merit > most + 1e-9:
                    inputs[node], cuts[node], most = index, cut, merit
    return inputs, cuts


@kernel
def _sums_by_bin(
    bins: Bytes, packed: Integers, nodes: Bytes, drawn: Integers, count: int
) -> Integers:
    """Take two inputs in each pass, so that one addition need not wait for the last."""
    sums = np.zeros((len(drawn) + 1, count * BINS), np.int64)
    for place in range(0, len(drawn), 2):
        first, second = bins[drawn[place]], bins[drawn[(place + 1) % len(drawn)]]
        of_first, of_second = sums[place], sums[place + 1]
        for row in range(len(packed)):
            start, value = np.uint32(nodes[row]) * np.uint32(BINS), packed[row]
            of_first[start + first[row]] += value
            of_second[start + second[row]] += value
    return sums.reshape(-1, count, BINS)
