from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss, roc_auc_score

from evorisk.learning.sample import Sample
from evorisk.models.boosting.growing import BINS, RATE, STRIDE, boosted_trees, grown_tree
from evorisk.models.boosting.trees import Trees
from evorisk.outcomes.target import Target
from evorisk.runtime.run import Run


def naive_tree(bins, residuals, curvatures, searched, candidates, offsets, ridge):
    """Try each cut on the rows themselves."""

    def sums(leaves, rows, count):
        inside = [leaves[rows] == leaf for leaf in range(count)]
        return np.array([[residuals[rows][i].sum(), curvatures[rows][i].sum()] for i in inside]).T

    def merit(split):
        residual, curvature = sums(divided(*split), slice(*searched), 2 ** len(candidates))
        return (residual**2 / (curvature + ridge)).sum().round(9)

    def divided(index, cut):
        return 2 * leaves + (bins[index] > cut)

    leaves = np.zeros(bins.shape[1], int)
    for indices, firsts in zip(candidates, offsets, strict=True):
        pairs = zip(indices, firsts, strict=True)
        splits = [(i, cut) for i, first in pairs for cut in range(first, bins[i].max(), STRIDE)]
        leaves = divided(*max(splits, key=merit))
    residual, curvature = sums(leaves, slice(len(residuals)), 2 ** len(candidates))
    return (RATE * residual / (curvature + ridge))[leaves]


@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize("searched", [(0, 300), (50, 200)])
def test_a_tree_equals_a_naive_one(depth, searched):
    rng = np.random.default_rng(depth)
    bins = np.array([rng.integers(0, width, 400) for width in (BINS, 2, 9, 30)], np.uint8)
    tops, candidates = bins.max(axis=1), rng.integers(4, size=(depth, 3))
    offsets = rng.integers(np.minimum(tops[candidates], STRIDE))
    given = bins, rng.normal(size=300), rng.uniform(0.1, 0.25, 300), searched, candidates, offsets
    _, steps, leaves = grown_tree(*given, tops, 2.0)
    np.testing.assert_allclose(steps[leaves], naive_tree(*given, 2.0))


def test_a_score_is_the_sum_of_each_trees_leaf():
    steps = np.float32([[1, 2, 3, 4], [10, 20, 30, 40]])
    trees = Trees(0.5, ((0, 1), (1, 1)), np.array([[5.0, 0], [1, 2]]), steps)
    rows = np.tile([[5.0, 6, 0, 6], [0, 1, 2, 3]], 100)
    np.testing.assert_array_equal(trees.scores(rows), [11.5, 33.5, 32.5, 44.5] * 100)


def samples(rule):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 3_000))
    whole = Sample((), np.vstack([x, np.ones(3_000)]), Target.of(rng.random(3_000) < rule(x)))
    return [whole.rows(rows) for rows in np.split(np.arange(3_000), [1_500, 2_000])]


def test_it_learns_what_no_sum_of_curves_can():
    train, held, test = samples(lambda x: (x[0] > 0) == (x[1] > 0))
    scores = boosted_trees(train, held, Run(0, 1)).scores(test.inputs)
    assert roc_auc_score(test.target.cases, scores) > 0.99


def test_the_last_tree_is_the_one_at_which_the_held_out_rows_fit_best():
    train, held, _ = samples(lambda x: expit(x[0]))
    trees = boosted_trees(train, held, Run(0, 1))

    def loss(count):
        steps = np.where(np.arange(len(trees.steps))[:, np.newaxis] < count, trees.steps, 0)
        return log_loss(held.target.cases, expit(replace(trees, steps=steps).scores(held.inputs)))

    assert 10 < len(trees.steps) == np.argmin(list(map(loss, range(len(trees.steps) + 1)))) < 100


def test_constant_inputs_give_the_share_of_cases():
    train, held, _ = (replace(s, inputs=s.inputs[4:]) for s in samples(lambda x: 0.2))
    risks = expit(boosted_trees(train, held, Run(0, 1)).scores(held.inputs))
    np.testing.assert_allclose(risks, train.target.cases.mean())
