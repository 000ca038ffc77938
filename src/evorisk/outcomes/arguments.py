"""Checks the weights and the follow-up that an estimator's `fit` is given."""

from dataclasses import replace
from typing import Any

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.codes import time_codes
from evorisk.errors import InputError
from evorisk.outcomes.follow_up import EVENT, FollowUp
from evorisk.outcomes.target import Target, check_weights
from evorisk.tables.spelling import spelled


def weighted(target: Target, sample_weight: Any) -> Target:
    if sample_weight is None:
        return target
    weights = _numbers(sample_weight, "sample_weight", len(target))
    check_weights(weights, target.cases, "sample_weight")
    return replace(target, weights=weights)


def followed(target: Target, time: Any, competing: Any, horizon: float | None) -> Target:
    """Return the outcome at the horizon, given one whose cases had the event at any time."""
    if time is None and horizon is None and competing is None:
        return target
    if time is None or horizon is None:
        raise InputError("Follow-up needs both the parameter horizon and fit's argument time.")
    times = _numbers(time, "time", len(target))
    if not np.isfinite(times).all():
        raise InputError("time has blanks. Leave those rows out.")
    if codes := time_codes(times):
        raise InputError(
            f'time has {spelled(codes[0])}, which seems to be a code for "missing". Leave those '
            "rows out."
        )
    marks = (
        np.zeros(len(target))
        if competing is None
        else _numbers(competing, "competing", len(target))
    )
    if not np.isin(marks, (0, 1)).all():
        raise InputError("competing must be true or false in each row.")
    follow_up = FollowUp.of(times, target.cases, marks == 1, float(horizon))
    follow_up.check("time", "horizon")
    return replace(target, cases=follow_up.ended_by(EVENT), follow_up=follow_up)


def _numbers(values: Any, name: str, rows: int) -> Floats:
    try:
        given = np.asarray(values)
        numbers = given.astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers.") from error
    if given.dtype.kind in "mM":
        raise InputError(f"{name} must hold plain numbers, such as days, and no dates or spans.")
    if numbers.shape != (rows,):
        raise InputError(f"{name} must have one value for each of the {rows:,} rows.")
    return numbers
