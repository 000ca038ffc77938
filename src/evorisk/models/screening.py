"""Decides which rows must get no risk."""

from collections.abc import Mapping
from enum import StrEnum

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.column import Column, Quantity
from evorisk.columns.encoding import UNKNOWN, level_codes, measured
from evorisk.columns.reading import Reading

SELDOM = 0.01  # the share of fitted rows below which a blank is unusual
MOST_UNUSUAL = 0.25001  # of the importance; the last digit keeps rounding from deciding a tie


class Status(StrEnum):
    OK = "ok"
    OUTSIDE_RANGE = "outside_range"
    MISSING_INPUTS = "missing_inputs"
    UNREADABLE = "unreadable"


def statuses(
    readings: Mapping[Column, Reading], importance: Mapping[str, float], rows: int
) -> Integers:
    """Return each row's position in `Status`. Where several apply, the last wins."""
    outside, unreadable = np.zeros(rows, bool), np.zeros(rows, bool)
    all_blank, unusual = np.full(rows, bool(readings)), np.zeros(rows)
    for column, reading in readings.items():
        for quantity, values in zip(column.quantities, reading.values, strict=False):
            outside |= is_outside(quantity, measured(quantity, values))
        unknown = level_codes(column, reading) == UNKNOWN
        absent = reading.blank & (column.blank_share < SELDOM)
        if column.kind == "category":  # A level never seen tells as little as a blank does.
            absent |= unknown & (column.pooled_share < SELDOM)
        else:
            unreadable |= unknown
        all_blank &= reading.blank
        unusual += importance[column.name] * absent
    return np.select([unreadable, all_blank | (unusual > MOST_UNUSUAL), outside], [3, 2, 1], 0)


def is_outside(quantity: Quantity, values: Floats) -> Flags:
    return (values < quantity.accepted[0]) | (values > quantity.accepted[1])
