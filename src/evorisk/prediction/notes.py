"""Says what was done to each row's cells."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats
from evorisk.columns.column import Column, Quantity
from evorisk.columns.encoding import UNKNOWN, level_codes, measured
from evorisk.columns.reading import Reading
from evorisk.prediction.statuses import is_impossible, is_outside, is_unusable, possible_range
from evorisk.prediction.unit_checks import doubts_of, in_doubt
from evorisk.tables.spelling import spelled

# For each column whose mark of blanks the model reads: the factor by which that mark multiplies
# each row's odds or hazard, or None if the model is too slow to ask.
BlankEffects = Mapping[Column, Floats | None]


def notes(
    readings: Mapping[Column, Reading],
    typed: Mapping[Column, Floats],
    inputs: Mapping[Column, Sequence[Floats]],
    effects: BlankEffects,
    ratio: str,
    rows: int,
) -> pl.Series:
    """Name each blank that was filled, value that was converted or clamped, and unknown word.

    `typed` has the numbers that the table gave, and `inputs` those that the model took.
    `ratio` names what the `effects` multiply.
    """
    found, doubts = _Notes(), doubts_of(readings)
    for column, reading in readings.items():
        if reading.words:
            found.of_words(column, reading)
        if column.kind == "category":
            is_mixed = any((level[reading.blank] % 1).any() for level in inputs[column])
            taken = "a mix of its levels" if is_mixed else column.fill_level
            found.add(reading.blank, f"{column.name} is blank, taken as {taken}")
        for quantity, raw, used in zip(
            column.quantities, reading.values, inputs[column], strict=False
        ):
            empty = reading.blank
            if column in typed:
                found.of_typed(column, reading, typed[column], used)
                empty = empty & np.isnan(typed[column])
            found.add(empty, f"{quantity.name} is blank, taken as ", pl.Series(used))
            values = np.where(in_doubt(doubts, column, rows), np.nan, raw) if doubts else raw
            found.of_values(quantity, measured(quantity, values), possible_range(column))
        if column in doubts:
            found.of_doubts(column, reading, doubts[column])
        if column in effects:
            found.of_mark(column, reading, effects[column], ratio)
    return found.joined(rows)


def unit_question(column: Column, units: Iterable[str]) -> str:
    return (
        f"is unusual in {column.unit}: is its unit {' or '.join(units)}? Convert it, or if it is "
        f'right, write "{column.unit}" after it'
    )


def written(cells: pl.Series, digits: int = 10) -> pl.Series:
    """Write numbers to so many significant digits, and leave text as it is."""
    if not cells.dtype.is_float():
        return cells
    return cells.round_sig_figs(digits).cast(pl.String).str.strip_suffix(".0")


class _Notes:
    def __init__(self) -> None:
        self._found = [pl.DataFrame(schema={"row": pl.Int64, "note": pl.String})]

    def add(self, rows: Flags, *parts: str | pl.Series) -> None:
        """Join the parts for these rows. A series has a value for each row of the table."""
        if len(places := np.flatnonzero(rows)):
            texts = (p if isinstance(p, str) else written(p.gather(places)) for p in parts)
            note = pl.concat_str(map(pl.lit, texts))
            self._found.append(pl.DataFrame({"row": places}).with_columns(note=note))

    def of_typed(self, column: Column, reading: Reading, typed: Floats, used: Floats) -> None:
        start, shown, (values,) = f"{column.name} ", pl.Series(typed), reading.values
        blanked = reading.blank & ~np.isnan(typed)
        impossible = blanked & (typed == 0) & (column.possible[0] > 0)
        self.add(impossible, start, shown, " is not possible, taken as ", pl.Series(used))
        self.add(blanked & ~impossible, start, shown, " means blank, taken as ", pl.Series(used))
        with np.errstate(invalid="ignore"):
            converted = np.abs(values - typed) > 1e-5 * np.abs(typed)
        unit = f" {column.unit}" if column.unit else ""
        self.add(converted, start, shown, " is converted to ", pl.Series(values), unit)

    def of_words(self, column: Column, reading: Reading) -> None:
        codes, unusable = level_codes(column, reading), is_unusable(column, reading)
        start = f'{column.name} "'
        words = pl.Series([word[:40] for word in reading.words]).gather(reading.codes)
        if column.kind == "category":
            self.add(unusable, start, words, '" is not a known level')
            pooled = (codes == UNKNOWN) & ~unusable
            self.add(pooled, start, words, '" is not a known level, and counts as a rare one')
        else:
            self.add(unusable, start, words, '" cannot be read')
            self.add(codes >= 0, start, words, '" is no number, and has the usual value')

    def of_values(self, quantity: Quantity, values: Floats, possible: tuple[float, float]) -> None:
        start, shown, outside = f"{quantity.name} ", pl.Series(values), is_outside(quantity, values)
        (low, high), (least, most) = quantity.clamp, quantity.accepted
        remark = f" is outside {spelled(least)} to {spelled(most)}"
        impossible = outside & is_impossible(values, possible)
        self.add(outside & ~impossible, start, shown, remark)
        self.add(impossible, start, shown, f"{remark}, and is not possible")
        if low < high:
            self.add((values < low) & ~outside, start, shown, f" is taken as {spelled(low)}")
            self.add((values > high) & ~outside, start, shown, f" is taken as {spelled(high)}")

    def of_doubts(self, column: Column, reading: Reading, units: Mapping[str, Flags]) -> None:
        shown = pl.Series(reading.values[0])
        for unit, rows in units.items():
            self.add(rows, f"{column.name} ", shown, f" {unit_question(column, [unit])}")

    def of_mark(self, column: Column, reading: Reading, factors: Floats | None, ratio: str) -> None:
        start = f"blank({column.name}) itself "
        if factors is None:
            self.add(reading.blank, f"{start}moves the risk")
        else:
            shown = pl.Series(factors).round_sig_figs(2)
            self.add(reading.blank & (factors != 1), f"{start}multiplies the {ratio} by ", shown)

    def joined(self, rows: int) -> pl.Series:
        joined = pl.concat(self._found).group_by("row").agg(pl.col("note").str.join("; "))
        empty = pl.repeat(None, rows, dtype=pl.String, eager=True).alias("notes")
        return empty.scatter(joined["row"], joined["note"]) if joined.height else empty
