"""Reads a column's cells as its kind says."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats, Integers
from evorisk.catalogue.measurement import Unit
from evorisk.catalogue.units import is_known, unit_key
from evorisk.columns import cells, dates, units
from evorisk.columns.codes import is_high_code
from evorisk.columns.column import Column, UnitRange
from evorisk.tables.numbers import ambiguous_number
from evorisk.tables.spelling import BLANKS, folded, normalised, spelled, tidy

AMBIGUOUS = re.compile(r"[-+<>≤≥= ]*[1-9]\d{0,2},\d{3}( ?[^\d\s.,]\S*)?")
_PLAIN_NUMBER = re.compile(r"-?\d{1,15}(\.\d+)?")
_SAMPLE = 10_000
_WIDTHS = {"category": 0, "pressure": 2}


@dataclass(frozen=True)
class Reading:
    """A column's cells. Each is a value, a word or a blank.

    Attributes
    ----------
    values : of shape (quantities, rows), and NaN where the cell is not a value.
    words : the distinct words, as first spelled.
    codes : each row's position in `words`, or -1.
    units : those that follow numbers. A number in a unit that cannot be converted is a word.
    stated : the rows whose cell states its unit, if any does.
    """

    values: Floats
    words: list[str]
    codes: Integers
    blank: Flags
    units: tuple[str, ...] = ()
    stated: Flags | None = None

    def __getitem__(self, rows: slice) -> "Reading":
        stated = None if self.stated is None else self.stated[rows]
        return Reading(
            self.values[:, rows], self.words, self.codes[rows], self.blank[rows], self.units, stated
        )

    @property
    def word_counts(self) -> Integers:
        """The rows that have each of `words`."""
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.words))

    @property
    def has_unit(self) -> Flags:
        return np.zeros(len(self.blank), bool) if self.stated is None else self.stated


def key(text: str) -> str:
    """Return the form in which labels are compared: `Yes.` is `YES`, and `1.0` is `1`."""
    text = folded(text)
    if _PLAIN_NUMBER.fullmatch(text):
        return spelled(float(text))
    return text[:-1] if text.endswith(".") and text[:-1].isalpha() else text


def plain_numbers(labels: Iterable[str]) -> list[float]:
    return [float(text) for text in map(key, labels) if _PLAIN_NUMBER.fullmatch(text)]


def factorize(series: pl.Series) -> tuple[list[str], Integers]:
    """Return the distinct cells as text, with a blank last, and each row's place among them."""
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Duration, pl.Binary):
        series = pl.Series([spelled(cell) for cell in series.to_list()], dtype=pl.String)
    texts = series.cast(pl.String)
    distinct = [text for text in texts.unique(maintain_order=True).to_list() if text is not None]
    codes = texts.cast(pl.Enum(distinct)).to_physical().cast(pl.Int64).to_numpy()
    if series.dtype.is_float():
        distinct = [text.removesuffix(".0") for text in distinct]
    return [*distinct, ""], np.fmin(codes, len(distinct)).astype(np.int64, copy=False)


def blank_cells(series: pl.Series) -> Flags:
    """Mark the cells that are blank in a column of any kind."""
    blank = series.is_null()
    if series.dtype == pl.String:
        blank |= series.str.strip_chars().str.to_lowercase().is_in(BLANKS).fill_null(True)
    elif series.dtype.is_float():
        blank |= series.is_nan().fill_null(True)
    return blank.to_numpy()


