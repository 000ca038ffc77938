"""The cost ratio, and the one threshold that follows from it."""

import math
from numbers import Real

import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.errors import InputError


def resolve_cost_ratio(cost_ratio: object, cases: Flags) -> float:
    """Return how many false alarms one missed case costs."""
    if cost_ratio == "balanced":
        return max(1.0, float((~cases).sum() / cases.sum()))
    if isinstance(cost_ratio, Real) and 0 < float(cost_ratio) < math.inf:
        return float(cost_ratio)
    raise InputError(f'The cost must be a number above 0 or "balanced", not "{cost_ratio}".')


def threshold(cost_ratio: float) -> float:
    """Return the calibrated risk above which flagging a person is the cheaper mistake."""
    return 1 / (1 + cost_ratio)


def row_costs(cases: Flags, flagged: Flags | bool, cost_ratio: float) -> Floats:
    """Return each person's cost, in false alarms."""
    return np.where(cases != flagged, np.where(cases, cost_ratio, 1.0), 0.0)
