"""Decides which rows must get no risk."""

import math
from collections.abc import Callable, Mapping
from enum import StrEnum

import numpy as np

from evorisk.arrays import Flags, Floats, Inputs, Integers
from evorisk.catalogue.lookup import Catalogue
from evorisk.catalogue.measurement import Range
from evorisk.columns.column import Column, Quantity
from evorisk.columns.encoding import UNKNOWN, level_codes, measured
from evorisk.columns.reading import Reading, key, plain_numbers
from evorisk.prediction.unit_checks import doubts_of, in_doubt

SELDOM = 0.01  # the share of fitted rows below which a blank, or a rare level, is unusual
# These are shares of the importance. The last digit keeps rounding from deciding a tie.
MOST_UNUSUAL, MOST_UNUSUAL_ALONE = 0.25001, 0.50001
_MOST_MISSING, _LEEWAY = 0.40001, 0.02001
_HAIR = 1e-6  # A limit at the very end of what is possible, such as >400, is possible too.

# For each input, whether its low end raises the risk, and whether its high end does.
Sides = Mapping[Quantity, tuple[bool, bool]]


class Status(StrEnum):
    OK = "ok"
    OUTSIDE_RANGE = "outside_range"
    MISSING_INPUTS = "missing_inputs"
    UNREADABLE = "unreadable"
    CHECK_UNIT = "check_unit"


def status_codes(
    readings: Mapping[Column, Reading],
    importance: Mapping[str, float],
    usual_missing: float,
    rows: int,
) -> Integers:
    """Return each row's position in `Status`."""
    outside, doubtful, unreadable, lacking = np.zeros((4, rows), bool)
    doubts = doubts_of(readings)
    blanks, unusual = np.zeros(rows, int), np.zeros(rows)
    for column, reading in readings.items():
        for quantity, values in zip(column.quantities, reading.values, strict=False):
            outside |= is_outside(quantity, measured(quantity, values))
        doubtful |= in_doubt(doubts, column, rows)
        if column.kind == "category":
            lacking |= is_unusable(column, reading)
        else:
            unreadable |= is_unusable(column, reading)
        blanks += reading.blank
        if column.blank_share < SELDOM:
            unusual += importance[column.name] * reading.blank
    lacking |= (unusual > MOST_UNUSUAL_ALONE) | ((blanks > 0) & (blanks == len(readings)))
    is_much = _missing(readings, importance, rows) > most_missing(usual_missing)
    lacking |= (blanks > 1) & (is_much | (unusual > MOST_UNUSUAL))
    return np.select([unreadable, lacking, doubtful, outside], [3, 2, 4, 1], 0)


def usual_missing_of(
    readings: Mapping[Column, Reading], importance: Mapping[str, float], rows: int
) -> float:
    """Return the share of the importance that only a seldom row lacks."""
    shares = _missing(readings, importance, rows)
    return math.ceil(round(100 * np.quantile(shares, 1 - SELDOM, method="higher"), 6)) / 100


def most_missing(usual_missing: float) -> float:
    """Return the share of the importance that several blanks may take from a row."""
    return max(_MOST_MISSING, usual_missing + _LEEWAY)


def is_outside(quantity: Quantity, values: Floats) -> Flags:
    return (values < quantity.accepted[0]) | (values > quantity.accepted[1])


def possible_range(column: Column) -> Range:
    """Return what a living person can have, also for an age from dates and a pair of pressures."""
    low, high = column.possible
    if column.kind == "date":
        low, high = Catalogue()["age"].possible
    elif column.kind == "pressure":
        low, high = 0.0, Catalogue()["systolic"].possible[1]
    return low - _HAIR, high + _HAIR


def is_impossible(values: Floats, possible: Range) -> Flags:
    """A result that is too high to count is infinite, and is a true one."""
    return (values < possible[0]) | ((values > possible[1]) & (values < np.inf))


def pools_rare_levels(column: Column) -> bool:
    """Say whether fitting learned what a rare level means. A stray cell or two teach nothing."""
    return column.kind == "category" and column.pooled_share >= SELDOM


def abbreviations(column: Column) -> set[str]:
    """List the starts of a category's levels, such as `m` for `male`. A number is not cut."""
    starts = (key(level)[:end] for level in column.levels for end in range(1, len(key(level))))
    return {start.strip() for start in starts if not start[-1].isdigit()}


def lengthenings(column: Column) -> tuple[str, ...]:
    """List how a category's levels start when more words follow, as in `current-smoker`."""
    return tuple(key(level) + mark for level in column.levels for mark in " -_,(")


def is_unusable(column: Column, reading: Reading) -> Flags:
    """An unknown word is a rare level only if some were pooled, and it is like no known one."""
    unknown: Flags = level_codes(column, reading) == UNKNOWN
    if not (pools_rare_levels(column) and unknown.any()):
        return unknown
    short, starts = abbreviations(column), lengthenings(column)
    is_coded = len(plain_numbers(column.levels)) == len(column.levels)
    alike = [
        word in short or word.startswith(starts) or (not is_coded and bool(plain_numbers([word])))
        for word in map(key, reading.words)
    ]
    return np.asarray(unknown & np.array(alike)[reading.codes])


def raising_sides(
    risks_from: Callable[[Inputs, int], Floats],
    usual: Mapping[int, float],
    quantities: Mapping[int, Quantity],
) -> Sides:
    """Try each end of each clamp on the usual person.

    Where an end makes no difference, as beyond a cut, it is held against the other end.
    """
    rows = 2 * len(quantities) + 1
    inputs = {index: np.full(rows, value) for index, value in usual.items()}
    for place, (index, quantity) in enumerate(quantities.items()):
        inputs[index][2 * place : 2 * place + 2] = quantity.clamp
    *ends, middle = risks_from(inputs, rows).round(14).tolist()

    def raises(end: float, other: float) -> bool:
        return bool(end > middle or other <= end == middle)

    pairs = zip(quantities.values(), ends[::2], ends[1::2], strict=True)
    return {quantity: (raises(low, high), raises(high, low)) for quantity, low, high in pairs}


def is_alarming(readings: Mapping[Column, Reading], sides: Sides, rows: int) -> Flags:
    """Mark the rows with a value beyond its accepted range, on a side that raises the risk.

    A value that may be in another unit, or that no one can have, is no such extreme.
    """
    found, doubts = np.zeros(rows, bool), doubts_of(readings)
    for column, reading in readings.items():
        for quantity, raw in zip(column.quantities, reading.values, strict=False):
            (least, most), values = quantity.accepted, measured(quantity, raw)
            low_raises, high_raises = sides[quantity]
            is_extreme = (low_raises & (values < least)) | (high_raises & (values > most))
            is_extreme &= ~is_impossible(values, possible_range(column))
            found |= is_extreme & ~in_doubt(doubts, column, rows)
    return found


def _missing(
    readings: Mapping[Column, Reading], importance: Mapping[str, float], rows: int
) -> Floats:
    shares = np.zeros(rows)
    for column, reading in readings.items():
        shares += importance[column.name] * reading.blank
    return shares
