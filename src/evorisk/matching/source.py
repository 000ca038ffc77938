"""Reads one measurement from a table: from a column, from half of one, or by an expression."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from evorisk.arrays import Floats
from evorisk.catalogue.measurement import Unit
from evorisk.columns.column import Column
from evorisk.columns.measurements.mixtures import range_in
from evorisk.columns.reading import Reading, converted, in_range, read_unchecked
from evorisk.errors import InputError
from evorisk.expressions.parsing import parse
from evorisk.expressions.programs import Program, evaluate
from evorisk.tables.frames import as_frame, column_names


@dataclass(frozen=True)
class Source:
    """How a table gives one measurement.

    Attributes
    ----------
    columns : those that it is read from.
    read : takes the table or a piece of it. Numbers come in `unit`, which is None if it is unsure.
    """

    columns: tuple[Column, ...]
    read: Callable[[Any], Reading]
    unit: Unit | None = None
    is_worked_out: bool = False

    @classmethod
    def of(cls, column: Column) -> "Source":
        return cls((column,), partial(read_from, (column,)), column.known_unit)


def expression_source(
    text: str, source_of: Callable[[str, str | bool | None], Source | None]
) -> Source:
    """Return what works out an expression. A row that lacks any of its inputs is blank."""
    parts: dict[tuple[str, str | bool | None], Source] = {}

    def lookup(name: str, level: str | bool | None) -> int:
        if (name, level) not in parts:
            if (source := source_of(name, level)) is None:
                raise InputError(f'The table has no "{name}".')
            parts[name, level] = source
        return list(parts).index((name, level))

    program = parse(text, lookup)
    if not parts:
        raise InputError("It names no column.")
    columns = {column.name: column for part in parts.values() for column in part.columns}
    read = partial(_evaluated, program, tuple(parts.values()))
    return Source(tuple(columns.values()), read, is_worked_out=True)


def cells_of(table: Any, names: Sequence[str]) -> pl.DataFrame:
    places = {name: place for place, name in enumerate(column_names(table) or [])}
    return as_frame(table, {name: places[name] for name in names})


def in_unit(reading: Reading, unit: Unit, wanted: Unit) -> Reading:
    return replace(reading, values=converted(reading.values[0], unit, wanted)[np.newaxis])


def numbers_reading(values: Floats) -> Reading:
    return Reading(values[np.newaxis], [], np.full(len(values), -1), np.isnan(values))


def read_from(columns: Sequence[Column], table: Any) -> Reading:
    by_name = {column.name: column for column in columns}
    return read_unchecked(columns[0], cells_of(table, list(by_name)), by_name)


def read_half(column: Column, place: int, table: Any) -> Reading:
    reading = read_from((column,), table)
    return replace(reading, values=reading.values[[place]])


def read_level(column: Column, level: str, table: Any) -> Reading:
    assert column.measurement is not None
    reading = read_from((replace(column, kind="category", scale=None),), table)
    levels = map(column.measurement.level, reading.words)
    values = [np.nan if found is None else float(found == level) for found in levels]
    return numbers_reading(np.array([*values, np.nan])[reading.codes])


def _evaluated(program: Program, parts: Sequence[Source], table: Any) -> Reading:
    """What is no number, is impossible or seems to be in another unit is passed on as a word."""
    readings = [part.read(table) for part in parts]
    inputs = np.array([reading.values[0] for reading in readings])
    words: list[str] = []
    codes = np.full(inputs.shape[1], -1)
    for part, reading, values in zip(parts, readings, inputs, strict=True):
        codes = np.where(reading.codes >= 0, reading.codes + len(words), codes)
        words += reading.words
        known = part.columns[0].measurement
        if known and known.units and part.unit and not part.is_worked_out:
            low, high = known.in_unit(known.possible, part.unit)
            codes[(values < low) | (values > high)] = len(words)
            words.append(f"impossible {known.key}")
            for other in known.likely_units(part.columns[0].name):
                if not other.is_near(part.unit):
                    doubt = range_in(known, part.unit, other)
                    codes[in_range(reading, doubt)] = len(words)
                    words.append(f"{known.key} in {other.name}?")
    with np.errstate(all="ignore"):
        values = evaluate(program, inputs)
    is_known = np.isfinite(values) & np.isfinite(inputs).all(axis=0) & (codes < 0)
    return Reading(
        np.where(is_known, values, np.nan)[np.newaxis], words, codes, ~is_known & (codes < 0)
    )
