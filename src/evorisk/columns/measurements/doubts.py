"""Settles which values would raise the question of their unit.

Such a value is unusual in the column's unit and ordinary in another. The rarer it is, the less
ordinary it need be: one beyond the fitted values must convert to a common one, and
one beyond the accepted range to any that a patient may have, short of the very lowest. A value that
is extreme in every unit is a true extreme.
"""

import math

from evorisk.arrays import Floats
from evorisk.catalogue.measurement import Range
from evorisk.columns.column import FEWEST, Column, UnitRange
from evorisk.columns.ordering import in_order
from evorisk.columns.rounding import readable, significant

_MARGIN = 0.05
_SAMPLE = 10_000
_UNUSUAL, _UNCOMMON = 0.001, 0.025  # shares of the fitted values, at each end


def doubtful_ranges(column: Column, values: Floats) -> tuple[UnitRange, ...]:
    if not (column.measurement and (own := column.known_unit)):
        return ()
    measurement, (quantity,) = column.measurement, column.quantities
    others = [unit for unit in measurement.likely_units(column.name) if not unit.is_near(own)]
    if not others or quantity.clamp[0] == quantity.clamp[1]:
        return ()
    if len(ordered := in_order(values[:: len(values) // _SAMPLE + 1])) < 2 * FEWEST:
        return ()
    usual, common = _usual(ordered), _middle(ordered, _UNCOMMON)
    highest = max(quantity.clamp[1], measurement.in_unit(measurement.ordinary, own)[1])
    tiers = ((common, usual), ((quantity.clamp[0], highest), quantity.accepted))
    ranges = []
    for unit in others:
        for is_below in (True, False):
            parts = [
                _beyond(own.convert_range(converted, unit), spared, is_below)
                for converted, spared in tiers
            ]
            if parts := [(low, high) for low, high in parts if low < high]:
                lows, highs = zip(*parts, strict=True)
                ranges.append(UnitRange(unit.name, min(lows), max(highs)))
    return tuple(ranges)


def _usual(ordered: Floats) -> Range:
    """Go a little beyond all the values, but not as far as a stray one may lie."""
    (low, high), middle = _middle(ordered, _UNUSUAL), float(ordered[len(ordered) // 2])
    least = max(float(ordered[0]) - _MARGIN * (middle - low), low - (middle - low) / 2)
    most = min(float(ordered[-1]) + _MARGIN * (high - middle), high + (high - middle) / 2)
    return readable(least, high - low, math.floor), readable(most, high - low, math.ceil)


def _middle(ordered: Floats, share: float) -> Range:
    """Leave out a share at each end, and enough that neither end is one patient's own value."""
    cut = max(FEWEST - 1, int(share * len(ordered)))
    low, high = float(ordered[cut]), float(ordered[-1 - cut])
    return readable(low, high - low, math.floor), readable(high, high - low, math.ceil)


def _beyond(ends: Range, spared: Range, is_below: bool) -> Range:
    low, high = (significant(end, 3) for end in ends)
    return (low, min(high, spared[0])) if is_below else (max(low, spared[1]), high)
