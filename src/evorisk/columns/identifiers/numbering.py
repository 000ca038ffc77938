"""Tells whole numbers that were handed out from those that were measured.

Measurements gather in the middle of their range, and where they crowd it, people must share them.
Record numbers are spread evenly, and no two people share one however crowded they are.
"""

import math
from typing import Literal

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.columns.identifiers.agreement import ONE_PERSON, Agreement
from evorisk.columns.ordering import percentiles

# An identifier that is "likely" or "possible" is asked about. Where no one can be asked, a likely
# one is left out, and a possible one, which shows no sign of linking visits, is used.
Certainty = Literal["sure", "likely", "possible"]

_FULL = 0.9  # the share of a range that serial numbers take, with a few gaps
_FLAT, _PEAKED = 2.25, 4.5  # in kurtosis, which is 1.8 for an even spread and 3 for a bell
_MANY = 100  # distinct numbers, whose spread shows its shape beyond doubt


class Numbering:
    """How a column's distinct numbers lie, counted in the step to which they are rounded.

    Attributes
    ----------
    filling : the share of the numbers whose next one is taken too.
    crowding : the people for each possible number, were it a measurement (Poisson's mean).
    shared, shared_by_chance : the further rows that a number has, and would have by that chance.
    is_long : whether they have five digits or more.
    """

    def __init__(self, distinct: Floats, counts: Integers) -> None:
        step = np.gcd.reduce(np.diff(distinct).clip(max=2.0**62).astype(np.int64))
        self.values = values = distinct / step
        self.low, middle, self.high = percentiles(values, [25, 50, 75])
        self.filling = float((np.diff(values).round() == 1).sum() / len(values))
        self.crowding = -math.log(1 - self.filling)
        self.shared_by_chance = self.crowding / self.filling - 1 if self.filling else 0.0
        self.shared = float(counts.mean() - 1)
        self.is_long = bool(middle >= 10_000)
        # Where a measurement takes every value, only the counts can show its bell.
        spread = np.repeat(values, counts) if self.filling > 0.5 else values
        is_piled = counts.max() > max(50, counts.sum() / 10)
        is_even = self.filling >= _FULL or _kurtosis(spread) < _FLAT
        self.is_flat = bool(is_even and not is_piled) or self._never_meet(counts)

    def of_distinct(self) -> Certainty | None:
        """Judge numbers that no two rows share."""
        if self._pairs_by_chance() > 10:
            return "sure"
        if not self.is_long or self._is_bell():
            return None
        if self.low >= 1e6 and self.high < 10 * self.low:
            return "sure" if self.is_flat else "possible"
        return "possible" if self.is_flat else None

    def of_repeated(self, agreement: Agreement) -> Certainty | None:
        count, shared = len(self.values), agreement.rows_per_value - 1
        if count * self.shared_by_chance > 100 and shared < self.shared_by_chance / 4:
            return "sure"
        if not self.is_long:
            return self._of_short(agreement)
        is_linked = agreement.columns_below(ONE_PERSON) > 0
        is_beyond_chance = count * shared > 10 and shared > 10 * self.shared_by_chance
        if not (is_linked or is_beyond_chance):
            return "possible" if self.is_flat else None
        if self.is_flat:  # With five digits it may be an age in days, or an income.
            return "sure" if self.low >= 100_000 or self.high < 1.2 * self.low else "likely"
        return None if self._is_bell() else "likely"

    def repeats_beyond_chance(self, *, is_whole: bool) -> bool:
        """Leave aside what ages, heights and computed ratios do when a patient keeps them."""
        least, most = self.values[[0, -1]]
        if is_whole:
            is_suspect = most >= 500 or (self.is_flat and most >= max(150, 4 * least))
        else:
            is_suspect = self.filling > 0.2
        return bool(
            is_suspect and (self.filling > 0.5 or self.shared > 3 * self.shared_by_chance + 0.3)
        )

    def _of_short(self, agreement: Agreement) -> Certainty | None:
        count, (least, most) = len(self.values), self.values[[0, -1]]
        if least > 10 and most < 300 and self.filling < _FULL:  # as ages and heights are
            return None
        # Were it a measurement, about this share of the pairs with one value would be two people.
        mixed = min(self.crowding / 4, 0.6)
        if count >= 20 and count * mixed > 5 and (pure := agreement.columns_below(mixed / 3)):
            return "sure" if pure > 1 or count * mixed > 20 else "likely"
        is_from_one = least <= 10 and count >= 20
        return "likely" if is_from_one and agreement.columns_below(ONE_PERSON / 2) else None

    def _pairs_by_chance(self) -> float:
        """Count the equal pairs that so many measurements would have, between their quartiles."""
        return float((len(self.values) / 2) ** 2 / (2 * (self.high - self.low + 1)))

    def _never_meet(self, counts: Integers) -> bool:
        return bool(counts.max() == 1 and self._pairs_by_chance() > 10)

    def _is_bell(self) -> bool:
        """Say whether there are many numbers, in one heap on a plain or a logarithmic scale."""
        if len(self.values) < _MANY or self.is_flat or self.values[0] <= 0:
            return False
        return any(_kurtosis(x) < _PEAKED for x in (self.values, np.log(self.values)))


def _kurtosis(ordered: Floats) -> float:
    """Leave out the ends, where a stray code may lie."""
    low, high = percentiles(ordered, [0.5, 99.5])
    inner = ordered.clip(low, high)
    squares = (inner - inner.mean()) ** 2
    return float((squares**2).mean() / (squares.mean() ** 2 or 1))
