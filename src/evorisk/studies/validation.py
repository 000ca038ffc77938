"""Cross-validation of the whole procedure, from raw cells to risks."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from evorisk.arrays import Flags, Floats, Integers
from evorisk.errors import InputError
from evorisk.evolution.run import Run
from evorisk.evolution.threads import one_blas_thread
from evorisk.models.base import RiskClassifier
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.scoring import metrics, splits
from evorisk.scoring.costs import row_costs
from evorisk.scoring.metrics import Curve, Metrics
from evorisk.scoring.odds import risks_of
from evorisk.studies.baseline import learn_logistic
from evorisk.studies.cohort import Cohort

TRAINING_ONLY = -1


@dataclass(frozen=True)
class Validation:
    """Risks for rows that the model which scored them had not seen. It is never written out.

    Attributes
    ----------
    by_size : for a formula, row k holds the risks of the best one of at most k terms.
    """

    cases: Flags
    groups: Integers
    folds: Integers
    risks: Floats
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


def scheme_sentence(folds: int, rows: int) -> str:
    if folds == 1:
        return f"Validated on {rows:,} held-out rows."
    return f"Stratified {folds}-fold cross-validation."


def validate(
    estimator: RiskClassifier[Any],
    cohort: Cohort,
    plan: Integers,
    progress: Callable[[float], None] = lambda share: None,
) -> Validation:
    """Fit a fresh copy of `estimator`, and a logistic regression, without each fold in turn."""
    table, cases, groups = cohort.table, cohort.cases, cohort.groups
    sizes = estimator.max_terms + 1 if isinstance(estimator, FormulaClassifier) else 0
    risks, logistic = np.zeros((2, len(cases)))
    by_size, n_folds = np.zeros((sizes, len(cases))), int(plan.max()) + 1
    for fold in range(n_folds):
        held = plan == fold

        def report(share: float, fold: int = fold) -> None:
            progress((fold + share) / n_folds)

        model = clone(estimator)
        cohort.fit(model, held, progress=report)
        risks[held] = model.risks(table.filter(held))
        train, test = cohort.split(held)
        for formula in getattr(model, "formulas_", ()):
            by_size[len(formula.terms) :, held] = risks_of(formula.scores(test.inputs))
        with one_blas_thread():
            regression = learn_logistic(train, Run(model.provenance_.seed, threads=1))
        logistic[held] = risks_of(regression.scores(test.inputs))
        report(1)
    tested = plan != TRAINING_ONLY
    return Validation(
        cases[tested],
        groups[tested],
        plan[tested],
        risks[tested],
        by_size[:, tested],
        logistic[tested],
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
        model=performance(validation.risks),
        logistic=performance(validation.logistic),
        auc_by_size=[metrics.mean_auc(cases, risks, folds) for risks in validation.by_size],
        cost_flagging_all=float(row_costs(cases, True, cost_ratio).mean()),
        cost_flagging_none=float(row_costs(cases, False, cost_ratio).mean()),
    )
