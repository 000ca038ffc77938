"""Reads the day of each row, and the other dates that a row may have."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

import polars as pl

from evorisk.cohorts.building.keys import PATIENT, VISIT, without_blanks
from evorisk.columns import dates
from evorisk.columns.ages import names_a_birth
from evorisk.columns.column import Column
from evorisk.columns.identifiers.headers import says
from evorisk.columns.kinds import guess_kind
from evorisk.columns.reading import Reading, read_cells, with_day_order
from evorisk.errors import InputError, listed

OTHER_DAY = "\nother day"
_SAMPLE = 2_000
# A result that is reported within a month is still of the day on which it was drawn.
_REPORTED = re.compile(r"\b(report|result|verif|authori[sz]|receiv|entered|print)|报告|审核")
_TURNAROUND = timedelta(31)
# Programs write their epoch, or their first or last day, where there is no date.
_LAST_EPOCH, _UNIX_EPOCH, _NEVER = date(1904, 1, 2), date(1970, 1, 1), date(2999, 1, 1)


@dataclass(frozen=True)
class OtherDates:
    """A column of dates that are not the visit's. `rows` has the keys and `OTHER_DAY`."""

    file: str
    column: str
    rows: pl.DataFrame


def days_of(series: pl.Series) -> pl.Series:
    """Read dates in any spelling. Each distinct one is read once."""
    if series.dtype.is_temporal():
        return series.cast(pl.Date).alias(VISIT)
    column, distinct = _distinct_dates(series)
    try:
        reading = _read(column, distinct)
    except InputError as error:
        raise InputError(
            f'the dates of "{series.name}" may have the day or the month first. Write them as '
            "2019-04-03.",
            column=series.name,
        ) from error
    if reading.words:
        raise InputError(
            f'"{series.name}" has cells that are no dates: {listed(reading.words, 3)}.',
            column=series.name,
        )
    days = _days(reading)
    return series.replace_strict(distinct, days, default=None, return_dtype=pl.Date).alias(VISIT)


def placeholders(days: pl.Series) -> pl.Series:
    """Mark the dates that stand for none. If all lie in the future, they were shifted there."""
    marks = (days <= _LAST_EPOCH) | (days >= _NEVER)
    if (days.filter(days.dt.year().is_in([1969, 1970])) == _UNIX_EPOCH).all():
        marks |= days == _UNIX_EPOCH
    is_future = days > date.today() + timedelta(1)  # It may be tomorrow in another time zone.
    if not is_future.filter(~marks).all():
        marks |= is_future
    return marks.fill_null(False)


def other_dates(
    file: str, table: pl.DataFrame, apart_from: Container[str | None]
) -> Iterator[OtherDates]:
    """Find the dates that may lie after a baseline: a patient's, or those after their visit."""
    keys = [key for key in (PATIENT, VISIT) if key in table]
    for series in table:
        if series.name in keys or series.name in apart_from or not _holds_dates(series):
            continue
        days = _latest_days(series).alias(OTHER_DAY)
        rows = table.select(keys).hstack([days]).filter(~placeholders(days)).drop_nulls()
        if VISIT in rows:
            delay = _TURNAROUND if says(_REPORTED, series.name) else timedelta(0)
            rows = rows.filter(pl.col(OTHER_DAY) > pl.col(VISIT) + delay)
        yield OtherDates(file, series.name, rows.unique())


def _holds_dates(series: pl.Series) -> bool:
    if names_a_birth(series.name):
        return False
    if series.dtype in (pl.Date, pl.Datetime):
        return True
    cells = series.drop_nulls()
    cells = without_blanks(cells.unique(maintain_order=True) if cells.dtype == pl.String else cells)
    return guess_kind(cells.drop_nulls().head(_SAMPLE)).kind == "date"


def _latest_days(series: pl.Series) -> pl.Series:
    """Words are passed over. Where either the day or the month may come first, take the later."""
    if series.dtype.is_temporal():
        return series.cast(pl.Date)
    column, distinct = _distinct_dates(series)
    orders = (True, False) if column.day_first is None else (column.day_first,)
    readings = [_days(_read(replace(column, day_first=order), distinct)) for order in orders]
    days = pl.select(pl.max_horizontal(readings[0].alias("a"), readings[-1].alias("b"))).to_series()
    return series.replace_strict(distinct, days, default=None, return_dtype=pl.Date)


def _distinct_dates(series: pl.Series) -> tuple[Column, pl.Series]:
    """Return how to read the dates, and each of them once."""
    distinct = series.unique().drop_nulls()
    (column,) = with_day_order(distinct.to_frame(), Column(series.name, "date"))
    return column, distinct


def _read(column: Column, cells: pl.Series) -> Reading:
    if cells.dtype == pl.String:  # The year 0001 is a placeholder, and not short for 2001.
        cells = cells.str.replace(r"^\s*(000[01]\D\d\d\D\d\d|\d\d?\D\d\d?\D0001)\b.*", "1900-01-01")
    return read_cells(column, cells)


def _days(reading: Reading) -> pl.Series:
    numbers = pl.Series(dates.with_century(reading.values[0]), nan_to_null=True).cast(pl.Int64)
    return numbers.cast(pl.String).str.to_date("%Y%m%d", strict=False)
