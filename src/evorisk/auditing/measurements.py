"""What the audit says of the measurements that were recognised."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from evorisk.auditing.findings import Finding
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.hints import Hints
from evorisk.columns.measurements.header_codes import split_codes
from evorisk.columns.measurements.recognition import likelier_units
from evorisk.columns.ordering import in_order
from evorisk.columns.reading import Reading, in_one_unit, in_range, read_cells
from evorisk.errors import Option, counted, listed
from evorisk.tables.spelling import spelled

_UNIT_SOURCES = {
    "dictionary": "the dictionary gives the unit",
    "header": "the header gives the unit",
    "cells": "the cells give the unit",
    "values": "the values fit only this unit",
}


def evidence(column: Column, hints: Hints) -> str:
    """Say why a column is taken for its measurement and its unit."""
    if (known := column.measurement) is None:
        return ""
    name = "the dictionary names it" if hints.description(column.name).measurement else "by name"
    if not known.units or not known.units[0].name:
        return f"{name}, and the cells agree"
    if column.known_unit is None or column.unit_source is None:
        return f"{name}; the values fit several units"
    return f"{name}; {_UNIT_SOURCES[column.unit_source]}"


def measurement_findings(column: Column, series: pl.Series, hints: Hints) -> Iterator[Finding]:
    if column.kind != "number":
        return
    codes = split_codes(column.name)[1]
    if codes and hints.description(column.name).meanings is None and column.name not in hints.kinds:
        parts = (
            f'"{column.name}" has other values than the codes that its header explains, so it is '
            "read as a number. Say what its values mean in a ",
            Option("dictionary"),
            ".",
        )
        yield Finding.of("warning", "header codes", (column.name,), parts)
    if column.measurement and column.measurement.units:
        yield from _unusable_values(column, series, hints)


def wrong_unit(column: Column, reading: Reading, hints: Hints) -> Iterator[Finding]:
    """A measurement that the dictionary names is believed, so its unit is still to be checked."""
    if not (hints.description(column.name).measurement and column.measurement):
        return
    if (own := column.known_unit) is None:
        return
    bare = in_order(reading.values[0][~reading.has_unit])
    if len(bare) >= FEWEST and (
        others := likelier_units(column.measurement, column.name, own, bare)
    ):
        parts = (
            f'"{column.name}" is said to be in {own.name}, but its values fit '
            f"{' or '.join(other.name for other in others)}. Correct its unit in the ",
            Option("dictionary"),
            f". If {own.name} is right, pass ",
            Option("keep", [column.name]),
            ".",
        )
        yield Finding.of("stop", "unit", (column.name,), parts)


def _unusable_values(column: Column, series: pl.Series, hints: Hints) -> Iterator[Finding]:
    """A 0 is counted too, unless the user has said that it means blank."""
    (low, high), given = column.possible, hints.missing.get(column.name, ())
    if series.dtype.is_numeric() and not column.mixed:
        cells = series.to_numpy()
        if not ((cells < low) | (cells > high)).any():
            return
    codes = tuple(code for code in column.missing_codes if code != "0" or code in given)
    reading = read_cells(replace(column, missing_codes=codes), series)

    def finding(topic: str, count: int, remark: str, shown: str = "") -> Finding:
        message = f'"{column.name}" has {counted(count, "cell")} {remark}'
        return Finding("warning", topic, (column.name,), message, shown, count / len(series), count)

    if column.mixed:
        remark = f"in {column.mixed.unit}, converted to {column.unit}."
        yield finding("mixed units", int(in_range(reading, column.mixed).sum()), remark)
    (values,) = in_one_unit(column, reading).values
    if len(impossible := values[(values < low) | ((values > high) & (values < np.inf))]):
        ends = f"{spelled(low)} to {spelled(high)} {column.unit or ''}".strip()
        remark = f"that no living person can have, taken as blank. What is possible is {ends}."
        shown = listed(map(spelled, np.unique(impossible).tolist()), 5)
        yield finding("impossible", len(impossible), remark, shown)
