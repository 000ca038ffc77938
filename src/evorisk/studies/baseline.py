"""Penalised logistic regression, straight and with splines: the yardsticks beside every model."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegressionCV

from evorisk.arrays import Floats, Integers
from evorisk.evolution.run import Run
from evorisk.models.borrowed import Borrowed, borrow
from evorisk.models.newton import fit_weights
from evorisk.models.sample import Learner, Sample
from evorisk.models.scaling import Scaling
from evorisk.scoring.splines import bends, knots_of

KNOTS = 4
_MOST_INPUTS, _MOST_SPLINES = 300, 100
_FEWEST_VALUES = 10
_SAMPLE = 20_000
_ROUNDS = 4


def learn_logistic(sample: Sample, run: Run) -> Borrowed:
    """Fit a ridge model on every input, with its penalty chosen on inner folds."""
    # Newton's method is the quicker until its cost, cubic in the inputs, takes over.
    solver = "newton-cholesky" if len(sample.inputs) < _MOST_INPUTS else "lbfgs"
    regression = LogisticRegressionCV(
        Cs=np.logspace(-4, 2, 8),
        l1_ratios=(0,),
        cv=sample.splits(5, run.seed),
        scoring="neg_log_loss",
        use_legacy_attributes=False,
        solver=solver,
        max_iter=1000,
    )
    return borrow(regression, sample, run)


@dataclass(frozen=True)
class Splines:
    """A logistic model on the `chosen` inputs, with a spline in each of those that has `knots`."""

    chosen: Integers
    scaling: Scaling
    knots: dict[int, Floats]
    weights: Floats

    def design(self, inputs: Floats) -> Floats:
        straight = self.scaling(inputs[self.chosen]).T
        curved = (bends(straight[i], knots) for i, knots in self.knots.items())
        return np.vstack([np.ones(inputs.shape[1]), straight, *curved])

    def scores(self, inputs: Floats) -> Floats:
        return self.weights @ self.design(inputs)


def learn_splines(sample: Sample, run: Run) -> Splines:
    """Fit restricted cubic splines. The slopes and the bends each get the ridge that maximises the
    marginal likelihood (MacKay's rule). Of very many inputs, only the most telling are kept.
    """
    step = len(sample.cases) // _SAMPLE + 1
    some, cases = sample.inputs[:, ::step], sample.cases[::step]
    ranked = np.argsort(-np.abs((cases - cases.mean()) @ Scaling.of(some)(some)), kind="stable")
    chosen = ranked[:_MOST_INPUTS]
    scaling = Scaling.of(sample.inputs[chosen])
    standard = scaling(some[chosen]).T
    varied = [i for i, values in enumerate(standard) if len(np.unique(values)) >= _FEWEST_VALUES]
    knots = {i: knots_of(standard[i], KNOTS) for i in varied[:_MOST_SPLINES]}
    design = Splines(chosen, scaling, knots, np.empty(0)).design(sample.inputs)

    families = (np.arange(len(design) - 1) >= len(chosen)) * 1
    ridges, weights = np.full(len(families), 20.0), np.zeros(len(design))
    for _ in range(_ROUNDS):
        fit = fit_weights(design, sample.cases.astype(float), weights, ridges)
        weights, determined = fit.weights, 1 - ridges * np.diag(fit.covariance)[1:]
        sizes = np.bincount(families, weights[1:] ** 2) + 1e-9
        ridges = (np.bincount(families, determined) / sizes).clip(0.1, 1e6)[families]
    return Splines(chosen, scaling, knots, weights)


BASELINES: dict[str, Learner] = {"logistic": learn_logistic, "spline_logistic": learn_splines}
