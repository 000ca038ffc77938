"""Boosts symmetric trees on binned inputs, until the rows that are held out no longer gain.

Each tree takes one step of Newton's method, with a ridge, from the scores so far. Each level of it
chooses among a few random inputs, and among every eighth of their cuts. Deep trees that are this
random average out one another's noise, much as those of a forest do.
"""

from itertools import count

import numpy as np

from evorisk.arrays import Bytes, Floats, Integers
from evorisk.glm.loss import LogisticLoss
from evorisk.learning.binning import bin_edges, binned
from evorisk.learning.sample import Sample
from evorisk.models.boosting.trees import Trees
from evorisk.runtime.compilation import kernel
from evorisk.runtime.run import Run

BINS, STRIDE = 128, 8  # A level tries one cut in so many.
DEPTH, RATE = 8, 0.06
_MOST_TREES, _PATIENCE = 1_000, 40
_SHARE, _MOST_DRAWN = 0.08, 40  # of the inputs, for each level
_ENOUGH_ROWS = 1_000  # With fewer, the best of many inputs is more often luck, so fewer are drawn.
_RIDGE_PER_ROW, _LEAST_RIDGE = 3e-4, 0.05
_SEARCHED = 8_000  # rows, on which a tree's splits are chosen. Its steps come from all the rows.


def boosted_trees(train: Sample, held: Sample, run: Run) -> Trees:
    """Learn from `train`, and keep as many trees as fit `held` best."""
    rng, rows = np.random.default_rng(run.seed), len(train.target)
    order = rng.permutation(rows)
    loss, held_loss = LogisticLoss(train.target.cases[order]), LogisticLoss(held.target.cases)
    edges = [bin_edges(values, BINS) for values in train.inputs]
    varied = np.flatnonzero([len(cuts) for cuts in edges])
    bins = np.empty((len(edges), rows + len(held_loss)), np.uint8)
    for index, cuts in enumerate(edges):
        bins[index] = binned(np.append(train.inputs[index, order], held.inputs[index]), cuts)
    tops, ridge = bins.max(axis=1), max(_RIDGE_PER_ROW * rows, _LEAST_RIDGE)
    share = _SHARE * min(rows / _ENOUGH_ROWS, 1)
    drawn = int(np.clip(round(share * len(varied)), 1, _MOST_DRAWN))

    start = loss.null_score()
    scores, splits, steps = np.full(bins.shape[1], start), [], []
    least, kept = np.inf, 0
    with run.interruptible():
        for grown in count():
            if (deviance := held_loss.evaluate(scores[rows:])[1]) < least:
                least, kept = deviance, grown
            if grown in (kept + _PATIENCE, _MOST_TREES) or not len(varied):
                break
            run.report(grown / _MOST_TREES)
            risks = loss.fitted(scores[:rows])
            candidates = rng.choice(varied, (DEPTH, drawn))
            offsets = rng.integers(np.minimum(tops[candidates], STRIDE))
            first = int(rng.integers(max(rows - _SEARCHED, 0) + 1))
            split, step, leaves = grown_tree(
                bins,
                loss.residuals(risks),
                loss.curvatures(risks),
                (first, min(first + _SEARCHED, rows)),
                candidates,
                offsets,
                tops,
                ridge,
            )
            scores += step.take(leaves)
            splits.append(split)
            steps.append(step)
    levels = [[split[level] for split in splits[:kept]] for level in range(DEPTH)]
    return Trees(
        start,
        tuple(tuple(int(index) for index, _ in level) for level in levels),
        np.array([[edges[index][cut] for index, cut in level] for level in levels]),
        np.array(steps[:kept], np.float32).reshape(kept, 2**DEPTH),
    )


@kernel
def grown_tree(
    bins: Bytes,
    residuals: Floats,
    curvatures: Floats,
    searched: tuple[int, int],
    candidates: Integers,
    offsets: Integers,
    tops: Bytes,
    ridge: float,
) -> tuple[Integers, Floats, Bytes]:
    """Return each level's input and last bin on the left, each leaf's step, and each row's leaf.

    The first rows have residuals, and a span of those is `searched`. A level tries each of its
    `candidates` at the bin in `offsets`, and at every `STRIDE` bins from there to the input's top.
    """
    depth, rows = len(candidates), slice(*searched)
    splits, leaves = np.zeros((depth, 2), np.int64), np.zeros(bins.shape[1], np.uint8)
    for level in range(depth):
        best = -1.0
        for place, index in enumerate(candidates[level]):
            cuts = np.arange(offsets[level, place], np.int64(tops[index]), STRIDE)
            values, nodes = bins[index, rows], leaves[rows]
            gains = _gains(values, cuts, nodes, 2**level, residuals[rows], curvatures[rows], ridge)
            if gains.max() > best:
                best, splits[level, 0], splits[level, 1] = gains.max(), index, cuts[gains.argmax()]
        values, cut = bins[splits[level, 0]], np.uint8(splits[level, 1])
        for row in range(len(leaves)):
            leaves[row] = 2 * leaves[row] + (values[row] > cut)
    sums = np.zeros((2**depth, 2))
    for row in range(len(residuals)):
        sums[leaves[row], 0] += residuals[row]
        sums[leaves[row], 1] += curvatures[row]
    return splits, RATE * sums[:, 0] / (sums[:, 1] + ridge), leaves


@kernel
def _gains(
    values: Bytes,
    cuts: Integers,
    nodes: Bytes,
    width: int,
    residuals: Floats,
    curvatures: Floats,
    ridge: float,
) -> Floats:
    """Return, up to a constant, how far the deviance falls if every node is split at each cut."""
    below, shift = np.zeros((len(cuts) + 1, width, 2)), np.uint64(STRIDE - 1 - cuts[0])
    for row in range(len(values)):
        place = (values[row] + shift) // np.uint64(STRIDE)
        below[place, nodes[row], 0] += residuals[row]
        below[place, nodes[row], 1] += curvatures[row]
    for place in range(len(cuts)):
        for node in range(width):
            below[place + 1, node, 0] += below[place, node, 0]
            below[place + 1, node, 1] += below[place, node, 1]
    gains, whole = np.zeros(len(cuts)), below[-1]
    for place in range(len(cuts)):
        gain = 0.0
        for node in range(width):
            residual, curvature = below[place, node, 0], below[place, node, 1]
            gain += residual**2 / (curvature + ridge)
            gain += (whole[node, 0] - residual) ** 2 / (whole[node, 1] - curvature + ridge)
        gains[place] = gain
    return gains
