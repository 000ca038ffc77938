"""Finds the numbers that stand for "missing" in a measurement, such as 999 or -9.

A code is one of the customary numbers, in a pile, far from the measurement's own values. A pile
that the values run up to may be an assay's ceiling, and so the sickest patients: that is asked
about, and never blanked unasked.
"""

import re

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.columns.column import FEWEST
from evorisk.columns.ordering import in_order, value_counts
from evorisk.tables.spelling import spelled

_NINES = re.compile(r"9{2,}(\.9+)?|9\.9+")
_HIGH = re.compile(rf"{_NINES.pattern}|9+[678]|7+(\.7+)?|8+(\.8+)?|9|5{{3,}}|6{{3,}}")
_NEGATIVE = re.compile(rf"-({_HIGH.pattern}|[1-6]|10{{2,}})")
_SAMPLE = 20_000
_NEIGHBOURS = 5
_SHORT_SCALE = 12  # distinct values
_WIDE = 0.4  # of the values' span, for the gap between them and a pile


def missing_codes(values: Floats) -> list[float]:
    """Return the codes that stand far apart from the rest of `values`."""
    some = values[:: len(values) // _SAMPLE + 1]
    some = some[np.isfinite(some)]
    if not (len(some) and (_is(_HIGH, some.max()) or some.min() < 0)):
        return []
    distinct, counts = value_counts(in_order(values))
    low = _negative_codes(distinct, counts)
    rest = ~np.isin(distinct, low)
    return [*low, *_high_codes(distinct[rest], counts[rest])]


def is_high_code(value: float) -> bool:
    """Say whether a laboratory's highest result, such as 999 or 99.9, could pass for a code."""
    return value > 9 and _is(_HIGH, value)


def time_codes(times: Floats) -> list[float]:
    """Return the codes among follow-up times, where even one row of them is too many."""
    if codes := list(filter(is_high_code, missing_codes(times))):
        return codes
    *rest, last = in_order(times)[-2:].tolist() or [0.0]
    return [last] if rest and is_high_code(last) and last > 3 * rest[0] else []


def ambiguous_code(distinct: Floats, counts: Integers) -> float | None:
    """Return a number of nines that far more rows have than have any number near it."""
    if len(distinct) <= 2 * _NEIGHBOURS:
        return None
    for place in np.flatnonzero((counts >= FEWEST) & (np.floor(distinct) % 10 == 9))[::-1]:
        if _is(_NINES, distinct[place]):
            near = counts[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
            is_top = all(_is(_HIGH, value) for value in distinct[place:][:_NEIGHBOURS])
            if counts[place] >= (4 if is_top else 15) * np.sort(near)[-2]:
                return float(distinct[place])
    return None


def _high_codes(distinct: Floats, counts: Integers) -> list[float]:
    """Take as many of the highest values as are all customary, and leave a gap below them."""
    start = len(distinct)
    while start > 2 and _is(_HIGH, distinct[start - 1]):
        start -= 1
    for first in range(start, len(distinct)):
        least, most, code = distinct[[0, first - 1, first]]
        gap, rows = code - most, counts[first:].sum()
        if _continues_scale(distinct[:first], distinct[first:], rows / counts.sum()):
            continue
        # Were a large pile real, many values would lie just below it.
        is_wide = gap >= _WIDE * max(abs(most), most - least)
        if (rows >= FEWEST and is_wide) or (rows > 1 and gap >= 2 * max(abs(most), most - least)):
            return list(distinct[first:].tolist())
    return []


def _continues_scale(scale: Floats, top: Floats, share: float) -> bool:
    """Say whether the `top` values, which a `share` of the rows have, may be a scale's own."""
    if len(scale) >= _SHORT_SCALE:
        return False
    step, gap = np.diff(scale).max(), top[0] - scale[-1]
    if top[0] < 10 and scale[-1] > 2 and (top[-1] in (7, 8) or share > 0.5):
        return True  # as days in a week are, and Apgar scores
    return bool(step > 1 and gap <= 2 * step)


def _negative_codes(distinct: Floats, counts: Integers) -> list[float]:
    is_code = np.zeros(len(distinct), bool)
    may_be = (distinct <= -1) & ((distinct % 1 == 0) | (np.floor(-distinct) % 10 >= 7))  # as -99.9
    is_code[may_be] = [_is(_NEGATIVE, value) for value in distinct[may_be]]
    if not is_code.any() or (~is_code).sum() < 2:
        return []
    is_code &= ~np.isin(distinct, _run_below_zero(distinct[distinct < 0], distinct[distinct >= 0]))
    rest, piles = distinct[~is_code], is_code & (counts > 1)
    if counts[~is_code & (distinct < 0)].sum() > max(1, counts.sum() / 500):  # It can be negative.
        piles &= rest[0] - distinct >= np.where(counts >= FEWEST, _WIDE, 1) * np.ptp(rest)
    return list(distinct[piles].tolist())


def _run_below_zero(negative: Floats, rest: Floats) -> list[float]:
    """Return the values by which whole numbers go on below zero, skipping at most one at a time.

    A lone -1 or -2 does so only on a short scale. Beside counts, it is a code.
    """
    if not len(rest) or (rest % 1).any() or not (rest[0] == 0 or (rest[0] == 1 and -2 in negative)):
        return []
    run = [0.0]
    for value in negative[::-1].tolist():
        if run[-1] - value <= 2:
            run.append(value)
    return run[1:] if len(run) > 3 or len(rest) < _SHORT_SCALE else []


def _is(pattern: re.Pattern[str], value: float) -> bool:
    return bool(pattern.fullmatch(spelled(float(value))))
