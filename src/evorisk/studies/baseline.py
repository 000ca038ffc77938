"""Penalised logistic regression, the yardstick that is shown beside every model."""

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.column import Column
from evorisk.columns.encoding import encode_table
from evorisk.scoring.splits import rarer_groups, stratified_folds


def logistic_risks(
    columns: tuple[Column, ...],
    train: pl.DataFrame,
    cases: Flags,
    groups: Integers,
    test: pl.DataFrame,
    seed: int,
) -> Floats:
    """Fit a ridge model on every input of `columns`, with its penalty chosen on inner folds."""
    inputs = encode_table(columns, train).T
    if not inputs.size:
        return np.full(test.height, cases.mean())
    # Newton's method is the quicker until its cost, cubic in the inputs, takes over.
    settings = {"solver": "newton-cholesky" if inputs.shape[1] < 300 else "lbfgs", "max_iter": 1000}
    if (inner := min(5, rarer_groups(cases, groups))) > 1:
        regression = LogisticRegressionCV(
            Cs=np.logspace(-4, 2, 8),
            l1_ratios=(0,),
            cv=PredefinedSplit(stratified_folds(cases, groups, inner, seed)),
            scoring="neg_log_loss",
            use_legacy_attributes=False,
            **settings,
        )
    else:
        regression = LogisticRegression(**settings)
    model = make_pipeline(StandardScaler(copy=False), regression).fit(inputs, cases)
    return np.asarray(model.predict_proba(encode_table(columns, test).T)[:, 1])
