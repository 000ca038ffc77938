"""What cases and non-cases are like: a paper's first table."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from evorisk.arrays import Bytes, Flags, Floats, Integers
from evorisk.cohorts.masking import are_nested, hidden, is_small
from evorisk.cohorts.strata import MOST_UNBANDED, Strata
from evorisk.columns.cells import grade_names
from evorisk.columns.column import FEWEST, Column, Quantity
from evorisk.columns.encoding import UNKNOWN, level_codes, measured
from evorisk.columns.reading import Reading, read_column
from evorisk.columns.rounding import significant
from evorisk.tables.spelling import spelled

MOST_COLUMNS = 100
_MOST_CODES = 5  # distinct numbers, up to which each is counted
BLANK, RARE_WORDS, _MEASURED = "(blank)", "(rare words)", "(measured)"

Pair = tuple[int, int]  # non-cases and cases


@dataclass(frozen=True)
class Measurement:
    """`quartiles` are of non-cases and of cases, and None where there are too few.

    One that is `coded` has so few distinct values that its mean tells of their counts.
    """

    name: str
    quartiles: list[list[float] | None]
    difference: float | None
    coded: bool


@dataclass(frozen=True)
class Characteristic:
    """One column. The counts are exact, and whatever shows them must mask the small ones.

    Attributes
    ----------
    rest : the rows that are neither counted nor blank, and so have a measurement.
    withheld : whether the counts were taken out, lest a masked one be worked out from them.
    title : its label or name, with its unit.
    """

    name: str
    measurements: list[Measurement]
    counts: dict[str, Pair]
    blanks: Pair
    rest: Pair
    withheld: bool = False
    title: str = ""

    def parts(self, side: int) -> list[int]:
        """Return all the rows of one class: those of each count, the blanks, and the rest."""
        return [pair[side] for pair in (*self.counts.values(), self.blanks, self.rest)]

    def hidden_parts(self) -> set[str]:
        """Name the parts that are masked in either class."""
        names = [*self.counts, BLANK, _MEASURED]
        both = zip(names, hidden(self.parts(0)), hidden(self.parts(1)), strict=True)
        return {name for name, *counts in both if None in counts}

    def uncounted(self) -> "Characteristic":
        kept = [measurement for measurement in self.measurements if not measurement.coded]
        return replace(
            self, measurements=kept, counts={}, blanks=(0, 0), rest=(0, 0), withheld=True
        )


def characteristics(
    table: pl.DataFrame,
    cases: Flags,
    columns: Sequence[Column],
    first: Collection[str],
    divisions: Sequence[Strata] = (),
) -> list[Characteristic]:
    """Describe the usable columns in the table's order. Of very many, `first` have precedence.

    Where sites make up a region, one table less the other would give a masked count. So of two such
    columns, one that has a masked count loses its counts, as does any beside a masked subgroup.
    """
    by_name = {column.name: column for column in columns}
    usable = [column for column in columns if column.inputs]
    shown = set(sorted(usable, key=lambda column: column.name not in first)[:MOST_COLUMNS])
    described = [_described(c, read_column(c, table, by_name), cases) for c in usable if c in shown]
    counted: dict[str, Bytes | Integers]
    counted = {column.name: parts for column, parts in described if column.counts}
    counted |= {strata.column: strata.members for strata in divisions}
    masked = {
        strata.column: strata.members
        for strata in divisions
        if any(map(is_small, np.bincount(2 * strata.members + cases).tolist()))
    }

    def gives_away(column: Characteristic, parts: Bytes) -> bool:
        others = counted if column.hidden_parts() else masked
        return any(are_nested(parts, other) for n, other in others.items() if n != column.name)

    return [
        column.uncounted() if gives_away(column, parts) else column for column, parts in described
    ]


def standardised_difference(means: Sequence[float], variances: Sequence[float]) -> float | None:
    """Return the second mean less the first, in their pooled standard deviations."""
    spread = float(np.sqrt(np.mean(variances)))
    return float(means[1] - means[0]) / spread if spread > 1e-9 * abs(means[0]) else None


def _described(column: Column, reading: Reading, cases: Flags) -> tuple[Characteristic, Bytes]:
    """Also return a number for each row, which those that are counted together share."""
    parts = np.zeros(len(cases), np.uint8)

    def counted_as_one(rows: Flags) -> Pair:
        parts[rows] = parts.max() + 1
        return pair(rows)

    def pair(rows: Flags) -> Pair:
        return int((rows & ~cases).sum()), int((rows & cases).sum())

    uncoded = {}
    counts: dict[str, Pair] = {}
    for quantity, raw in zip(column.quantities, reading.values, strict=False):
        values = measured(quantity, raw)
        if coded := dict(_codes(column, values)):
            counts |= {name: counted_as_one(rows) for name, rows in coded.items()}
        else:
            uncoded[quantity] = values
    codes: Integers = level_codes(column, reading)
    counts |= {level: counted_as_one(codes == place) for place, level in enumerate(column.levels)}
    if (codes == UNKNOWN).any():
        counts[RARE_WORDS] = counted_as_one(codes == UNKNOWN)
    blanks, sizes = counted_as_one(reading.blank), pair(np.ones_like(cases))
    well, ill = (
        sizes[side] - blanks[side] - sum(count[side] for count in counts.values())
        for side in (0, 1)
    )
    counted = Characteristic(column.name, [], counts, blanks, (well, ill), title=column.title)
    measurements = [_measurement(q, values, cases, counted) for q, values in uncoded.items()]
    return replace(counted, measurements=measurements), parts


def _codes(column: Column, values: Floats) -> Iterator[tuple[str, Flags]]:
    """Yield the rows of each grade, or of each number if they are few and none is rare."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    if column.scale:
        yield from ((grade_names(column.scale)[value], values == value) for value in distinct)
    elif column.kind == "number" and 0 < len(distinct) <= _MOST_CODES and counts.min() >= FEWEST:
        yield from ((spelled(value), values == value) for value in distinct.tolist())


def _measurement(
    quantity: Quantity, values: Floats, cases: Flags, column: Characteristic
) -> Measurement:
    sides = [values[side & np.isfinite(values)] for side in (~cases, cases)]
    quartiles = [_quartiles(side, column.parts(place)) for place, side in enumerate(sides)]
    coded = len(np.unique(np.concatenate(sides))) <= MOST_UNBANDED
    if None in quartiles:
        return Measurement(quantity.name, quartiles, None, coded)
    sides = [side.clip(*quantity.clamp) for side in sides]
    means, variances = [side.mean() for side in sides], [side.var(ddof=1) for side in sides]
    return Measurement(quantity.name, quartiles, standardised_difference(means, variances), coded)


def _quartiles(values: Floats, parts: Sequence[int]) -> list[float] | None:
    """Tell nothing of the number of values, where the class's other `parts` have a small count.

    Whether there are enough is judged as if each small count were 4. And a quartile is then not
    interpolated, since an age of 43.25 gives the number's remainder in a division by four.
    """
    small = [count for count in parts if is_small(count)]
    if len(values) - sum(FEWEST - 1 - count for count in small) < 2 * FEWEST:
        return None
    found = np.quantile(values, [0.25, 0.5, 0.75], method="nearest" if small else "linear")
    return [significant(quartile, 4) for quartile in found]
