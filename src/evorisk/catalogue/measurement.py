"""One entry of the catalogue. A model keeps its own copy, which no later edit changes."""

import math
import re
from dataclasses import dataclass, field
from typing import TypeVar

from evorisk.arrays import Floats
from evorisk.catalogue.units import unit_letters
from evorisk.tables.spelling import folded

Range = tuple[float, float]
Numbers = TypeVar("Numbers", float, Floats)

_HAN = re.compile("[\u4e00-\u9fff]")
_MULTIPLIED = 1.5
_ALIKE = 1.2  # the ratio of two factors, below which values cannot tell the units apart


@dataclass(frozen=True)
class Unit:
    """A value in this unit, times `factor` and plus `offset`, is in the measurement's first unit.

    A unit that `is_rare` is converted where it is stated, and is never guessed or suspected.
    """

    name: str
    factor: float = 1.0
    offset: float = 0.0
    is_rare: bool = False

    def convert(self, values: Numbers, unit: "Unit") -> Numbers:
        """Give in `unit` the values that are in this one."""
        if self.equals(unit):
            return values
        return (values * self.factor + self.offset - unit.offset) / unit.factor

    def convert_range(self, ends: Range, unit: "Unit") -> Range:
        return self.convert(ends[0], unit), self.convert(ends[1], unit)

    def equals(self, other: "Unit") -> bool:
        return (self.factor, self.offset) == (other.factor, other.offset)

    def is_near(self, other: "Unit") -> bool:
        return abs(math.log(self.factor / other.factor)) < math.log(_ALIKE)


@dataclass(frozen=True)
class Level:
    key: str
    spellings: tuple[str, ...] = ()


@dataclass(frozen=True)
class Measurement:
    """A number with `units`, a category with `levels`, or else a grade.

    Attributes
    ----------
    units : the first is that of the ranges. A pure number has one, whose name is empty.
    median : where the median of any cohort of adults lies.
    ordinary : where all but about one in a thousand adults' values lie, at each end.
    possible : what a living person can have.
    expression : how to work it out from other measurements, in their first units.
    names : the headers that it goes by.
    """

    key: str
    label: str
    units: tuple[Unit, ...] = ()
    median: Range = (0.0, 0.0)
    ordinary: Range = (0.0, 0.0)
    possible: Range = (0.0, 0.0)
    levels: tuple[Level, ...] = field(default=(), hash=False, repr=False)
    expression: str = ""
    names: tuple[str, ...] = field(default=(), hash=False, repr=False)

    @property
    def is_yes_or_no(self) -> bool:
        return [level.key for level in self.levels] == ["no", "yes"]

    def unit(self, spelling: str | None) -> Unit | None:
        letters = unit_letters(spelling or "")
        letters += "l" if letters in ("mmol", "umol") else ""  # as in "glucose_mmol"
        return next((unit for unit in self.units if unit_letters(unit.name) == letters), None)

    def likely_units(self, header: str) -> list[Unit]:
        """List the units that bare values may be in. A Chinese one needs a Chinese header."""
        likely: list[Unit] = []
        for unit in self.units:
            is_foreign = _HAN.search(unit.name) and not _HAN.search(header)
            if not (unit.is_rare or is_foreign or any(map(unit.equals, likely))):
                likely.append(unit)
        return likely

    def in_unit(self, ends: Range, unit: Unit) -> Range:
        """Give one of the ranges in another unit."""
        return self.units[0].convert_range(ends, unit)

    def may_be_median(self, value: float, unit: Unit) -> bool:
        """Say whether even a clinic of the very sick could have this median.

        A test that disease multiplies can centre anywhere in its ordinary range. A body cannot.
        """
        is_multiplied = self.ordinary[1] > _MULTIPLIED * self.median[1]
        low, high = self.in_unit(self.ordinary if is_multiplied else self.median, unit)
        return low <= value <= high

    def level(self, word: str) -> str | None:
        """Return the key of the level that `word` spells."""
        text = _plain(word) or word.strip()
        return next((level.key for level in self.levels if text in level.spellings), None)


def level_named(key: str, *spellings: str) -> Level:
    return Level(key, tuple(dict.fromkeys(_plain(text) or "-" for text in (key, *spellings))))


def _plain(word: str) -> str:
    return folded(word).replace("_", " ").replace("-", " ").strip(". ")
