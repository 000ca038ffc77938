"""Recognises a column as a measurement of the catalogue, where its header and its cells agree.

The unit is the one that the dictionary or the header states. Failing that, it is the only one in
which the bare numbers' median is that of a cohort, or else the commonest in the cells. If several
measurements would do, the column stays unknown: a wrong match is worse than none.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from evorisk.arrays import Floats
from evorisk.catalogue.lookup import Match, words_of
from evorisk.catalogue.measurement import Measurement, Range, Unit
from evorisk.columns import kinds
from evorisk.columns.codes import is_high_code
from evorisk.columns.column import FEWEST, Column, UnitSource
from evorisk.columns.hints import Description, Hints
from evorisk.columns.measurements import mixtures
from evorisk.columns.measurements.header_codes import split_codes
from evorisk.columns.ordering import in_order
from evorisk.columns.reading import key, read_cells
from evorisk.errors import InputError, listed

_SPANISH = {"sexo", "genero"}
_MOST_CODES = 15


def header_matches(name: str, hints: Hints) -> list[Match]:
    """Return the measurements that a column may be, by the dictionary, its header or its label."""
    given = hints.description(name)
    if given.settled:
        known = given.settled.measurement
        return [Match(known, given.settled.known_unit)] if known else []
    if not (given.measurement or given.guesses_measurement):
        return []
    found = hints.catalogue.matches(split_codes(name)[0])
    if not found and given.label:
        found = hints.catalogue.matches(given.label)
    if given.measurement:
        stated = [match.unit for match in found if match.measurement.key == given.measurement.key]
        return [Match(given.measurement, next(iter(stated), None))]
    return found


def recognised(column: Column, series: pl.Series, hints: Hints) -> Column:
    """Add to a column whose kind is known what else the dictionary and the catalogue say of it."""
    given = hints.description(column.name)
    column = with_meanings(column, series, given, column.name in hints.kinds)
    if column.kind == "number" and given.unit:
        column = replace(column, unit=given.unit, unit_source=given.unit_source)
    matches = header_matches(column.name, hints)
    options = [found for m in matches if (found := _as_measurement(column, series, m, hints))]
    if len(options) > 1:  # "Smoking" is yes or no if it has two values, and else has three levels.
        has_two = len(kinds.sample_counts(series)) <= 2
        known = (c for c in options if c.measurement and c.measurement.levels)
        options = [c for c in known if c.measurement and c.measurement.is_yes_or_no == has_two]
    claimed = [m.measurement for m in matches if given.measurement or _states_unit(given, m)]
    if claimed and not options:
        raise InputError(
            f'By the dictionary, "{column.name}" is {claimed[0].key}'
            f"{_fault(column, series, claimed[0])}. Correct its row.",
            column=column.name,
        )
    return options[0] if len(options) == 1 else column


def _states_unit(given: Description, match: Match) -> bool:
    is_told = bool(given.unit) and given.unit_source == "dictionary"
    return is_told and match.measurement.unit(given.unit) is not None


def _fault(column: Column, series: pl.Series, measurement: Measurement) -> str:
    if column.kind != "number" or not measurement.units:
        return f", but it is read as a {column.kind}"
    if column.unit and not measurement.unit(column.unit):
        return f" in {column.unit}, but its units are {listed(u.name for u in measurement.units)}"
    unit = f" in {column.unit}" if column.unit else ""
    values = _measured(read_cells(column, kinds.sample(series)).values[0], measurement)
    own = measurement.unit(column.unit)
    if own and (others := likelier_units(measurement, column.name, own, values)):
        return f"{unit}, but its values fit {' or '.join(other.name for other in others)}"
    return f"{unit}, but its values are not ones that a person can have"


def with_meanings(column: Column, series: pl.Series, given: Description, has_kind: bool) -> Column:
    """Give codes the levels that the dictionary names, or the header if the cells agree."""
    meanings = given.meanings
    if meanings is None:
        meanings = split_codes(column.name)[1]
        if not meanings or (has_kind and column.kind != "category"):
            return column
        words = read_cells(replace(column, kind="category"), series.unique()).words
        if not set(map(key, words)) <= {key(text) for pair in meanings for text in pair}:
            return column
    if not meanings:
        return column
    return replace(column, kind="category", scale=None, meanings=meanings)


def _as_measurement(column: Column, series: pl.Series, match: Match, hints: Hints) -> Column | None:
    measurement, is_given = match.measurement, bool(hints.description(column.name).measurement)
    if measurement.units:
        return as_number(column, series, match, hints) if column.kind == "number" else None
    if column.kind in ("date", "pressure"):
        return None
    known = replace(column, measurement=measurement)
    if is_given:
        return known
    if not measurement.levels:
        return known if column.kind == "grade" else None
    meanings = {key(code): level for code, level in column.meanings}
    counts = Counter[str]()
    for text, count in kinds.sample_counts(series).items():
        if text not in map(key, column.missing_codes):
            counts[meanings.get(text, text)] += count
    spelt = sum(count for text, count in counts.items() if measurement.level(text))
    if column.kind == "number":
        is_coded = 0 < len(counts) <= len(measurement.levels) + 1 and all(map(_is_code, counts))
        return known if is_coded else None
    if "m" in counts and "f" not in counts and _SPANISH & {*words_of(column.name)}:
        return None  # There it may be for "mujer".
    enough = 0.5 if len(measurement.levels) > 2 else 0.9
    return known if spelt > enough * counts.total() and len(counts) <= _MOST_CODES else None


def _is_code(text: str) -> bool:
    return text.isdigit() and len(text) == 1


def as_number(column: Column, series: pl.Series, match: Match, hints: Hints) -> Column | None:
    measurement, given = match.measurement, hints.description(column.name)
    in_first_unit = replace(column, measurement=measurement, unit=measurement.units[0].name)
    reading = read_cells(in_first_unit, kinds.sample(series))
    in_cells = [measurement.unit(spelling) for spelling in kinds.cell_units(series)]
    stated = measurement.unit(given.unit) if given.unit else match.unit
    if None in in_cells or (given.unit and not stated):
        return None
    values = reading.values[0]
    if not given.measurement and _is_centred(values):
        return None
    bare = _measured(values[~reading.has_unit], measurement)
    marked = _measured(values[reading.has_unit], measurement)
    fitting = units_that_fit(measurement, column.name, bare)

    if not (stated or in_cells or given.measurement) and _may_be_codes(measurement, bare):
        return None

    unit: Unit | None
    source: UnitSource
    if stated:
        unit, source = stated, given.unit_source if given.unit else "header"
    elif len(fitting) == 1 and (len(bare) >= FEWEST or not in_cells):
        unit, source = fitting[0], "values"
    elif in_cells and in_cells[0]:
        unit, source = in_cells[0], "cells"
    else:
        unit, source = _larger_heap(measurement, column.name, bare), "values"
    if unit is None:  # The values may fit several units, which still confirms the measurement.
        return replace(column, measurement=measurement) if fitting or given.measurement else None

    known = replace(column, measurement=measurement, unit=unit.name or None, unit_source=source)
    other = mixtures.second_unit(measurement, column.name, unit, bare[bare > 0])
    if other and column.name not in hints.keep:
        return replace(known, mixed=mixtures.range_in(measurement, unit, other))
    everyone = np.append(unit.convert(bare, measurement.units[0]), marked)
    if given.measurement and len(everyone) < FEWEST:
        return known
    if not _mostly_within(everyone, measurement.possible):
        return None
    if given.measurement or len(bare) < FEWEST:
        return known
    if source == "values":
        return known if _mostly_within(everyone, measurement.ordinary) else None
    return None if likelier_units(measurement, column.name, unit, bare) else known


def units_that_fit(measurement: Measurement, header: str, ordered: Floats) -> list[Unit]:
    """List the units in which these values' median is that of a cohort."""
    if not len(ordered):
        return []
    middle, (low, high) = float(ordered[len(ordered) // 2]), measurement.median
    first = measurement.units[0]
    return [u for u in measurement.likely_units(header) if low <= u.convert(middle, first) <= high]


def likelier_units(measurement: Measurement, header: str, own: Unit, ordered: Floats) -> list[Unit]:
    """List the units that fit, if in `own` not even the very sick would have these values."""
    fitting = units_that_fit(measurement, header, ordered)
    if not fitting or any(map(own.is_near, fitting)):
        return []
    return [] if measurement.may_be_median(float(ordered[len(ordered) // 2]), own) else fitting


def _larger_heap(measurement: Measurement, header: str, ordered: Floats) -> Unit | None:
    """In an even mixture of two units, the median may be that of neither."""
    for unit in measurement.likely_units(header):
        if mixtures.second_unit(measurement, header, unit, ordered[ordered > 0]):
            return unit
    return None


def _measured(values: Floats, measurement: Measurement) -> Floats:
    """Sort the values, without those that may only stand for "missing"."""
    ordered = in_order(values)
    if measurement.possible[0] > 0:
        ordered = ordered[ordered > 0]
    while len(ordered) and ordered[0] < ordered[-1] and is_high_code(float(ordered[-1])):
        ordered = ordered[ordered < ordered[-1]]
    return ordered


def _is_centred(values: Floats) -> bool:
    """Standardised values are often negative, and a code for "missing" is one of only a few."""
    negative = values[values < 0]
    return (
        len(np.unique(negative)) > _MOST_CODES / 3
        and len(negative) > 0.05 * np.isfinite(values).sum()
    )


def _may_be_codes(measurement: Measurement, ordered: Floats) -> bool:
    """Small whole numbers, such as age groups 1 to 13, are codes unless they need no unit."""
    if len(ordered) < 2 * _MOST_CODES or not measurement.units[0].name:
        return False
    return bool(ordered[-1] <= _MOST_CODES and not (ordered % 1).any())


def _mostly_within(values: Floats, ends: Range) -> bool:
    low, high = ends
    return not len(values) or bool(((values >= low) & (values <= high)).mean() >= 0.8)


def with_labels(columns: Sequence[Column], hints: Hints) -> list[Column]:
    """Label each column as it is described, or else as the catalogue does.

    A header stays if it says as much, tells two of a kind apart, or is in another script.
    """
    counts = Counter(c.measurement.key for c in columns if c.measurement)

    def label(column: Column) -> str | None:
        if given := hints.description(column.name).label:
            return given
        known = column.measurement
        if known is None or counts[known.key] > 1 or not column.name.isascii():
            return None
        return None if known.label in column.name else known.label

    return [replace(column, label=label(column)) for column in columns]
