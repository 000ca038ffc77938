"""How well risks fit outcomes."""

from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from evorisk.arrays import Flags, Floats, Integers
from evorisk.scoring.costs import cost, threshold

_ROC_POINTS = 201
_ROWS_PER_BIN = 20


@dataclass(frozen=True)
class Metrics:
    """`precision` is None where no one is flagged."""

    auc: float
    sensitivity: float
    specificity: float
    precision: float | None
    accuracy: float
    f1: float
    flagged: float
    cost: float
    brier: float


@dataclass(frozen=True)
class Curve:
    x: list[float]
    y: list[float]


def measure(cases: Flags, risks: Floats, folds: Integers, cost_ratio: float) -> Metrics:
    """Score unseen-row risks at the threshold that `cost_ratio` gives."""
    flagged = risks > threshold(cost_ratio)
    found = int((cases & flagged).sum())
    return Metrics(
        auc=mean_auc(cases, risks, folds),
        sensitivity=found / int(cases.sum()),
        specificity=float((~flagged[~cases]).mean()),
        precision=found / int(flagged.sum()) if flagged.any() else None,
        accuracy=float((flagged == cases).mean()),
        f1=2 * found / int(cases.sum() + flagged.sum()),
        flagged=float(flagged.mean()),
        cost=cost(cases, flagged, cost_ratio),
        brier=float(((risks - cases) ** 2).mean()),
    )


def mean_auc(cases: Flags, risks: Floats, folds: Integers) -> float:
    """Average the folds' AUCs. Pooled, risks from different models would bias it downward."""
    return float(np.mean([roc_auc_score(cases[f], risks[f]) for f in _scorable(cases, folds)]))


def mean_roc(cases: Flags, risks: Floats, folds: Integers) -> Curve:
    """Return the folds' mean sensitivity at each rate of false alarms."""
    rates = np.linspace(0, 1, _ROC_POINTS) ** 2
    curves = [np.interp(rates, *roc_curve(cases[f], risks[f])[:2]) for f in _scorable(cases, folds)]
    return Curve([0.0, *rates.tolist()], [0.0, *np.mean(curves, axis=0).tolist()])


def calibration(cases: Flags, risks: Floats) -> Curve:
    """Return the mean risk and the share of cases in up to ten equal bands of risk."""
    bands = int(np.clip(len(risks) // _ROWS_PER_BIN, 1, 10))
    places = np.quantile(risks, np.arange(1, bands) / bands).searchsorted(risks)
    members = [rows for band in range(bands) if (rows := places == band).sum() >= 5]
    return Curve(
        [float(risks[m].mean()) for m in members], [float(cases[m].mean()) for m in members]
    )


def _scorable(cases: Flags, folds: Integers) -> list[Flags]:
    members = (folds == fold for fold in np.unique(folds))
    return [rows for rows in members if 0 < cases[rows].sum() < rows.sum()]
