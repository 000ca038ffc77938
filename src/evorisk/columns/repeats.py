"""Finds one test that a table gives in two units."""

from collections.abc import Iterator, Mapping

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.ordering import distinct_values, in_order, percentiles

SAMPLE = 1_000
_FEWEST_VALUES = 10
_AGREEMENT = 0.995
_SCREENED, _BATCH = 64, 64  # rows and columns


def repeated_tests(samples: Mapping[str, Floats]) -> dict[str, str]:
    """Map each column that is a rising straight line of an earlier one to that earlier one.

    `samples` holds the same rows of each column, with NaN for blanks.
    """
    varied = {name: inner for name, v in samples.items() if (inner := _inner(v)) is not None}
    if len(varied) < 2:
        return {}
    names, table = list(varied), np.array(list(varied.values()))
    present = np.isfinite(table)
    table[~present] = 0
    repeats: dict[str, str] = {}
    for later, firsts in _candidates(table, present):
        rows = present[later]
        agree = _agree(table[firsts][:, rows], present[firsts][:, rows], table[later, rows])
        for first in firsts[agree][:1]:
            repeats[names[later]] = repeats.get(names[first], names[first])
    return repeats


def _inner(values: Floats) -> Floats | None:
    """Clip the tails, lest one shared outlier make two columns look alike, and standardise."""
    ordered = in_order(values)
    if len(ordered) < 3 * _FEWEST_VALUES or len(distinct_values(ordered)) < _FEWEST_VALUES:
        return None
    low, high = percentiles(ordered, [2, 98])
    ordered = ordered.clip(low, high)
    middle = ordered.mean()
    with np.errstate(all="ignore"):
        centred = np.where(np.isfinite(values), values.clip(low, high), np.nan) - middle
        return np.asarray(centred / np.linalg.norm(ordered - middle))


def _candidates(table: Floats, present: Flags) -> Iterator[tuple[int, Integers]]:
    """Yield each column with the earlier ones that it may repeat, of a wide table's millions.

    A line that fits all the rows leaves little of the later column's sum of squares, which is 1.
    No line can do so if even the best one leaves more than that on a few of the rows.
    """
    few = slice(None, None, table.shape[1] // _SCREENED + 1)
    values, ones = table[:, few].astype(np.float32), present[:, few].astype(np.float32)
    squares = values**2
    for start in range(0, len(table), _BATCH):
        own, earlier = slice(start, start + _BATCH), slice(start + _BATCH)
        shared = ones[own] @ ones[earlier].T
        sums, own_sums = ones[own] @ values[earlier].T, values[own] @ ones[earlier].T
        with np.errstate(all="ignore"):
            spread = ones[own] @ squares[earlier].T - sums**2 / shared
            own_spread = squares[own] @ ones[earlier].T - own_sums**2 / shared
            products = values[own] @ values[earlier].T - sums * own_sums / shared
            is_apart = own_spread - products**2 / spread > 1.1 * (1 - _AGREEMENT**2)
        for later, apart in enumerate(is_apart, start):
            if not apart[:later].all():
                yield later, np.flatnonzero(~apart[:later])


def _agree(firsts: Floats, present: Flags, later: Floats) -> Flags:
    """Hold earlier columns against a later one, which must add next to no rows of its own."""
    shared, sums, own_sums = present.sum(axis=1), firsts.sum(axis=1), present @ later
    with np.errstate(all="ignore"):
        spread = (firsts**2).sum(axis=1) - sums**2 / shared
        own_spread = present @ later**2 - own_sums**2 / shared
        agreement = (firsts @ later - sums * own_sums / shared) / np.sqrt(spread * own_spread)
    covered = shared >= max(3 * _FEWEST_VALUES, 0.95 * len(later))
    return np.asarray(covered & (agreement > _AGREEMENT))
