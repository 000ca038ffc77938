"""Cross-validation of the whole procedure, from raw cells to risks."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from sklearn.base import clone

from evorisk.arrays import Flags, Floats, Integers
from evorisk.errors import InputError, UnreliableRiskWarning
from evorisk.evolution.threads import one_blas_thread
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.scoring import metrics, splits
from evorisk.scoring.costs import cost
from evorisk.scoring.metrics import Curve, Metrics
from evorisk.studies.baseline import logistic_risks

TRAINING_ONLY = -1


@dataclass(frozen=True)
class Validation:
    """Risks for rows that the model which scored them had not seen. It is never written out.

    Attributes
    ----------
    by_size : row k holds the risks of the best formula of at most k terms; the last is the model.
    """

    cases: Flags
    groups: Integers
    folds: Integers
    by_size: Floats
    logistic: Floats


@dataclass(frozen=True)
class Performance:
    metrics: Metrics
    roc: Curve
    calibration: Curve


@dataclass(frozen=True)
class Summary:
    """A validation reduced to aggregates, which say nothing of any one patient."""

    folds: int
    rows: int
    model: Performance
    logistic: Performance
    auc_by_size: list[float]
    cost_flagging_all: float
    cost_flagging_none: float


def plan_folds(
    cases: Flags, groups: Integers, folds: int, holdout: float | None, seed: int
) -> Integers:
    """Return each row's test fold. With `holdout` there is one, and other rows only train."""
    needed = folds if holdout is None else 2
    if (available := splits.rarer_groups(cases, groups)) < needed:
        rarer = "cases" if 2 * cases.sum() <= len(cases) else "non-cases"
        remedy = f"Pass --folds {available}" if available > 1 else "Pass --folds 0 to skip it"
        raise InputError(
            f"There are too few {rarer} for validation in {needed} folds: {available}, counting "
            f"rows that must stay together as one. {remedy}, or add {rarer}."
        )
    if holdout is None:
        plan = splits.stratified_folds(cases, groups, folds, seed)
    else:
        plan = splits.deal(cases, groups, [1 - holdout, holdout], seed) + TRAINING_ONLY
    for part in np.unique(plan):
        if len(np.unique(cases[plan != part])) < 2:
            raise InputError(
                "One group of rows holds a whole class. Check --id, or pass --folds 0."
            )
    return plan


def validate(
    estimator: FormulaClassifier,
    table: pl.DataFrame,
    cases: Flags,
    groups: Integers,
    plan: Integers,
    progress: Callable[[float], None] = lambda share: None,
) -> Validation:
    """Fit a fresh copy of `estimator`, and a logistic regression, without each fold in turn."""
    by_size = np.zeros((estimator.max_terms + 1, len(cases)))
    logistic, n_folds = np.zeros(len(cases)), int(plan.max()) + 1
    for fold in range(n_folds):
        held = plan == fold
        train, test = table.filter(~held), table.filter(held)

        def report(share: float, fold: int = fold) -> None:
            progress((fold + share) / n_folds)

        model = clone(estimator).fit(train, cases[~held], groups[~held], progress=report)
        with warnings.catch_warnings(action="ignore", category=UnreliableRiskWarning):
            for size in range(model.n_terms_ + 1):
                by_size[size:, held] = model.with_size(size).predict_proba(test)[:, 1]
        with one_blas_thread():
            logistic[held] = logistic_risks(
                model.columns_, train, cases[~held], groups[~held], test, model.provenance_.seed
            )
        report(1)
    tested = plan != TRAINING_ONLY
    return Validation(
        cases[tested], groups[tested], plan[tested], by_size[:, tested], logistic[tested]
    )


def summarise(validation: Validation, cost_ratio: float) -> Summary:
    cases, folds = validation.cases, validation.folds

    def performance(risks: Floats) -> Performance:
        return Performance(
            metrics.measure(cases, risks, folds, cost_ratio),
            metrics.mean_roc(cases, risks, folds),
            metrics.calibration(cases, risks),
        )

    return Summary(
        folds=int(folds.max()) + 1,
        rows=len(cases),
        model=performance(validation.by_size[-1]),
        logistic=performance(validation.logistic),
        auc_by_size=[metrics.mean_auc(cases, risks, folds) for risks in validation.by_size],
        cost_flagging_all=cost(cases, np.ones_like(cases), cost_ratio),
        cost_flagging_none=cost(cases, np.zeros_like(cases), cost_ratio),
    )
