"""What cases and non-cases are like: a paper's first table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.cells import grade_names
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.encoding import UNKNOWN, level_codes, measured
from evorisk.columns.reading import Reading, read_column
from evorisk.columns.rounding import significant
from evorisk.tables.spelling import spelled

MOST_COLUMNS = 100
_MOST_CODES = 5  # distinct numbers, up to which each is counted

Pair = tuple[int, int]  # non-cases and cases


@dataclass(frozen=True)
class Measurement:
    """`quartiles` are of non-cases and of cases, and None where there are too few."""

    name: str
    quartiles: list[list[float] | None]
    difference: float | None


@dataclass(frozen=True)
class Characteristic:
    """One column. The counts are exact, and whatever shows them must mask the small ones."""

    name: str
    measurements: list[Measurement]
    counts: dict[str, Pair]
    blanks: Pair


def characteristics(
    table: pl.DataFrame, cases: Flags, columns: Sequence[Column], first: Collection[str]
) -> list[Characteristic]:
    """Describe the usable columns in the table's order. Of very many, `first` have precedence."""
    by_name = {column.name: column for column in columns}
    usable = [column for column in columns if column.inputs]
    shown = set(sorted(usable, key=lambda column: column.name not in first)[:MOST_COLUMNS])
    return [_described(c, read_column(c, table, by_name), cases) for c in usable if c in shown]


def standardised_difference(means: Sequence[float], variances: Sequence[float]) -> float | None:
    """Return the second mean less the first, in their pooled standard deviations."""
    spread = float(np.sqrt(np.mean(variances)))
    return float(means[1] - means[0]) / spread if spread > 1e-9 * abs(means[0]) else None


def _described(column: Column, reading: Reading, cases: Flags) -> Characteristic:
    def pair(rows: Flags) -> Pair:
        return int((rows & ~cases).sum()), int((rows & cases).sum())

    measurements = []
    counts: dict[str, Pair] = {}
    for quantity, raw in zip(column.quantities, reading.values, strict=False):
        values = measured(quantity, raw)
        if coded := dict(_codes(column, values)):
            counts |= {name: pair(rows) for name, rows in coded.items()}
        else:
            measurements.append(_measurement(quantity.name, values, quantity.clamp, cases))
    codes: Integers = level_codes(column, reading)
    counts |= {level: pair(codes == place) for place, level in enumerate(column.levels)}
    if (codes == UNKNOWN).any():
        counts["(rare words)"] = pair(codes == UNKNOWN)
    return Characteristic(column.name, measurements, counts, pair(reading.blank))


def _codes(column: Column, values: Floats) -> Iterator[tuple[str, Flags]]:
    """Yield the rows of each grade, or of each number if they are few and none is rare."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if column.scale:
        yield from ((grade_names(column.scale)[value], values == value) for value in distinct)
    elif column.kind == "number" and 0 < len(distinct) <= _MOST_CODES and counts.min() >= FEWEST:
        yield from ((spelled(value), values == value) for value in distinct.tolist())


def _measurement(
    name: str, values: Floats, clamp: tuple[float, float], cases: Flags
) -> Measurement:
    sides = [values[side & np.isfinite(values)] for side in (~cases, cases)]
    quartiles = [
        [significant(q, 4) for q in np.quantile(side, [0.25, 0.5, 0.75])]
        if len(side) >= 2 * FEWEST
        else None
        for side in sides
    ]
    if None in quartiles:
        return Measurement(name, quartiles, None)
    sides = [side.clip(*clamp) for side in sides]
    means, variances = [side.mean() for side in sides], [side.var(ddof=1) for side in sides]
    return Measurement(name, quartiles, standardised_difference(means, variances))
