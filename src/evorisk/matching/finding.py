"""Finds how a table gives each measurement: in a column, or worked out from others."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import polars as pl

from evorisk.catalogue.measurement import Measurement, Unit
from evorisk.columns.ages import birth_and_visit, names_a_birth
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.hints import Hints
from evorisk.columns.inference import outline, with_cells_checked
from evorisk.columns.kinds import may_be_a_date
from evorisk.columns.measurements.body import weights_by_bmi
from evorisk.columns.measurements.recognition import header_matches
from evorisk.columns.reading import read_cells
from evorisk.errors import InputError, listed
from evorisk.matching.questions import UncertainError, unsure_codes, unsure_unit
from evorisk.matching.source import (
    Source,
    cells_of,
    expression_source,
    in_unit,
    read_from,
    read_half,
    read_level,
)
from evorisk.tables.frames import as_series, column_names

PLAIN = 30  # values, from which their unit can be told
_PRESSURES = ("systolic", "diastolic")
_SAME_TEST = 0.03  # how far two columns of one test may differ, for rounding and factors


class Finder:
    """The measurements of one table. A column is read only once its header makes it a candidate."""

    def __init__(self, table: Any, hints: Hints, unusable: Collection[str] = ()) -> None:
        self.table, self.hints, self.rows = table, hints, table.shape[0]
        names = column_names(table) or []
        self.names = [n for n in names if n not in unusable and hints.kinds.get(n) != "ignored"]
        self.is_foreign = False  # whether it has shown itself to be in other units than a model
        self._columns: dict[str, Column] = {}
        self._named: dict[str, list[str]] | None = None

    def series(self, name: str) -> pl.Series:
        return cells_of(self.table, [name])[name]

    def column(self, name: str) -> Column:
        """Say how to read a column, with its codes for "missing" and any second unit."""
        if name not in self._columns:
            settled = self.hints.description(name).settled
            self._columns[name] = settled or self.checked(
                outline(self.series(name), self.hints, wanted=True)
            )
        return self._columns[name]

    def checked(self, column: Column) -> Column:
        if column.kind != "number":
            return column
        return with_cells_checked(column, cells_of(self.table, [column.name]), {}, self.hints)[0]

    def find(
        self, key: str, unit: Unit | None = None, apart_from: Collection[str] = ()
    ) -> Source | None:
        """Return the source of a measurement. Of one test in two units, take that in `unit`."""
        measurement = self.hints.catalogue[key]
        if columns := [c for c in self._columns_of(key) if c.name not in apart_from]:
            return Source.of(self._one_of(columns, measurement, unit))
        if key in _PRESSURES and (pairs := self._pressures()):
            half = partial(read_half, self._one_of(pairs, measurement, unit), _PRESSURES.index(key))
            return Source((pairs[0],), half, measurement.units[0])
        if key == "age" and (dates := self._dates):
            return Source(
                dates, partial(read_from, dates), measurement.units[0], is_worked_out=True
            )
        if measurement.expression and (source := self._worked_out(measurement)):
            return source
        for name in (self._named or {}).get(key, ()):
            if name not in apart_from and not (column := self.column(name)).measurement:
                self._ask_about(column, measurement)
        return None

    def _ask_about(self, column: Column, measurement: Measurement) -> None:
        """Its header names the measurement, and its cells do not seem to."""
        if measurement.levels and column.kind == "category":
            levels = [level.key for level in measurement.levels]
            raise unsure_codes(replace(column, measurement=measurement), self.words(column), levels)
        if measurement.units and column.kind == "number":
            question = (
                f'"{column.name}" may be {measurement.key}, but its values are not usual for that. '
                "Write its measurement and its unit, or set use to no."
            )
            raise UncertainError(question, column)

    def numbers(self, key: str, level: str | bool | None = None) -> Source | None:
        """Return a source of numbers in the first unit, or of 1 where a category has `level`."""
        measurement = self.hints.catalogue[key]
        if (source := self.find(key, next(iter(measurement.units), None))) is None:
            return None
        column, first = source.columns[0], next(iter(measurement.units), Unit(""))
        if measurement.levels and not source.is_worked_out:
            self.require_levels(column, measurement)
            wanted = measurement.level(str(level or "yes"))
            if wanted is None:
                keys = listed(level.key for level in measurement.levels)
                raise InputError(f'Compare {key} with one of {keys}, as in {key} == "...".')
            return replace(source, read=partial(read_level, column, wanted), unit=first)
        if not measurement.units:
            return source
        if (unit := source.unit) is None or not self._is_plain(source):
            raise unsure_unit(column, measurement)
        return replace(source, read=lambda t: in_unit(source.read(t), unit, first), unit=first)

    def require_levels(self, column: Column, measurement: Measurement) -> None:
        """Refuse codes, or a common word, that could mean any level."""
        reading = read_cells(replace(column, kind="category", scale=None), self.series(column.name))
        counts = np.bincount(reading.codes[reading.codes >= 0]).tolist()
        rows = zip(reading.words, counts, strict=True)
        if any(not measurement.level(w) and (w.isdigit() or n >= FEWEST) for w, n in rows):
            raise unsure_codes(
                column, sorted(reading.words), [level.key for level in measurement.levels]
            )

    def words(self, column: Column) -> list[str]:
        """List a column's distinct cells, with the meaning of each code in its place."""
        cells = self.series(column.name).unique().sort()
        return read_cells(replace(column, kind="category", scale=None), cells).words

    def _columns_of(self, key: str) -> list[Column]:
        if self._named is None:
            self._named = {}
            for name in self.names:
                for match in header_matches(name, self.hints):
                    self._named.setdefault(match.measurement.key, []).append(name)
        columns = [self._by_header_alone(self.column(n), key) for n in self._named.get(key, ())]
        columns = [c for c in columns if c.measurement and c.measurement.key == key]
        return list(map(self.by_bmi, columns))

    def by_bmi(self, column: Column) -> Column:
        """Give a weight the unit that the table's BMI shows."""
        if not column.measurement or column.measurement.key != "weight" or self.rows < PLAIN:
            return column
        if self.hints.description(column.name).settled:
            return column
        both = [column, *self._columns_of("bmi")]
        return next(weights_by_bmi(both, cells_of(self.table, [c.name for c in both])), column)

    def _by_header_alone(self, column: Column, key: str) -> Column:
        """A few values need not be like a cohort's, so a header that names one number decides."""
        if column.measurement or self.rows >= PLAIN:
            return column
        matches = header_matches(column.name, self.hints)
        if self.series(column.name).count():
            matches = [m for m in matches if m.measurement.units and column.kind == "number"]
        if [match.measurement.key for match in matches] != [key]:
            return column
        measurement, unit = matches[0]
        if unit and not column.unit:
            column = replace(column, unit=unit.name, unit_source="header")
        return self.checked(replace(column, measurement=measurement))

    def _one_of(self, columns: list[Column], measurement: Measurement, unit: Unit | None) -> Column:
        if len(columns) > 1 and not self._are_one_test(columns):
            names = listed(column.name for column in columns)
            question = f"{names} could each be {measurement.key}. Set use to no for all but one."
            raise UncertainError(question, *columns)
        return next((c for c in columns if unit and c.known_unit == unit), columns[0])

    def _are_one_test(self, columns: Sequence[Column]) -> bool:
        units = [column.known_unit for column in columns if column.known_unit]
        if len(set(units)) < len(columns):
            return False
        first, *others = (
            in_unit(read_from((column,), self.table), unit, units[0]).values[0]
            for column, unit in zip(columns, units, strict=True)
        )
        is_apart = (np.abs(values - first) > _SAME_TEST * np.abs(first) for values in others)
        return all(rows.mean() < 0.1 for rows in is_apart)

    def _is_plain(self, source: Source) -> bool:
        """A few bare values tell their unit only if none of them is ordinary in another."""
        column = source.columns[0]
        if source.is_worked_out or column.unit_source != "values" or not column.measurement:
            return True
        values, known = source.read(self.table).values[0], column.measurement
        others = [unit for unit in known.likely_units(column.name) if unit != source.unit]
        ranges = (known.in_unit(known.ordinary, unit) for unit in others)
        is_open = any(((values >= low) & (values <= high)).any() for low, high in ranges)
        return bool(np.isfinite(values).sum() >= PLAIN or not is_open)

    def _pressures(self) -> list[Column]:
        named = (self._named or {}).get("systolic", ())
        return [column for column in map(self.column, named) if column.kind == "pressure"]

    @cached_property
    def _dates(self) -> tuple[Column, ...]:
        if not any(map(names_a_birth, self.names)):
            return ()
        places, usable = enumerate(column_names(self.table) or []), set(self.names)
        cells = (as_series(name, self.table, place) for place, name in places if name in usable)
        outlines = (_outline_or_none(series, self.hints) for series in cells)
        dates = [column for column in outlines if column and column.kind == "date"]
        return birth_and_visit(dates, cells_of(self.table, [column.name for column in dates]))

    def _worked_out(self, measurement: Measurement) -> Source | None:
        keys = filter(self.hints.catalogue.get, re.findall(r"\w+", measurement.expression))
        if not all(map(self.find, keys)):
            return None
        source = expression_source(measurement.expression, self.numbers)
        return replace(source, unit=next(iter(measurement.units), None))


def _outline_or_none(series: pl.Series, hints: Hints) -> Column | None:
    """A column that cannot be read is no date, and must not stop the command."""
    if not (may_be_a_date(series) or series.name in hints.kinds):
        return None
    try:
        return outline(series, hints, wanted=True)
    except InputError:
        return None
