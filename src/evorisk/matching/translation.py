"""Puts another table into a model's own terms: its names, its units and its levels.

The first piece of a table settles each step, which then holds for every piece. A step is taken only
if it is certain, and each is put into words. A column that is already as the model knows it is left
alone, and one that cannot be found is left for the model to name.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import polars as pl

from evorisk.arrays import Floats
from evorisk.catalogue.lookup import Catalogue
from evorisk.columns.column import Column, needed_with
from evorisk.columns.hints import Hints
from evorisk.columns.measurements.recognition import with_meanings
from evorisk.columns.reading import Reading, read_cells
from evorisk.errors import Command, InputError, Option, listed
from evorisk.matching.finding import Finder
from evorisk.matching.levels import level_step
from evorisk.matching.numbers import named_source, number_step
from evorisk.matching.questions import UncertainError
from evorisk.matching.source import Source, cells_of
from evorisk.matching.step import Step, step_words, with_words
from evorisk.tables.frames import column_names
from evorisk.tables.spelling import each_spelled, find_column

# Where two dates must stand for an age: the year of the examination, and the greatest age, of
# either sign, that leaves the year of birth four digits.
_YEAR, _MOST_YEARS = 5000, 4000


class Fit(Protocol):
    """What matching needs of a fitted model."""

    columns_: tuple[Column, ...]
    importance_: dict[str, float]

    @property
    def has_names(self) -> bool: ...


@dataclass(frozen=True)
class Translation:
    """`found` has each of the model's columns that needs a step, or the user's answer."""

    found: Mapping[str, Step | UncertainError]

    @property
    def steps(self) -> list[Step]:
        return [step for step in self.found.values() if isinstance(step, Step)]

    @property
    def questions(self) -> list[UncertainError]:
        return [asked for asked in self.found.values() if isinstance(asked, UncertainError)]

    @property
    def words(self) -> list[str]:
        return [step.words for step in self.steps]

    def apply(self, table: Any) -> Any:
        if not (made := [series for step in self.steps for series in step.make(table)]):
            return table
        if isinstance(table, pl.DataFrame):
            return table.with_columns(made)
        return table.assign(**{series.name: series.to_list() for series in made})

    def typed(self, table: Any, readings: Mapping[Column, Reading]) -> dict[Column, Floats]:
        """Return the numbers that were typed, where reading may have converted or blanked one."""
        names, sources = column_names(table) or [], {}
        for column, reading in readings.items():
            step = self.found.get(column.name)
            if column.kind != "number":
                continue
            if isinstance(step, Step):
                sources[column] = step.typed_in
            elif column.mixed or reading.stated is not None or reading.blank.any():
                sources[column] = find_column(column.name, names)
        cells = cells_of(table, [name for name in sources.values() if name])
        bare = Column("", "number")
        return {c: read_cells(bare, cells[name]).values[0] for c, name in sources.items() if name}


def hints_for(fitted: Sequence[Column]) -> Hints:
    """Know each measurement as the model does, whatever the catalogue says by now."""
    return Hints(catalogue=Catalogue(c.measurement for c in fitted if c.measurement))


def translation(
    model: Fit,
    table: Any,
    hints: Hints,
    trust: Collection[str] = (),
    unusable: Collection[str] = (),
) -> Translation:
    """Settle how a table gives each column that the model uses. An array needs nothing.

    One column that is surely in another unit bears on the rest, which are then looked at again.
    """
    if (names := column_names(table)) is None or not model.has_names:
        return Translation({})
    kept = [own for name in each_spelled(trust) if (own := find_column(name, names))]
    finder = Finder(table, replace(hints, keep=kept), unusable)
    found = _translation(model.columns_, model.importance_, finder)
    finder.is_foreign = any(step.converts for step in found.steps)
    return _translation(model.columns_, model.importance_, finder) if finder.is_foreign else found


def in_own_terms(model: Fit, table: Any, trust: Collection[str] = ()) -> tuple[Any, Translation]:
    """Return a table with the model's names, units and levels, and how it came by them."""
    table = table.collect() if isinstance(table, pl.LazyFrame) else table
    found = translation(model, table, hints_for(model.columns_), trust)
    if found.questions:
        questions = " ".join(question.question for question in found.questions)
        raise InputError(
            f"It is not certain how to read this table. {questions} Change the table, or give ",
            Command("predict"),
            " a ",
            Option("dictionary"),
            ".",
            column=found.questions[0].column,
        )
    return found.apply(table), found


def _translation(fitted: Sequence[Column], used: Collection[str], finder: Finder) -> Translation:
    found: dict[str, Step | UncertainError] = {}
    for column in fitted:
        if column.name in used:
            try:
                if step := _step(column, fitted, used, finder):
                    found[column.name] = step
            except UncertainError as question:
                found[column.name] = question
    return Translation(found)


def is_available(column: Column, fitted: Sequence[Column], finder: Finder) -> bool:
    """Say whether a table has a column, even if a dictionary must still say how to read it."""
    try:
        if _step(column, fitted, [column.name], finder):
            return True
    except UncertainError:
        return True
    return all(find_column(name, finder.names) for name in needed_with(fitted, [column.name]))


