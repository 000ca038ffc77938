"""How well risks fit outcomes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score, roc_curve

from evorisk.arrays import Flags, Floats, Integers
from evorisk.scoring.costs import row_costs, threshold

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
    figures: dict[str, Any] = {
        name: float(above.sum() / below.sum()) if below.any() else None
        for name, (above, below) in ratios(cases, risks, cost_ratio).items()
    }
    return Metrics(auc=mean_auc(cases, risks, folds), **figures)


def ratios(cases: Flags, risks: Floats, cost_ratio: float) -> dict[str, tuple[Any, Any]]:
    """Give each metric but the AUC as what each row adds to its numerator and its denominator."""
    flagged, everyone = risks > threshold(cost_ratio), np.ones_like(cases)
    found = cases & flagged
    return {
        "sensitivity": (found, cases),
        "specificity": (~cases & ~flagged, ~cases),
        "precision": (found, flagged),
        "accuracy": (flagged == cases, everyone),
        "f1": (2 * found, 1 * cases + flagged),
        "flagged": (flagged, everyone),
        "cost": (row_costs(cases, flagged, cost_ratio), everyone),
        "brier": ((risks - cases) ** 2, everyone),
    }


def mean_auc(cases: Flags, risks: Floats, folds: Integers) -> float:
    """Average the folds' AUCs. Pooled, risks from different models would bias it downward."""
    return float(np.mean([roc_auc_score(cases[f], risks[f]) for f in scorable(cases, folds)]))


def mean_roc(cases: Flags, risks: Floats, folds: Integers) -> Curve:
    """Return the folds' mean sensitivity at each rate of false alarms."""
    rates = np.linspace(0, 1, _ROC_POINTS) ** 2
    curves = [np.interp(rates, *roc_curve(cases[f], risks[f])[:2]) for f in scorable(cases, folds)]
    return Curve([0.0, *rates.tolist()], [0.0, *np.mean(curves, axis=0).tolist()])


def calibration(cases: Flags, risks: Floats) -> Curve:
    """Return the mean risk and the share of cases in up to ten equal bands of risk."""
    bands = int(np.clip(len(risks) // _ROWS_PER_BIN, 1, 10))
    places = np.quantile(risks, np.arange(1, bands) / bands).searchsorted(risks)
    members = [rows for band in range(bands) if (rows := places == band).sum() >= 5]
    return Curve(
        [float(risks[m].mean()) for m in members], [float(cases[m].mean()) for m in members]
    )


def scorable(cases: Flags, folds: Integers) -> list[Flags]:
    """Return the rows of each fold that has both classes."""
    members = (folds == fold for fold in np.unique(folds))
    return [rows for rows in members if 0 < cases[rows].sum() < rows.sum()]
