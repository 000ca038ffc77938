"""Learns a column's fill value, ranges and levels from its cells."""

import math
from dataclasses import replace

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.columns.column import FEWEST, Column, Quantity
from evorisk.columns.encoding import counts_as_blank, level_codes
from evorisk.columns.reading import Reading, key
from evorisk.columns.rounding import readable

MOST_LEVELS = 50
_SAMPLE = 100_000
_TAIL = 0.005
_HUGE = 1e100  # No measurement is as large, and its square must not overflow.
_PARTS = {"pressure": ("systolic of {}", "diastolic of {}"), "date": ("age from {}",)}


def summarise(column: Column, reading: Reading, patients: Integers | None) -> Column:
    """Complete `column`, or return it as ignored if it is constant."""
    counts = _patients_per_word(reading, patients)
    common = [i for i in np.argsort(-counts, kind="stable")[:MOST_LEVELS] if counts[i] >= FEWEST]
    levels = [] if column.kind == "date" else [reading.words[i] for i in common]
    names = [part.format(column.name) for part in _PARTS.get(column.kind, ("{}",))]
    quantities = tuple(map(_quantity, names, reading.values))
    column = replace(
        column,
        quantities=quantities,
        levels=tuple(sorted(levels, key=key)),
        fill_level=levels[0] if levels and column.kind == "category" else None,
        pools_levels=len(levels) < len(counts),
    )
    codes = level_codes(column, reading)
    blanks, rows = int(counts_as_blank(column, reading, codes).sum()), len(codes)
    column = replace(
        column, blank_share=round(blanks / rows, 4), marks_blanks=FEWEST <= blanks <= rows - FEWEST
    )
    usual = (codes == column.levels.index(levels[0])).sum() + blanks if levels else rows
    varies = any(low < high for low, high in (quantity.clamp for quantity in quantities))
    if varies or column.marks_blanks or rows - usual >= FEWEST:
        return column
    return Column(column.name, "ignored", blank_share=column.blank_share, reason="constant")


def is_free_text(reading: Reading) -> bool:
    """Say whether most of the cells are rare words, as names and remarks are."""
    counts = np.sort(np.bincount(reading.codes[reading.codes >= 0]))[::-1]
    common = counts[:MOST_LEVELS][counts[:MOST_LEVELS] >= FEWEST]
    return bool(len(counts) > FEWEST and 2 * common.sum() < counts.sum())


def _patients_per_word(reading: Reading, patients: Integers | None) -> Integers:
    codes = reading.codes[reading.codes >= 0]
    if patients is not None and len(codes):
        codes = np.unique(patients[reading.codes >= 0] * len(reading.words) + codes)
        codes %= len(reading.words)
    return np.bincount(codes, minlength=len(reading.words))


def _quantity(name: str, values: Floats) -> Quantity:
    finite = values[np.abs(values) < _HUGE]
    if len(finite) < FEWEST:  # Any figure would be a patient's own, so every value becomes 0.
        return Quantity(name, 0.0, (0.0, 0.0), (-_HUGE, _HUGE))
    least, most = float(finite.min()), float(finite.max())
    ordered = np.sort(finite[:: len(finite) // _SAMPLE + 1])
    # The clamp leaves out half a percent at each end, but never all that varies.
    fewest = min(FEWEST - 1, len(ordered) // 20)
    cut = max(fewest, int(_TAIL * len(ordered)))
    if ordered[cut] == ordered[-1 - cut]:
        ordered, cut = np.sort(finite), fewest
    low, middle, high = ordered[[cut, len(ordered) // 2, -1 - cut]].tolist()
    clamp, top = (readable(low, high - low), readable(high, high - low)), None
    fill = min(max(readable(middle, high - low), clamp[0]), clamp[1])
    if (values == np.inf).any():  # These rank above every number, however few they are.
        most = top = readable(most + abs(most) / 4 + 1, abs(most) + 1, math.ceil)
        clamp = (clamp[0], top)
    return Quantity(name, fill, clamp, _accepted(least, most), top)


def _accepted(least: float, most: float) -> tuple[float, float]:
    """Widen by half the span at each end, but to no less than half of a least value above 0."""
    span = most - least or abs(most) or 1.0
    low = least - span / 2 if least < 0 else max(least - span / 2, least / 2)
    return readable(low, 4 * span, math.floor), readable(most + span / 2, 4 * span, math.ceil)
