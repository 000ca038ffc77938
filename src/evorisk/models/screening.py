"""Decides which rows must get no risk, and notes what was done to the others' cells."""

from collections.abc import Collection, Mapping
from enum import StrEnum

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.column import Column, Quantity
from evorisk.columns.encoding import UNKNOWN, level_codes, measured
from evorisk.columns.reading import Reading
from evorisk.errors import InputError
from evorisk.tables.spelling import find_column, spelled

SELDOM = 0.01  # the share of fitted rows below which a blank is unusual
MOST_UNUSUAL = 0.25001  # of the importance; the last digit keeps rounding from deciding a tie
_FEWEST_TO_COMPARE = 5
_MANY = 30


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


def notes(readings: Mapping[Column, Reading], rows: int) -> pl.Series:
    """Name each blank that was filled, value that was clamped and word that is unknown."""
    found = [pl.DataFrame(schema={"row": pl.Int64, "note": pl.String})]

    def note(where: Flags, text: str, details: pl.Series | None = None, rest: str = "") -> None:
        if len(places := np.flatnonzero(where)):
            middle = "" if details is None else details.gather(places).cast(pl.String)
            cells = pl.DataFrame({"row": places, "middle": middle})
            detail = pl.col("middle").str.strip_suffix(".0")
            found.append(cells.select("row", note=pl.lit(text) + detail + pl.lit(rest)))

    for column, reading in readings.items():
        if reading.words:
            words = pl.Series([word[:40] for word in reading.words]).gather(reading.codes)
            fault = "is not a known level" if column.kind == "category" else "cannot be read"
            note(level_codes(column, reading) == UNKNOWN, f'{column.name} "', words, f'" {fault}')
        if column.kind == "category":
            note(reading.blank, f"{column.name} is blank, taken as {column.fill_level}")
        for quantity, raw in zip(column.quantities, reading.values, strict=False):
            name, values = quantity.name, measured(quantity, raw)
            shown, outside = pl.Series(values).round_sig_figs(10), is_outside(quantity, values)
            (low, high), (least, most) = quantity.clamp, quantity.accepted
            note(reading.blank, f"{name} is blank, taken as {spelled(quantity.fill)}")
            note(outside, f"{name} ", shown, f" is outside {spelled(least)} to {spelled(most)}")
            if low < high:
                note((values < low) & ~outside, f"{name} ", shown, f" is taken as {spelled(low)}")
                note((values > high) & ~outside, f"{name} ", shown, f" is taken as {spelled(high)}")
    joined = pl.concat(found).group_by("row").agg(pl.col("note").str.join("; "))
    empty = pl.repeat(None, rows, dtype=pl.String, eager=True).alias("notes")
    return empty.scatter(joined["row"], joined["note"]) if joined.height else empty


def check_units(readings: Mapping[Column, Reading], trust: Collection[str]) -> None:
    """Refuse a column that as a whole cannot be what the model was fitted on."""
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


def is_outside(quantity: Quantity, values: Floats) -> Flags:
    return (values < quantity.accepted[0]) | (values > quantity.accepted[1])
