"""The cost ratio, and the one threshold that follows from it."""

import math
from numbers import Real

import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.errors import InputError, Option
from evorisk.outcomes.target import Target


def resolve_cost_ratio(
    cost_ratio: float | str, target: Target, prevalence: float | None = None
) -> float:
    """Return how many false alarms one missed case costs."""
    if cost_ratio == "balanced":
        if prevalence := prevalence or (not target.is_plain and target.prevalence):
            return max(1.0, (1 - prevalence) / prevalence)
        return max(1.0, target.n_non_cases / target.n_cases)
    return float(cost_ratio)


def check_cost(cost: object, option: Option) -> None:
    if cost != "balanced" and not (isinstance(cost, Real) and 0 < float(cost) < math.inf):
        raise InputError(option, f' must be a number above 0 or "balanced", not "{cost}".')


def threshold(cost_ratio: float) -> float:
    """Return the calibrated risk above which flagging a person is the cheaper mistake.

    There the expected costs of flagging and of not flagging are equal (Elkan, 2001).
    """
    return 1 / (1 + cost_ratio)


def row_costs(cases: Flags, flagged: Flags | bool, cost_ratio: float) -> Floats:
    """Return each person's cost, in false alarms."""
    return np.where(cases != flagged, np.where(cases, cost_ratio, 1.0), 0.0)


def ratio_reaching(sensitivity: float, risks_of_cases: Floats, weights: Floats) -> float:
    """Return the least cost ratio, to three digits, that flags this share of the cases' weight."""
    order = np.argsort(-risks_of_cases)
    found = (weights[order] / weights.max()).cumsum().round(9)
    last = order[found.searchsorted(round(sensitivity * found[-1], 9))]
    lowest = risks_of_cases[last].clip(1e-12, 1 - 1e-12)
    exact = (1 - lowest) / lowest
    power = math.floor(math.log10(exact)) - 2
    return float(f"{math.floor(exact / 10.0**power + 1e-6) + 1}e{power}")