def read_cells(column: Column, series: pl.Series) -> Reading:
    """Read one column. Each distinct text is read once."""
    if column.kind == "number" and (series.dtype.is_numeric() or series.dtype == pl.Boolean):
        values = _as_typed(series.cast(pl.Float64).to_numpy())[np.newaxis]
        return _without_codes(column, values, [], np.broadcast_to(-1, len(series)))
    if column.kind == "date":
        series = dates.as_days(series)
        if series.dtype == pl.Date and not column.missing_codes:
            values = dates.as_numbers(series)[np.newaxis]
            return _without_codes(column, values, [], np.broadcast_to(-1, len(series)))
    texts, rows = factorize(series)
    blanks = BLANKS | {key(code) for code in column.missing_codes}
    if meanings := {key(code): level for code, level in column.meanings if key(code) not in blanks}:
        texts = [meanings.get(key(text), text) for text in texts]
    keys = [key(text) for text in texts]
    reader, levels = _reader(column, keys), set(map(key, column.levels))
    found_units: dict[str, None] = {}
    stated = np.zeros(len(texts), bool)
    values = np.full((_WIDTHS.get(column.kind, 1), len(texts)), np.nan)
    codes = np.full(len(texts), -1)
    places: dict[str, int] = {}
    words: list[str] = []
    for position, text in enumerate(keys):
        if text in blanks:
            continue
        value = None if text in levels else reader(text)
        if value is None and column.kind == "number" and text not in levels:
            value, stated[position] = _with_unit(column, texts[position], found_units)
        if value is not None:
            values[:, position] = value
        elif column.kind == "number" and AMBIGUOUS.fullmatch(text):
            raise ambiguous_number(column.name, text)
        elif column.kind == "category" or text not in cells.DASHES:
            if text not in places:
                places[text] = len(words)
                words.append(tidy(texts[position]))
            codes[position] = places[text]
    if column.kind == "number":
        values[0] = _as_typed(values[0])
    reading = _without_codes(column, values[:, rows], words, codes[rows])
    return replace(reading, units=tuple(found_units), stated=stated[rows] if stated.any() else None)


def without_values(reading: Reading, codes: Sequence[float]) -> Reading:
    """Make blank the cells that have one of these values."""
    if not (coded := np.isin(reading.values, codes).any(axis=0)).any():
        return reading
    return replace(
        reading, values=np.where(coded, np.nan, reading.values), blank=reading.blank | coded
    )


def without_impossible(column: Column, reading: Reading) -> Reading:
    """Make blank the values that no living person can have."""
    if not (column.measurement and column.measurement.units):
        return reading
    (low, high), (values,) = column.possible, reading.values
    if not (impossible := (values < low) | ((values > high) & (values < np.inf))).any():
        return reading
    blanked = np.where(impossible, np.nan, reading.values)
    return replace(reading, values=blanked, blank=reading.blank | impossible)


def in_range(reading: Reading, values: UnitRange) -> Flags:
    """Mark the bare numbers that lie in a range."""
    numbers: Floats = reading.values[0]
    return (numbers > values.low) & (numbers < values.high) & ~reading.has_unit


def converted(values: Floats, unit: Unit, wanted: Unit) -> Floats:
    """Convert to six digits, so that a value which was converted before is as it was at first."""
    if unit.equals(wanted):
        return values
    return pl.Series(unit.convert(values, wanted)).round_sig_figs(6).to_numpy()


def in_one_unit(column: Column, reading: Reading) -> Reading:
    """Convert the bare numbers that are in a mixed column's second unit."""
    if not (column.mixed and column.measurement and (own := column.known_unit)):
        return reading
    values, rows = reading.values.copy(), in_range(reading, column.mixed)
    values[0, rows] = converted(
        values[0, rows], column.measurement.unit(column.mixed.unit) or own, own
    )
    return replace(reading, values=values)


def own_unit(column: Column) -> str | None:
    stated = column.unit or units.header_unit(column.name)
    return stated or ("years" if units.is_age(column.name) else None)


def read_column(column: Column, table: pl.DataFrame, columns: Mapping[str, Column]) -> Reading:
    """Read a column of `table` as fitting does."""
    return without_impossible(column, read_unchecked(column, table, columns))


