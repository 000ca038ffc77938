"""What a person is shown of a table, before a model is fitted on it or applied to it."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from evorisk.auditing.audit import ColumnNote
from evorisk.columns.column import Column, needed_with
from evorisk.columns.dictionary import Entry
from evorisk.columns.reading import Reading, key, read_cells, read_column
from evorisk.errors import InputError
from evorisk.matching.finding import Finder
from evorisk.matching.levels import fitted_levels
from evorisk.matching.questions import UncertainError
from evorisk.matching.step import Step
from evorisk.matching.translation import is_available, translation
from evorisk.models.risk_model import RiskModel
from evorisk.prediction.table_checks import check_table
from evorisk.tables.spelling import each_spelled, find_column
from evorisk.workflows.auditing import dictionary_entries
from evorisk.workflows.intake.descriptions import table_hints
from evorisk.workflows.intake.source import Source
from evorisk.workflows.specs.table import TableSpec

_BINS = 24
_MOST_CODES = 12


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


@dataclass(frozen=True)
class Candidate:
    """A table's column, with the units that it may be in, or its codes and what they may mean.

    `codes` has, for each, what it meant in the model's own table, if anything.
    """

    name: str
    measurement: str
    units: list[str]
    codes: dict[str, str]
    levels: list[str]


@dataclass(frozen=True)
class Match:
    """How a table gives one of a model's columns.

    Attributes
    ----------
    key : what a dictionary writes as the measurement of the column that gives it.
    step : what is done to the table's columns.
    question : what must first be said of them, or why their values would be refused.
    """

    column: Column
    key: str
    candidates: list[Candidate]
    step: str = ""
    question: InputError | None = None

    @property
    def is_settled(self) -> bool:
        return bool(self.candidates) and not self.question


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
    counts = np.bincount(reading.codes[reading.codes >= 0], minlength=len(reading.words))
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


def matches(model: RiskModel[Any], source: Source, spec: TableSpec) -> list[Match]:
    """Say how `predict` or `evaluate` would find each column that a model needs."""
    sheet = source.contents(spec, model.text_columns_).sheet
    hints = table_hints(sheet, spec, model.columns_)
    translated = translation(model, sheet.table, hints, spec.keep, each_spelled(spec.target))
    found = [
        _match(column, translated.found.get(column.name), sheet.table)
        for column in model.columns_
        if column.name in model.required_columns_ and column.inputs
    ]
    if not all(match.is_settled for match in found):
        return found
    readings, rows = model.read(translated.apply(sheet.table))
    return [_checked(match, readings[match.column], rows, spec.keep) for match in found]


def _checked(match: Match, reading: Reading, rows: int, keep: Collection[str]) -> Match:
    try:
        check_table({match.column: reading}, rows, keep, "keep")
    except InputError as refusal:
        return replace(match, question=refusal)
    return match


def lacking_columns(model: RiskModel[Any], source: Source, spec: TableSpec) -> list[str]:
    """List the columns that a model was offered in fitting, and that another table cannot give."""
    sheet = source.contents(spec, model.text_columns_).sheet
    finder = Finder(sheet.table, table_hints(sheet, spec, model.columns_))
    offered = (column for column in model.columns_ if column.inputs)
    return [column.name for column in offered if not is_available(column, model.columns_, finder)]


def _match(column: Column, found: Step | UncertainError | None, table: pl.DataFrame) -> Match:
    stands_for = "age" if column.kind == "date" else column.name
    if found is None:
        names = [find_column(name, table.columns) for name in needed_with([column], [column.name])]
        own = [Column(name, column.kind) for name in names if name] if all(names) else []
    else:
        own = list(found.columns)
    candidates = [_candidate(column, each, table[each.name]) for each in own]
    if isinstance(found, UncertainError):
        return Match(column, stands_for, candidates, question=found)
    return Match(column, stands_for, candidates, step=found.words if found else "")


def _candidate(needed: Column, own: Column, series: pl.Series) -> Candidate:
    """`own` may be a part of the `needed` column, as a weight is of the BMI."""
    known = own.measurement or needed.measurement
    is_part = known != needed.measurement
    units = [unit.name for unit in known.units] if known and own.kind == "number" else []
    levels = [level.key for level in known.levels] if known else []
    if not is_part and (levels or needed.kind == "category"):
        levels = list(fitted_levels(needed))
    meant = {key(code): level for code, level in needed.meanings if not is_part}
    codes = sorted(value_counts(series)) if levels else []
    return Candidate(
        own.name,
        known.key if known else "",
        units if len(units) > 1 else [],
        {code: meant.get(key(code), "") for code in codes} if len(codes) <= _MOST_CODES else {},
        levels,
    )
