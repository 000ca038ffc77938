"""Brings a table's numbers into the unit of a model's column."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from evorisk.catalogue.lookup import Match
from evorisk.catalogue.measurement import Unit
from evorisk.catalogue.units import unit_letters
from evorisk.columns.column import Column
from evorisk.columns.kinds import cell_units
from evorisk.columns.measurements.recognition import as_number, header_matches, units_that_fit
from evorisk.columns.reading import key
from evorisk.columns.units import FLAG_UNITS, header_unit
from evorisk.errors import InputError, Option, listed
from evorisk.matching.finding import PLAIN, Finder
from evorisk.matching.questions import unsure_fitted_unit, unsure_unit
from evorisk.matching.source import Source, cells_of, in_unit
from evorisk.matching.step import Step, step_words, with_words
from evorisk.tables.spelling import spelled

# Ratios of two cohorts' medians: within the first they are in one unit, and within the second
# another unit is the plain reason for their difference.
_LIKE, _VERY_LIKE = 1.45, 1.2


def named_source(column: Column, own: Column, finder: Finder) -> Source:
    """Look for the unit of a column that is known by its name to be the model's."""
    known, given = column.measurement, finder.hints.description(own.name)
    if known and known.units and not column.known_unit and own.name not in finder.hints.keep:
        _require_no_unit(
            column, own, given.unit or next(iter(cell_units(finder.series(own.name))), None)
        )
    if not (known and column.known_unit and (not given.unit or known.unit(given.unit))):
        if given.unit and column.unit and unit_letters(given.unit) != unit_letters(column.unit):
            raise InputError(
                f'Column "{own.name}" is in {given.unit}, and the model was fitted on '
                f"{column.unit}. Convert its values.",
                column=own.name,
            )
        return Source.of(replace(own, unit=column.unit, measurement=known))
    stated = known.unit(given.unit) if given.unit else None
    if stated is None and own.name != column.name:
        matches = header_matches(own.name, finder.hints)
        stated = next((m.unit for m in matches if m.measurement.key == known.key), None)
    found = None
    if finder.rows >= PLAIN:
        stated = stated or known.unit(header_unit(own.name) or "?")
        found = as_number(own, finder.series(own.name), Match(known, stated), finder.hints)
    if found is None:
        unit = stated.name if stated else column.unit
        return Source.of(replace(own, measurement=known, unit=unit, unit_source="header"))
    found = finder.by_bmi(found)
    is_as_fitted = found.known_unit == column.known_unit and not found.mixed
    return Source.of(found if is_as_fitted else finder.checked(found))


def _require_no_unit(column: Column, own: Column, unit: str | None) -> None:
    if unit and unit.casefold() not in FLAG_UNITS and not column.unit:
        raise InputError(
            f'Column "{own.name}" is in {unit}, and the model does not know its own unit, in which '
            f"the usual value was {spelled(column.quantities[0].fill)}. If that is {unit}, pass ",
            Option("keep", [own.name]),
            ". Or fit again, with the unit in a ",
            Option("dictionary"),
            ".",
            column=own.name,
        )


def number_step(
    column: Column, heading: str, source: Source, finder: Finder, *, is_named: bool
) -> Step | None:
    own, wanted = source.columns[0], column.known_unit
    unit = _unit_of(column, source, finder, is_named)
    is_one_column = own.kind == "number" and not source.is_worked_out
    changes = []
    if is_one_column:
        own = replace(own, unit=unit.name if unit else column.unit)
        source = Source.of(own if unit else replace(own, mixed=None))
        changes = _changes(column, source.columns[0], finder)
        if not changes and heading == own.name:
            return None

    converts = bool(is_one_column and unit and wanted and not unit.equals(wanted))

    def make(table: Any) -> list[pl.Series]:
        if is_one_column and not changes:
            return [cells_of(table, [own.name])[own.name].alias(heading)]
        reading = source.read(table)
        if unit and wanted:
            reading = in_unit(reading, unit, wanted)
        cells = pl.Series(heading, reading.values[0], nan_to_null=True)
        if reading.stated is not None and column.unit:
            texts = cells.cast(pl.String)
            cells = (texts + f" {column.unit}").zip_with(pl.Series(reading.stated), texts)
        return [with_words(cells, reading) if reading.words else cells]

    words = step_words(column, heading, source, changes)
    return Step(words, source.columns, make, converts, own.name if is_one_column else None)


def _changes(column: Column, own: Column, finder: Finder) -> list[str]:
    changes = []
    if own.measurement and (wanted := column.known_unit):
        known = own.measurement

        def others(names: Iterable[str | None]) -> list[str]:
            units = map(known.unit, names)
            return list(dict.fromkeys(u.name for u in units if u and not u.equals(wanted)))

        if bare := others([own.unit, *([own.mixed.unit] if own.mixed else [])]):
            changes.append(f"converted from {' and '.join(bare)} to {wanted.name}")
        if stated := [u for u in others(cell_units(finder.series(own.name))) if u not in bare]:
            changes.append(f"converted to {wanted.name} where a cell says {' or '.join(stated)}")
    fitted = set(map(key, column.missing_codes))
    if codes := [
        code for code in finder.hints.missing.get(own.name, ()) if key(code) not in fitted
    ]:
        changes.append(f"read with {listed(codes)} as blank")
    return changes


def _unit_of(column: Column, source: Source, finder: Finder, is_named: bool) -> Unit | None:
    """Return the unit of the bare numbers, or None to take them as they are."""
    own, wanted, known = source.columns[0], column.known_unit, column.measurement
    is_stated = own.unit_source in ("dictionary", "header") or own.kind != "number"
    if wanted and source.unit and (is_stated or source.is_worked_out):
        return source.unit
    if known is None or (is_named and not wanted):
        return None
    reading = source.read(finder.table)
    values = reading.values[0][~reading.has_unit]
    values = np.sort(values[np.isfinite(values)])
    if len(values) < PLAIN:  # Each of so few is held against the model's own ranges instead.
        if is_stated and not is_named:
            raise unsure_fitted_unit(column, own)
        return None
    middle, fill = float(values[len(values) // 2]), column.quantities[0].fill

    def ratio(unit: Unit | None) -> float:
        value = unit.convert(middle, wanted) if unit and wanted else middle
        if min(value, fill) <= 0:
            return 1.0 if value == fill else math.inf
        return max(value / fill, fill / value)

    # A bilirubin of 9 is health in µmol/L and jaundice in mg/dL, so other columns must tell.
    is_sure = finder.is_foreign or not (wanted and known.may_be_median(middle, wanted))

    plain = source.unit if own.unit_source == "values" else None
    if plain and wanted and not plain.equals(wanted) and ratio(plain) < ratio(None):
        if is_sure or (known.key == "weight" and finder.find("bmi")):
            return plain
        raise unsure_unit(own, known)
    fitting = units_that_fit(known, own.name, values) if wanted else []
    alike = [unit for unit in fitting if ratio(unit) < _VERY_LIKE]
    if len(alike) == 1 and is_sure and ratio(None) >= _LIKE:
        return alike[0]
    if wanted and finder.is_foreign and ratio(None) > _VERY_LIKE:
        others = (unit for unit in known.likely_units(own.name) if not unit.is_near(wanted))
        if any(known.may_be_median(middle, unit) for unit in others):
            raise unsure_unit(own, known)
    if plain and plain == wanted:
        return plain
    if is_named or ratio(None) < _LIKE:
        return None
    raise unsure_unit(own, known) if wanted else unsure_fitted_unit(column, own)
