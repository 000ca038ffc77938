"""What the calculator and the paper scorecard ask of a person, as plain data.

A table's columns are not what a ward has to hand. So two dates become one age, a column of 0 and 1
becomes a choice, and an index gains controls for the parts that the model does not read itself.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from evorisk.catalogue.lookup import Catalogue
from evorisk.catalogue.measurement import Measurement, Range, Unit
from evorisk.catalogue.units import unit_letters, unit_spellings
from evorisk.columns.cells import SCALES
from evorisk.columns.column import Column, UnitRange, all_inputs
from evorisk.columns.reading import key, own_unit
from evorisk.columns.units import is_age
from evorisk.errors import InputError
from evorisk.exports.recipe import Recipe
from evorisk.expressions.parsing import parse
from evorisk.expressions.programs import Program
from evorisk.prediction.statuses import pools_rare_levels
from evorisk.tables.spelling import spelled, tidy

NO_LEVEL = "(none of these)"
_TWO_VALUED = 0.93  # of the greatest variance that values in a range can have, given their mean
_OLDEST = 125  # A column of ages that centres above this is not in years.
_LAST_WORD = re.compile(r"[ _,(\[]+")


@dataclass(frozen=True)
class Choice:
    """A button. It gives `cell` to the model, and typing one of its `spellings` chooses it."""

    label: str
    cell: str
    spellings: tuple[str, ...]


@dataclass(frozen=True)
class TypedUnit:
    """A unit, with what may be typed for it. Only those that are `offered` are on the switch."""

    unit: Unit
    spellings: tuple[str, ...]
    offered: bool


@dataclass(frozen=True)
class Control:
    """One thing to fill in.

    Attributes
    ----------
    column : the model's column, or None for a part of an index.
    measurement : the catalogue's name for it, if it has one.
    units : the model's own comes first. The ranges are in that one.
    usual, accepted : a range for each of its numbers.
    words : those that may stand for a number.
    mixed : the bare numbers that the model itself takes to be in another unit.
    estimated_from : the control from which the model estimates a blank.
    index, parts : how to work it out, from these controls in the catalogue's first units.
    part_of : for a part, the first index that needs it.
    """

    label: str
    kind: Literal["number", "age", "pressure", "grade", "choice"]
    column: str | None = None
    measurement: str | None = None
    units: tuple[TypedUnit, ...] = ()
    usual: tuple[Range, ...] = ()
    accepted: tuple[Range, ...] = ()
    choices: tuple[Choice, ...] = ()
    words: tuple[str, ...] = ()
    mixed: UnitRange | None = None
    estimated_from: int | None = None
    index: Program = ()
    parts: tuple[int, ...] = ()
    part_of: int | None = None

    @property
    def unit(self) -> str:
        return self.units[0].unit.name if self.units else ""


def controls_of(recipe: Recipe) -> list[Control]:
    """Give a control for each column that the model reads, and then those for parts of indices."""
    by_name = {column.name: column for column in recipe.model.columns_}
    columns = [by_name[field.name] for field in recipe.fields if field.name in recipe.reads]
    known = list(map(_measurement, columns))
    controls = _told_apart(list(map(_control, columns, known)))

    places = {column.name: place for place, column in enumerate(columns)}
    entries = all_inputs(recipe.model.columns_)
    for fill in recipe.model.fills_:
        if fill.estimate:
            place, source = (places[entries[i].column] for i in (fill.input, fill.estimate.source))
            controls[place] = replace(controls[place], estimated_from=source)

    for place, measurement in enumerate(known):
        if measurement and measurement.expression and _converts(controls[place], measurement):
            with suppress(InputError):  # A user's own index may name what only that user has.
                controls = _with_parts(controls, place, measurement)
    return controls


def two_values(column: Column) -> Range | None:
    """Return the two codes of a column of numbers that has no others, such as 0 and 1."""
    if column.kind != "number" or column.levels or column.unit:
        return None
    (quantity,) = column.quantities
    low, high = quantity.clamp
    if low not in (0, 1) or high != low + 1 or not quantity.moments:
        return None
    mean, deviation = quantity.moments
    return (low, high) if deviation**2 >= _TWO_VALUED * (mean - low) * (high - mean) else None


def _measurement(column: Column) -> Measurement | None:
    """A model that is older than the catalogue has only its headers to tell by."""
    if column.measurement:
        return column.measurement
    if column.kind == "date" or is_age(column.name):
        return Catalogue()["age"]
    matches = [match.measurement for match in Catalogue().matches(column.name)]
    if len(matches) != 1:
        return None
    (found,) = matches
    if found.units:
        is_plain = column.kind == "number" and len(found.units) == 1
        fits = is_plain and found.may_be_median(column.quantities[0].fill, found.units[0])
        return found if fits else None
    return found if found.levels else None


def _control(column: Column, known: Measurement | None) -> Control:
    control = Control(
        label="Age" if column.kind == "date" else tidy(column.label or column.name),
        kind="number",
        column=column.name,
        measurement=known.key if known else None,
        usual=tuple(quantity.clamp for quantity in column.quantities),
        accepted=tuple(quantity.accepted for quantity in column.quantities),
    )
    if column.scale:
        grades = (Choice(texts[0], texts[0], texts) for texts in SCALES[column.scale].values())
        return replace(control, kind="grade", choices=tuple(grades))
    if column.kind == "category":
        return replace(control, kind="choice", choices=_levels(column, known))
    if codes := two_values(column):
        return replace(control, kind="choice", choices=_codes(list(map(spelled, codes)), known))
    if column.kind == "pressure":
        return replace(control, kind="pressure", units=(_typed(Unit(column.unit or "mmHg")),))
    units = _units(column, known)
    has_top = any(quantity.top is not None for quantity in column.quantities)
    in_years = bool(units) and unit_letters(units[0].unit.name) == "year"
    takes_a_birth = control.measurement == "age" and (in_years or column.known_unit)
    return replace(
        control,
        label=_without_unit(control.label, units[0].unit.name) if units else control.label,
        kind="age" if takes_a_birth else "number",
        units=units,
        words=(*column.levels, *(["TNTC"] if has_top else [])),
        mixed=column.mixed,
    )


def _levels(column: Column, known: Measurement | None) -> tuple[Choice, ...]:
    levels = [level for level in column.levels if key(level) not in map(key, column.missing_codes)]
    choices = _codes(levels, known)
    is_yes_or_no = sorted(map(key, levels)) in (["no", "yes"], ["0", "1"], ["false", "true"])
    if is_yes_or_no and not pools_rare_levels(column):
        return choices
    return (*choices, Choice("None of these", NO_LEVEL, ("none of these",)))


def _codes(levels: list[str], known: Measurement | None) -> tuple[Choice, ...]:
    """0 and 1 are No and Yes, except in a column such as sex, whose codes vary."""
    labels = {level: tidy(level) for level in levels}
    if sorted(map(key, levels)) == ["0", "1"] and (known is None or known.is_yes_or_no):
        words = {"0": "No", "1": "Yes"} if known else {"0": "No (0)", "1": "Yes (1)"}
        labels = {level: words[key(level)] for level in levels}
    return tuple(
        Choice(label, key(level), tuple(dict.fromkeys(map(key, (label, level)))))
        for level, label in labels.items()
    )


def _units(column: Column, known: Measurement | None) -> tuple[TypedUnit, ...]:
    if column.kind == "date":
        return (_typed(Unit("years")),)
    if known and (own := column.known_unit):
        return _all_units(known, replace(own, name=column.unit or own.name), column.name)
    if not column.unit and is_age(column.name) and column.quantities[0].fill > _OLDEST:
        return ()
    if stated := own_unit(column):
        return (_typed(Unit(stated)),)
    return (_typed(known.units[0]),) if known and len(known.units) == 1 else ()


def _all_units(measurement: Measurement, own: Unit, header: str) -> tuple[TypedUnit, ...]:
    likely = [unit for unit in measurement.likely_units(header) if not unit.equals(own)]
    if measurement.key == "age":  # Nobody on a ward counts an adult's age in days.
        likely = [unit for unit in likely if unit == measurement.units[0]]
    others = (unit for unit in measurement.units if unit != own)
    return _typed(own), *(_typed(unit, offered=unit in likely) for unit in others)


def _typed(unit: Unit, *, offered: bool = True) -> TypedUnit:
    return TypedUnit(unit, tuple(unit_spellings(unit.name)), offered)


def _without_unit(label: str, unit: str) -> str:
    """Take the unit from the end of a header, since the switch beside it may show another."""
    for gap in _LAST_WORD.finditer(label):
        if gap.start() and unit and unit_letters(label[gap.end() :]) == unit_letters(unit):
            return label[: gap.start()]
    return label


def _told_apart(controls: list[Control]) -> list[Control]:
    counts = Counter(control.label for control in controls)
    return [
        replace(c, label=f"{c.label} ({tidy(c.column or '')})") if counts[c.label] > 1 else c
        for c in controls
    ]


def _converts(control: Control, measurement: Measurement) -> bool:
    """Say whether a control's unit is one of the catalogue's, and so has a factor."""
    unit = measurement.unit(control.unit)
    return bool(unit and control.units and unit.equals(control.units[0].unit))


def _with_parts(controls: list[Control], place: int, index: Measurement) -> list[Control]:
    """Use the model's own control for a part where it has just one, and else add a control."""
    controls, catalogue = list(controls), Catalogue()
    parts: list[int] = []

    def lookup(name: str, level: str | bool | None) -> int:
        if (part := catalogue.get(name)) is None or not part.units:
            raise InputError(name)
        same = [i for i, c in enumerate(controls) if c.measurement == name and _converts(c, part)]
        if len(same) != 1:
            same = [i for i in same if controls[i].column is None] or [len(controls)]
        if same[0] == len(controls):
            controls.append(_part(part, place))
        if same[0] not in parts:
            parts.append(same[0])
        return parts.index(same[0])

    program = parse(index.expression, lookup)
    controls[place] = replace(controls[place], index=program, parts=tuple(parts))
    return controls


def _part(measurement: Measurement, index: int) -> Control:
    return Control(
        label=measurement.label,
        kind="age" if measurement.key == "age" else "number",
        measurement=measurement.key,
        units=_all_units(measurement, measurement.units[0], ""),
        usual=(measurement.ordinary,),
        accepted=(measurement.possible,),
        part_of=index,
    )