def read_unchecked(column: Column, table: pl.DataFrame, columns: Mapping[str, Column]) -> Reading:
    """Keep impossible values. A date of birth gives the age at its partner's date."""
    if column.kind != "date" or column.partner is None:
        return in_one_unit(column, read_cells(column, table[column.name]))
    table = pl.DataFrame([dates.as_days(table[name]) for name in (column.name, column.partner)])
    both = with_day_order(table, column, columns[column.partner])
    reading, visits = (read_cells(date, table[date.name]) for date in both)
    ages = dates.age(reading.values, visits.values)
    codes = np.where(visits.codes >= 0, visits.codes + len(reading.words), reading.codes)
    return Reading(ages, reading.words + visits.words, codes, np.isnan(ages[0]) & (codes < 0))


def read_columns(
    columns: Sequence[Column], table: pl.DataFrame
) -> Iterator[tuple[Column, Reading]]:
    """Read, one at a time, the columns that have inputs."""
    by_name = {column.name: column for column in columns}
    return ((column, read_column(column, table, by_name)) for column in columns if column.inputs)


def with_day_order(table: pl.DataFrame, *both: Column) -> tuple[Column, ...]:
    """Settle whether the day comes first: by a column's own dates, the other's, or as fitted."""
    shown = [dates.day_order(dates.as_days(table[column.name].unique())) for column in both]
    settled = []
    for column, own in zip(both, shown, strict=True):
        evidence = (own, *shown, column.day_first, *(other.day_first for other in both))
        settled.append(
            replace(column, day_first=next((x for x in evidence if x is not None), None))
        )
    return tuple(settled)


def _reader(column: Column, keys: list[str]) -> cells.Reader:
    if column.kind == "date":
        if column.day_first is None:
            dates.require_order(column.name, keys)
        return partial(dates.read_date, day_first=column.day_first)
    if column.scale:
        return cells.grade_reader(column.scale)
    readers: dict[str, cells.Reader] = {
        "number": cells.read_number,
        "pressure": cells.read_pressure,
    }
    return readers.get(column.kind, lambda _: None)


def _with_unit(
    column: Column, text: str, found_units: dict[str, None]
) -> tuple[tuple[float] | None, bool]:
    """Read a number that has a flag or a unit, and say whether it has a unit.

    Another unit than the column's is converted if the catalogue can, and is else noted.
    """
    if (result := cells.read_result(normalised(text))) is None:
        return None, False
    (value, unit), own = result, own_unit(column)
    is_flag = unit.casefold() in units.FLAG_UNITS
    other = column.measurement.unit(unit) if column.measurement and unit else None
    if other and column.known_unit and not other.equals(column.known_unit):
        return (converted(np.array([value]), other, column.known_unit).item(),), True
    if other and column.known_unit:
        unit = own or unit
    is_own = own is not None and unit_key(unit) == unit_key(own)
    if unit and not (is_own or is_known(unit) or is_flag):
        return None, False
    found_units[unit] = None
    if is_high_code(value) and cells.unflagged(normalised(text)) != normalised(text):
        value = math.nextafter(value, 0)  # A flagged result is no code, and no cut lies between.
    return (value,) if len(units.distinct_units([own, unit])) < 2 else None, is_own


def _as_typed(values: Floats) -> Floats:
    """Undo storage in float32, which turns 1.1 into 1.10000002 and so moves it across a cut."""
    for part in (values[:: len(values) // _SAMPLE + 1], values):
        with np.errstate(over="ignore", invalid="ignore"):
            stored = (part.astype(np.float32) == part) & (np.floor(part * 1024) < part * 1024)
        if not stored.any():
            return values
    shortest = pl.Series(values[stored].astype(np.float32)).cast(pl.String)
    values = values.copy()
    values[stored] = shortest.cast(pl.Float64).to_numpy()
    return values


def _without_codes(column: Column, values: Floats, words: list[str], codes: Integers) -> Reading:
    reading = Reading(values, words, codes, np.isnan(values).all(axis=0) & (codes < 0))
    numbers = plain_numbers(column.missing_codes)
    return without_values(reading, numbers) if numbers else reading
