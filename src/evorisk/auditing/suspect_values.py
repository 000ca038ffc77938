"""Finds cells in one column that are probably not what they seem."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from evorisk.arrays import Floats
from evorisk.auditing.findings import Finding, Level
from evorisk.auditing.synonyms import synonyms
from evorisk.columns.codes import ambiguous_code
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.encoding import UNKNOWN, level_codes
from evorisk.columns.kinds import ranges_as_dates, sample_counts
from evorisk.columns.ordering import distinct_values, in_order, percentiles, value_counts
from evorisk.columns.reading import Reading
from evorisk.errors import MessagePart, Option, counted, listed
from evorisk.tables.spelling import spelled

_MANY_VALUES = 20


def suspect_values(column: Column, reading: Reading, cells: pl.Series) -> Iterator[Finding]:
    if column.kind == "category":
        yield from synonyms(column, reading)
        return
    name = column.name

    def warning(topic: str, count: int, *remark: MessagePart, shown: str = "") -> Finding:
        parts = (f'"{name}" has {counted(count, "cell")} ', *remark)
        finding = Finding.of("warning", topic, (name,), parts)
        return replace(finding, cells=shown, share=count / len(cells), count=count)

    textual = column.kind == "number" and cells.dtype == pl.String
    if textual and (dashes := int(cells.str.strip_chars().is_in(["-", "−"]).sum())) >= FEWEST:
        remark = 'of "-", taken as blank. If they mean none, write them as 0, or pass '
        yield warning("dashes", dashes, remark, Option("kinds", {name: "category"}), ".")
    if textual and (dated := ranges_as_dates(sample_counts(cells))):
        yield _dated_ranges(name, dated)
    elif column.levels:
        message = f'"{name}" has words that each keep an indicator: {listed(column.levels)}.'
        yield Finding("note", "words", (name,), message)
    if (rare := level_codes(column, reading) == UNKNOWN).any():
        remark = (
            f"that cannot be read as a {column.kind}, too rare for an indicator. Fitting takes "
            "them as blank, and prediction gives them no risk."
        )
        words = listed(reading.words[code] for code in np.unique(reading.codes[rare]))
        yield warning("words", int(rare.sum()), remark, shown=words)
    for values in reading.values:
        known = in_order(values)
        distinct, counts = value_counts(known)
        if (code := ambiguous_code(distinct, counts)) is not None:
            yield _ambiguous_pile(name, spelled(code))
        if len(distinct) < _MANY_VALUES:
            continue
        if _has_spike_of_zeros(known):
            remark = "of 0, far from its other values. If they mean blank, pass "
            yield warning(
                "zeros", int((known == 0).sum()), remark, Option("missing", {name: "0"}), "."
            )
            known = known[known != 0]
        if len(odd := _impossible(known)):
            remark = (
                "very far from the rest. If that is impossible, mend the table, or blank a code "
                "with "
            )
            shown = listed(map(spelled, np.unique(odd)), 5)
            blank = Option("missing", {name: "CODE"})
            yield warning("impossible", len(odd), remark, blank, ".", shown=shown)


def _dated_ranges(name: str, dated: list[str]) -> Finding:
    """As words they only lose their order, but a date's serial number would pass for a count."""
    message = (
        f'"{name}" has ranges, such as 2-4, that Excel has turned into dates. Type them again, in '
        "cells that are formatted as text."
    )
    level: Level = "stop" if any(map(str.isdigit, dated)) else "warning"
    return Finding(level, "ranges as dates", (name,), message, listed(dated, 5))


def _ambiguous_pile(name: str, code: str) -> Finding:
    parts = (
        f'"{name}" has a pile of {code}, which may be real, as the ceiling of an assay is. If so, '
        "pass ",
        Option("keep", [name]),
        '. If it is a code for "missing", pass ',
        Option("missing", {name: code}),
        ".",
    )
    return Finding.of("stop", "missing code", (name,), parts)


def _has_spike_of_zeros(ordered: Floats) -> bool:
    """A count or a dose runs down to 0. A measurement that stops well short of it cannot be 0."""
    if (ordered == 0).sum() < max(FEWEST, len(ordered) / 200):
        return False
    if (ordered < 0).sum() > max(FEWEST - 1, len(ordered) / 100):  # It can be negative.
        return False
    positive = ordered[ordered > 0]
    least, middle = percentiles(positive, [1, 50])
    starts_abruptly = (positive <= 2 * least).mean() > 0.05 and positive.min() > least / 2
    has_gap = least > 2 * np.diff(distinct_values(ordered)).min()
    return bool(has_gap and least > (0.06 if starts_abruptly else 0.1) * middle)


def _impossible(ordered: Floats) -> Floats:
    """Return values far out on a plain scale and, as many tests are skewed, on a log scale too."""
    low, middle, high = percentiles(ordered, [2, 50, 98])
    ceiling = high + 3 * (high - low)
    if middle > 0:
        ceiling = max(ceiling, high * max(2, (high / middle) ** 3))
    floor = low - 3 * (high - low)
    if low > 0:
        floor = min(max(floor, 0), low / 2)
    return ordered[(ordered < floor) | (ordered > ceiling)] if high > middle else ordered[:0]
