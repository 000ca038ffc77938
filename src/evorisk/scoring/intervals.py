"""Intervals for the difference between two models on the same rows.

A metric's error is about the sum of each row's influence on it. Those are summed within groups,
which are independent, so the interval respects repeated patients. For the AUC this is DeLong's
method. It takes the fitted models as given.
"""

from dataclasses import asdict, dataclass

import numpy as np
from scipy.stats import rankdata

from evorisk.arrays import Flags, Floats, Integers
from evorisk.scoring.metrics import measure, ratios, scorable

_Z = 1.959964  # 95%


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def differences(
    cases: Flags, first: Floats, second: Floats, folds: Integers, groups: Integers, cost: float
) -> dict[str, Estimate]:
    """Return `first`'s metrics less `second`'s, wherever both can be estimated."""
    values = [asdict(measure(cases, risks, folds, cost)) for risks in (first, second)]
    ours, theirs = (_influences(cases, risks, folds, cost) for risks in (first, second))
    members = np.unique(groups, return_inverse=True)[1]
    estimates = {}
    for name in (name for name in ours if name in theirs):
        sums = np.bincount(members, ours[name] - theirs[name])
        margin = _Z * float(sums @ sums * len(sums) / max(len(sums) - 1, 1)) ** 0.5
        value = values[0][name] - values[1][name]
        estimates[name] = Estimate(value, value - margin, value + margin)
    return estimates


def _influences(cases: Flags, risks: Floats, folds: Integers, cost: float) -> dict[str, Floats]:
    influences = {"auc": np.zeros(len(cases))}
    parts = scorable(cases, folds)
    for rows in parts:
        influences["auc"][rows] = _auc_influences(cases[rows], risks[rows]) / len(parts)
    for name, (above, below) in ratios(cases, risks, cost).items():
        if total := below.sum():
            influences[name] = (above - below * above.sum() / total) / total
    return influences


def _auc_influences(cases: Flags, risks: Floats) -> Floats:
    ranks, influences = rankdata(risks), np.empty(len(cases))
    for side, sign in ((cases, 1), (~cases, -1)):
        beaten = (ranks[side] - rankdata(risks[side])) / (~side).sum()  # of the other class
        influences[side] = sign * (beaten - beaten.mean()) / side.sum()
    return influences
