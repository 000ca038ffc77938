"""What a person is shown of a table: each column's reading, and its values."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import polars as pl

from evorisk.auditing.audit import ColumnNote
from evorisk.columns.column import Column, needed_with
from evorisk.columns.dictionary import Entry
from evorisk.columns.reading import Reading, read_cells, read_column
from evorisk.tables.spelling import each_spelled
from evorisk.workflows.auditing import dictionary_entries
from evorisk.workflows.intake.source import Source
from evorisk.workflows.specs.table import TableSpec

_BINS = 24


@dataclass(frozen=True)
class Histogram:
    low: float
    high: float
    counts: list[int]


@dataclass(frozen=True)
class ColumnPreview:
    """`entry` is its row of the dictionary. `words` counts its other cells, the commonest first."""

    note: ColumnNote
    entry: Entry
    is_used: bool
    histogram: Histogram | None
    words: dict[str, int]


def table_of(source: Source, spec: TableSpec) -> pl.DataFrame:
    return source.contents(spec, each_spelled(spec.id)).sheet.table


def value_counts(series: pl.Series) -> dict[str, int]:
    """Count the cells that are not blank, as labels, the commonest first."""
    return _word_counts(read_cells(Column(series.name, "category"), series))


def column_previews(source: Source, spec: TableSpec, names: Collection[str]) -> list[ColumnPreview]:
    prepared = source.prepared(spec)
    table, columns = prepared.whole, {column.name: column for column in prepared.columns}
    used = needed_with(prepared.columns, [c.name for c in prepared.columns if c.inputs])
    previews = []
    for note, entry in zip(prepared.audit.columns, dictionary_entries(prepared), strict=True):
        if note.name not in names:
            continue
        if (column := columns.get(note.name)) and column.inputs:
            reading = read_column(column, table, columns)
            histogram, words = _histogram(column, reading), _word_counts(reading)
        else:
            histogram, words = None, value_counts(table[note.name].head(1_000))
        previews.append(ColumnPreview(note, entry, note.name in used, histogram, words))
    return previews


def _word_counts(reading: Reading) -> dict[str, int]:
    counts = reading.word_counts
    return {reading.words[i]: int(counts[i]) for i in np.argsort(-counts, kind="stable")}


def _histogram(column: Column, reading: Reading) -> Histogram | None:
    """The end bins take the far values too, so that one slip cannot flatten the plot."""
    if not column.quantities:
        return None
    (low, high), values = column.quantities[0].clamp, reading.values[0]
    values = values[~np.isnan(values)]
    # Each bin must span the same number of the values that can be typed, or it would be a comb.
    step = float(np.diff(np.unique(values)).min(initial=high - low or 1))
    width = step * math.ceil(((high - low) / step + 1) / _BINS)
    bins = (values.clip(low, high) - low + step / 2) // width
    return Histogram(low, high, np.bincount(bins.astype(np.int64), minlength=1).tolist())
