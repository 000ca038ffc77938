"""Finds cells in one column that are probably not what they seem."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from evorisk.arrays import Floats
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.encoding import UNKNOWN, level_codes
from evorisk.columns.reading import Reading
from evorisk.errors import listed
from evorisk.studies.findings import Finding
from evorisk.tables.spelling import spelled

_MANY_VALUES = 20


def oddities(column: Column, reading: Reading, cells: pl.Series) -> Iterator[Finding]:
    if column.kind == "category":
        return
    name = column.name
    textual = column.kind == "number" and cells.dtype == pl.String
    if textual and (dashes := int(cells.str.strip_chars().is_in(["-", "−"]).sum())) >= FEWEST:
        message = (
            f'"{name}" has {_cells(dashes)} of "-", taken as blank. If they mean none, write them '
            f'as 0, or pass --kind "{name}=category".'
        )
        yield Finding("warning", "dashes", (name,), message, share=dashes / len(cells))
    if column.levels:
        message = f'"{name}" has words that each keep an indicator: {listed(column.levels)}.'
        yield Finding("note", "words", (name,), message)
    if (rare := level_codes(column, reading) == UNKNOWN).any():
        message = (
            f'"{name}" has {_cells(rare.sum())} that cannot be read as a {column.kind}, too rare '
            "for an indicator. Fitting takes them as blank, and prediction gives them no risk."
        )
        words = listed(reading.words[code] for code in np.unique(reading.codes[rare]))
        yield Finding("warning", "words", (name,), message, words, float(rare.mean()))
    for values in reading.values:
        known = values[np.isfinite(values)]
        if len(np.unique(known[:100_000])) < _MANY_VALUES:
            continue
        if _has_spike_of_zeros(known):
            message = (
                f'"{name}" has {_cells((known == 0).sum())} of 0, far from its other values. If '
                f'they mean blank, pass --missing "{name}=0".'
            )
            yield Finding("warning", "zeros", (name,), message, share=float((values == 0).mean()))
            known = known[known != 0]
        if len(odd := _impossible(known)):
            message = (
                f'"{name}" has {_cells(len(odd))} very far from the rest. If that is '
                f'impossible, mend the table, or blank a code with --missing "{name}=CODE".'
            )
            shown = listed(map(spelled, np.unique(odd)), 5)
            yield Finding("warning", "impossible", (name,), message, shown, len(odd) / len(cells))


def _cells(count: int) -> str:
    return f"{count:,} cell{'s' * int(count != 1)}"


def _has_spike_of_zeros(values: Floats) -> bool:
    """A count or a dose runs down to 0. A measurement that stops well short of it cannot be 0."""
    if (values == 0).sum() < max(FEWEST, len(values) / 200) or (values < 0).any():
        return False
    least, middle = np.percentile(values[values > 0], [1, 50])
    return bool(least > max(0.1 * middle, 2 * np.diff(np.unique(values)).min()))


def _impossible(values: Floats) -> Floats:
    """Return values far out on a plain scale and, as many tests are skewed, on a log scale too."""
    low, middle, high = np.percentile(values, [2, 50, 98])
    ceiling = high + 3 * (high - low)
    if middle > 0:
        ceiling = max(ceiling, high * max(2, (high / middle) ** 3))
    floor = low - 3 * (high - low)
    if low > 0:
        floor = np.clip(floor, 0, low / 2)
    return values[(values < floor) | (values > ceiling)] if high > middle else values[:0]
