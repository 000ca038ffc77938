"""Summaries of values that are in order already, for which NumPy's own would sort again."""

from collections.abc import Sequence

import numpy as np

from evorisk.arrays import Floats, Integers


def in_order(values: Floats) -> Floats:
    """Return the finite values, from the least up."""
    ordered = values[np.isfinite(values)]
    ordered.sort()
    return ordered


def percentiles(ordered: Floats, percents: Sequence[float]) -> list[float]:
    """Interpolate as `np.percentile` does."""
    found, last = [], len(ordered) - 1
    for percent in percents:
        place, share = divmod(last * (percent / 100), 1)
        low, high = ordered.item(int(place)), ordered.item(min(int(place) + 1, last))
        gap = high - low
        found.append(low + gap * share if share < 0.5 else high - gap * (1 - share))
    return found


def distinct_values(ordered: Floats) -> Floats:
    return ordered[_starts(ordered)]


def value_counts(ordered: Floats) -> tuple[Floats, Integers]:
    """Return the distinct values, and how often each occurs."""
    starts = _starts(ordered)
    return ordered[starts], np.concatenate([starts[1:], [len(ordered)]])[: len(starts)] - starts


def _starts(ordered: Floats) -> Integers:
    is_new = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=is_new[1:])
    return is_new.nonzero()[0]
