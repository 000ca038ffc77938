"""Finds a whole column that is in other units, or coded otherwise, than it was in fitting."""

from collections.abc import Collection, Mapping

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import Column, Quantity
from evorisk.columns.encoding import UNKNOWN, level_codes
from evorisk.columns.reading import Reading
from evorisk.errors import InputError
from evorisk.tables.spelling import find_column, spelled

_FEWEST_TO_COMPARE = 5
_MANY = 30


def check_units(readings: Mapping[Column, Reading], trust: Collection[str]) -> None:
    """Refuse such a column, unless it is named in `trust`."""
    for column, reading in readings.items():
        if not find_column(column.name, trust):
            _check_column(column, reading)


def _check_column(column: Column, reading: Reading) -> None:
    remedy = f'or pass --keep "{column.name}" if it is right.'
    for quantity, values in zip(column.quantities, reading.values, strict=False):
        known = values[np.isfinite(values)]
        if len(known) < _FEWEST_TO_COMPARE or quantity.fill <= 0 or column.kind != "number":
            continue
        middle = float(np.median(known))
        if middle > 0 and _is_shifted(known, middle, quantity):
            raise InputError(
                f'Column "{column.name}" seems to be in other units: its middle value is '
                f"{middle:.4g}, and was {spelled(quantity.fill)} in fitting. Convert it, {remedy}"
            )
    unknown = level_codes(column, reading) == UNKNOWN
    if column.kind == "category" and _FEWEST_TO_COMPARE <= unknown.sum() == (~reading.blank).sum():
        raise InputError(
            f'Column "{column.name}" seems to be coded differently: it has "{reading.words[0]}" '
            f'and no fitted level, such as "{column.fill_level}". Recode it, {remedy}'
        )


def _is_shifted(values: Floats, middle: float, quantity: Quantity) -> bool:
    low, high = quantity.clamp
    factor = max(middle / quantity.fill, quantity.fill / middle)
    beyond = max((values < low).mean(), (values > high).mean())
    if len(values) < _MANY:
        return bool(factor >= 2 and beyond > 0.5)
    return bool((factor >= 2 and beyond > 0.25) or (factor >= 1.5 and beyond > 0.5))