def _step(
    column: Column, fitted: Sequence[Column], used: Collection[str], finder: Finder
) -> Step | None:
    name = _own_name(column, finder)
    if column.kind == "date":
        has_both = name and find_column(column.partner or "", finder.names)
        return None if has_both else _dates_step(column, finder)
    if name is not None:
        return _named_step(column, name, finder)
    if column.kind == "pressure":
        return _pressure_step(column, finder)
    if (known := column.measurement) is None:
        return None
    # The fitted table had those columns beside this one, so they are something else.
    beside = {find_column(c.name, finder.names) or "" for c in fitted if c.partner != column.name}
    if (source := finder.find(known.key, column.known_unit, beside)) is None:
        return None
    own = source.columns[0]
    if len(twins := [c.name for c in fitted if c.name in used and c.measurement == known]) > 1:
        question = f'"{own.name}" could be any of {listed(twins)}. Write which, as its measurement.'
        raise UncertainError(question, own)
    if known.levels:
        return level_step(column, column.name, source, finder, is_named=False)
    if known.units:
        return number_step(column, column.name, source, finder, is_named=False)
    return _renaming(column, own) if own.scale == column.scale else None


def _own_name(column: Column, finder: Finder) -> str | None:
    """Return the column that the dictionary says is this one, or else the one with its name."""
    described = finder.hints.described
    told = [n for n in finder.names if n in described and described[n].stands_for == column.name]
    if len(told) > 1:
        raise InputError(f'The dictionary says that {listed(told)} are each "{column.name}".')
    if told or (name := find_column(column.name, finder.names)) is None:
        return next(iter(told), None)
    given = finder.hints.description(name).measurement
    if given and column.measurement and given.key != column.measurement.key:
        raise InputError(
            f'The dictionary says that "{name}" is {given.key}, and the model took it as '
            f"{column.measurement.key}. Rename the column, or correct its row.",
            column=name,
        )
    return name


def _named_step(column: Column, name: str, finder: Finder) -> Step | None:
    hints, known = finder.hints, column.measurement
    is_renamed = find_column(column.name, [name]) is None
    if name in hints.keep and name not in hints.described:
        return None
    heading = column.name if is_renamed else name
    codes = (*column.missing_codes, *hints.missing.get(name, ()))
    own = Column(name, column.kind, missing_codes=tuple(dict.fromkeys(codes)), scale=column.scale)
    given = hints.description(name)
    if column.kind == "category" or (known and known.levels) or given.meanings:
        if not (known or name in hints.described or name in hints.missing):
            return None
        if given.meanings is not None or is_renamed:
            own = with_meanings(own, finder.series(name), given, has_kind=False)
        own = replace(own, meanings=own.meanings or column.meanings, measurement=known)
        return level_step(column, heading, Source.of(own), finder, is_named=True)
    if column.kind == "number":
        if not (known or name in hints.described or name in hints.missing):
            return None
        source = named_source(column, own, finder)
        return number_step(column, heading, source, finder, is_named=True)
    return _renaming(column, own) if is_renamed else None


def _renaming(column: Column, own: Column) -> Step:
    def make(table: Any) -> list[pl.Series]:
        return [cells_of(table, [own.name])[own.name].alias(column.name)]

    return Step(step_words(column, column.name, Source.of(own)), (own,), make)


def _dates_step(birth: Column, finder: Finder) -> Step | None:
    """The model needs two dates only for the age between them."""
    if (source := finder.numbers("age")) is None:
        return None

    def make(table: Any) -> list[pl.Series]:
        reading = source.read(table)
        ages = pl.Series(birth.name, np.floor(reading.values[0]), nan_to_null=True)
        births = (_YEAR - ages).cast(pl.Int64, strict=False).cast(pl.String) + "-01-01"
        # What is no age is marked, so that it is not taken for a date.
        others = "age: " + with_words(ages.cast(pl.String).str.strip_suffix(".0"), reading)
        births = births.zip_with((ages.abs() <= _MOST_YEARS).fill_null(False), others)
        visits = pl.repeat(f"{_YEAR}-01-01", len(ages), eager=True)
        return [births.alias(birth.name), visits.alias(birth.partner or "")]

    names = listed(column.name for column in source.columns)
    return Step(f'The age, in place of "{birth.name}", is from {names}.', source.columns, make)


def _pressure_step(column: Column, finder: Finder) -> Step | None:
    matches = finder.hints.catalogue.matches(column.name)
    if not any(match.measurement.key == "systolic" for match in matches):
        return None
    if not ((high := finder.numbers("systolic")) and (low := finder.numbers("diastolic"))):
        return None

    def make(table: Any) -> list[pl.Series]:
        first, second = (
            with_words(pl.Series(column.name, reading.values[0], nan_to_null=True), reading)
            for reading in (high.read(table), low.read(table))
        )
        return [first + "/" + second]

    both = replace(high, columns=tuple(dict.fromkeys(high.columns + low.columns)))
    return Step(step_words(column, column.name, both), both.columns, make)
