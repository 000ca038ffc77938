"""How a table gives each of a model's columns, for a person to check before it is applied."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from evorisk.columns.column import Column, needed_with
from evorisk.columns.reading import Reading, key
from evorisk.errors import InputError
from evorisk.matching.finding import Finder
from evorisk.matching.levels import fitted_levels
from evorisk.matching.questions import UncertainError
from evorisk.matching.step import Step
from evorisk.matching.translation import is_available, translation
from evorisk.models.risk_model import RiskModel
from evorisk.prediction.table_checks import check_table
from evorisk.tables.spelling import each_spelled, find_column
from evorisk.workflows.intake.descriptions import table_hints
from evorisk.workflows.intake.source import Source
from evorisk.workflows.previews import value_counts
from evorisk.workflows.specs.table import TableSpec

_MOST_CODES = 12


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
