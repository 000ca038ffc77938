"""Decides, at fitting, how each column of a table is read."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import cast

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers
from evorisk.columns import dates, kinds, units
from evorisk.columns.column import Column, Kind, Reason
from evorisk.columns.hints import Hints
from evorisk.columns.identifiers import holds_identifiers
from evorisk.columns.reading import factorize, read_cells, read_column, without_times
from evorisk.columns.summary import is_free_text, summarise
from evorisk.tables.spelling import spelled

_BIRTH = re.compile(r"birth|\b(dob|born|geb)|nacimiento|naissance|出生|生日")
_VISIT = re.compile(r"exam|visit|check|screen|baseline|体检|检查")
_LARGE = 100_000  # rows, from which threads pay
_GENERATION = 10_0000  # ten years, in YYYYMMDD


def infer_columns(
    table: pl.DataFrame, hints: Hints | None = None, patients: Integers | None = None
) -> tuple[Column, ...]:
    """Return one `Column` for each column of `table`. `patients` numbers each row's patient."""
    hints = (hints or Hints()).resolved(table.columns)
    wanted = hints.wanted
    columns = {series.name: _outline(series, hints, series.name in wanted) for series in table}
    columns |= _dated([column for column in columns.values() if column.kind == "date"], table)
    samples: dict[str, Floats] = {}

    def complete(column: Column) -> Column:
        if column.kind == "ignored" or (column.kind == "date" and not column.partner):
            return column
        reading = read_column(column, table, columns)
        if column.kind == "category" and column.name not in wanted and is_free_text(reading):
            return _ignored(column.name, "free text")
        if column.kind == "number":
            samples[column.name] = reading.values[0, :: table.height // units.SAMPLE + 1].copy()
        return summarise(column, reading, patients)

    with ThreadPoolExecutor(pl.thread_pool_size() if table.height > _LARGE else 1) as pool:
        columns = {column.name: column for column in pool.map(complete, columns.values())}
    samples = {name: samples[name] for name, column in columns.items() if column.kind == "number"}
    for name, first in units.repeated_tests(samples).items():
        if name not in wanted:
            columns[name] = replace(_ignored(name, "other units"), partner=first)
    return tuple(columns.values())


def _ignored(name: str, reason: Reason | None) -> Column:
    return Column(name, "ignored", reason=reason)


def _outline(series: pl.Series, hints: Hints, wanted: bool) -> Column:
    """Decide a column's kind."""
    name, kind = series.name, hints.kinds.get(series.name)
    if kind == "ignored":
        return _ignored(name, None)
    if not wanted and holds_identifiers(series):
        return _ignored(name, "identifier")
    if kind == "grade":
        column, _ = kinds.best_scale(Column(name, "grade"), kinds.sample_counts(series))
    elif kind:
        day_first = {"date-dmy": True, "date-mdy": False}.get(kind)
        column = Column(name, cast("Kind", kind.partition("-")[0]), day_first=day_first)
    else:
        column = kinds.guess_kind(series)
    if not wanted and column.kind == "number" and kinds.is_follow_up(series):
        return _ignored(name, "follow-up time")
    return replace(column, missing_codes=tuple(map(spelled, hints.missing.get(name, ()))))


def _dated(found: list[Column], table: pl.DataFrame) -> dict[str, Column]:
    """Pair the date of birth with the date of examination, and leave out every other date."""
    result = {column.name: _ignored(column.name, "date") for column in found}
    if len(found) < 2:
        return result

    def middle(column: Column) -> float:
        values = read_cells(
            replace(column, day_first=True), kinds.sample(table[column.name])
        ).values
        known = dates.with_century(values[np.isfinite(values)])
        return float(np.median(known)) if len(known) else np.inf

    def named(pattern: re.Pattern[str], among: list[Column]) -> list[Column]:
        return [column for column in among if pattern.search(kinds.header_words(column.name))]

    found = sorted(found, key=middle)
    births = named(_BIRTH, found) or found[: middle(found[1]) - middle(found[0]) > _GENERATION]
    others = [column for column in found if column not in births]
    if not births or not others:
        return result
    birth, visit = births[0], (named(_VISIT, others) or others)[0]
    orders = [_day_order(column, table) for column in (birth, visit)]
    # One table has one order, so either column can settle it for both.
    birth_order, visit_order = (b if a is None else a for a, b in (orders, orders[::-1]))
    result[birth.name] = replace(birth, day_first=birth_order, partner=visit.name)
    result[visit.name] = replace(visit, day_first=visit_order)
    return result


def _day_order(column: Column, table: pl.DataFrame) -> bool | None:
    if column.day_first is not None:
        return column.day_first
    return dates.day_order(factorize(without_times(table[column.name]).unique())[0])
