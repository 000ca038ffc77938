"""Penalised logistic regression, the yardstick that is shown beside every model."""

import numpy as np
from sklearn.linear_model import LogisticRegressionCV

from evorisk.evolution.run import Run
from evorisk.models.borrowed import Borrowed, borrow
from evorisk.models.sample import Sample


def learn_logistic(sample: Sample, run: Run) -> Borrowed:
    """Fit a ridge model on every input, with its penalty chosen on inner folds."""
    # Newton's method is the quicker until its cost, cubic in the inputs, takes over.
    solver = "newton-cholesky" if len(sample.inputs) < 300 else "lbfgs"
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
