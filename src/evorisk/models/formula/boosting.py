"""Gradient boosting of small trees on binned inputs. It scores the rows, and is then forgotten."""

import numpy as np

from evorisk.arrays import Bytes, Flags, Floats, Integers
from evorisk.expressions.compilation import kernel

BINS = 64
_RATE, _RIDGE = 0.1, 1.0
_PATIENCE = 25  # trees


@kernel
def boosted_scores(bins: Bytes, cases: Flags, trained: int, draws: Integers) -> Floats:
    """Learn from the first `trained` rows, and return all rows' log odds where the rest fit best.

    `draws[tree, level]` lists the inputs on which that level of that tree may split.
    """
    rows, depth = bins.shape[1], draws.shape[1]
    share = (cases[:trained].sum() + 0.5) / (trained + 1)
    scores = np.full(rows, np.log(share / (1 - share)))
    best, least_loss, best_tree = scores.copy(), np.inf, 0
    slopes, nodes = np.empty((trained, 2)), np.empty(rows, np.uint8)
    tops = np.array([values.max() for values in bins])
    for tree in range(len(draws)):
        loss = 0.0
        for row in range(trained):
            risk = 1 / (1 + np.exp(-scores[row]))
            slopes[row, 0], slopes[row, 1] = cases[row] - risk, risk * (1 - risk)
        for row in range(trained, len(cases)):
            loss += np.log(1 + np.exp(scores[row])) - cases[row] * scores[row]
        if loss < least_loss:
            best, least_loss, best_tree = scores.copy(), loss, tree
        elif tree - best_tree > _PATIENCE:
            break
        nodes[:] = 0
        for level in range(depth):
            inputs, cuts = _splits(bins, tops, slopes, nodes, draws[tree, level], 2**level)
            for row in range(rows):
                node = nodes[row]
                nodes[row] = 2 * node + (bins[inputs[node], row] > cuts[node])
        sums = np.zeros((2**depth, 2))
        for row in range(trained):
            sums[nodes[row], 0] += slopes[row, 0]
            sums[nodes[row], 1] += slopes[row, 1]
        steps = _RATE * sums[:, 0] / (sums[:, 1] + _RIDGE)
        for row in range(rows):
            scores[row] += steps[nodes[row]]
    return best


@kernel
def _splits(
    bins: Bytes, tops: Bytes, slopes: Floats, nodes: Bytes, drawn: Integers, count: int
) -> tuple[Integers, Integers]:
    """Return each node's best input and last bin on the left. A node that stays whole gets BINS."""
    inputs, cuts, gains = np.zeros(count, np.int64), np.full(count, BINS), np.zeros(count)
    sums = np.empty((count, BINS, 2))
    for index in drawn:
        values, top = bins[index], int(tops[index])
        sums[:, : top + 1] = 0
        for row in range(len(slopes)):
            sums[nodes[row], values[row], 0] += slopes[row, 0]
            sums[nodes[row], values[row], 1] += slopes[row, 1]
        for node in range(count):
            pull = weight = left_pull = left_weight = 0.0
            for cut in range(top + 1):
                pull += sums[node, cut, 0]
                weight += sums[node, cut, 1]
            for cut in range(top):
                left_pull += sums[node, cut, 0]
                left_weight += sums[node, cut, 1]
                gain = (
                    left_pull**2 / (left_weight + _RIDGE)
                    + (pull - left_pull) ** 2 / (weight - left_weight + _RIDGE)
                    - pull**2 / (weight + _RIDGE)
                )
                if gain > gains[node] + 1e-9:
                    inputs[node], cuts[node], gains[node] = index, cut, gain
    return inputs, cuts
