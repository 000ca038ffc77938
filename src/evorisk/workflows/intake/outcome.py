"""Reads each row's outcome: its label, and any follow-up and weight."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.codes import ambiguous_code, time_codes
from evorisk.columns.column import Column
from evorisk.columns.hints import Hints
from evorisk.columns.ordering import in_order, value_counts
from evorisk.columns.reading import key, read_cells
from evorisk.errors import InputError, Option, listed, suggestion
from evorisk.outcomes.follow_up import EVENT, FollowUp
from evorisk.outcomes.labels import YES, Labels, label_rows
from evorisk.outcomes.target import Target, check_weights
from evorisk.outcomes.timing import DAYS_IN, Timing, unit_of
from evorisk.tables.spelling import find_column, require_column, spelled
from evorisk.workflows.specs.table import TableSpec

FOLLOW_UP, WEIGHTS = "the follow-up time", "the weights"
_UNEVEN = 0.2
_LONGEST = 125 * DAYS_IN["years"]


@dataclass(frozen=True)
class Outcomes:
    """`follow_up` and `weights` cover the rows whose label is known.

    `columns` has the others that were read for them, each with its part.
    """

    labels: Labels
    follow_up: FollowUp | None
    weights: Floats | None
    columns: dict[str, str]

    def target(self, groups: Integers) -> Target:
        return Target.of(self.labels.known_cases, groups, self.weights, self.follow_up)


def read_outcomes(table: pl.DataFrame, target: str, spec: TableSpec, hints: Hints) -> Outcomes:
    def numbers(name: str, option: Option) -> Floats:
        codes = tuple(hints.missing.get(name, ()))
        reading = read_cells(Column(name, "number", missing_codes=codes), table[name])
        if reading.words:
            raise InputError(
                option,
                f': "{name}" must hold numbers, and has {listed(reading.words, 3)}.',
                column=name,
            )
        return np.asarray(reading.values[0])

    columns: dict[str, str] = {}
    competing, as_labels = _competing(table, target, spec.competing, columns)
    series = table[target].set(pl.Series(as_labels), None) if as_labels.any() else table[target]
    labels = label_rows(series, spec.positive, spec.negative, hints)
    labels, follow_up, weights = replace(labels, blank=labels.blank & ~as_labels), None, None
    if spec.time is not None and spec.horizon is not None:
        name = require_column(spec.time, table.columns, Option("time"))
        columns[name], times = FOLLOW_UP, numbers(name, Option("time"))
        unit = _time_unit(table[name], spec.time_unit, hints.description(name).unit)
        timing = Timing.of(name, spec.horizon, unit, spec.competing).within(times[labels.known])
        if name not in hints.keep:
            _check_codes(name, times[labels.known], timing.unit)
        _check_blanks(name, np.isnan(times[labels.known]), labels.known_cases)
        labels = replace(labels, blank=labels.blank | (~np.isfinite(times) & ~labels.other))
        everyone = FollowUp.of(times, labels.cases, competing, timing.horizon)
        follow_up = everyone[labels.known]
        follow_up.check(Option("time", name), Option("horizon"), f" {timing.unit or ''}".rstrip())
        outcome = replace(labels.outcome, timing=timing)
        labels = replace(labels, outcome=outcome, cases=everyone.ended_by(EVENT))
    if spec.weights is not None:
        name = require_column(spec.weights, table.columns, Option("weights"))
        if name in columns:
            raise InputError(f'"{name}" cannot be both {columns[name]} and {WEIGHTS}.', column=name)
        columns[name], weights = WEIGHTS, numbers(name, Option("weights"))[labels.known]
        check_weights(weights, labels.known_cases, Option("weights", name))
    if target in columns:
        raise InputError(
            f'"{target}" cannot be both the outcome and {columns[target]}.', column=target
        )
    return Outcomes(labels, follow_up, weights, columns)


def _time_unit(series: pl.Series, given: str | None, described: str | None) -> str | None:
    """The option, the dictionary, the header and the cells must not contradict each other."""
    said = [given, unit_of(described or ""), unit_of(series.name)]
    if series.dtype == pl.String:
        words = series.str.replace_all(r"[\d.,]+", " ").unique().drop_nulls()
        said += [unit_of(word) for word in words]
    if len(units := list(dict.fromkeys(filter(None, said)))) > 1:
        raise InputError(
            f'"{series.name}" is said to be in {listed(units)}, by its header, its cells or ',
            Option("time_unit"),
            ". Give it one unit.",
            column=series.name,
        )
    return units[0] if units else None


def _check_codes(name: str, times: Floats, unit: str | None) -> None:
    """A code for "missing" would pass for someone who stayed well until long after the horizon."""
    ordered = in_order(times)
    suspects = [*time_codes(ordered), ambiguous_code(*value_counts(ordered))]
    if unit:
        suspects += ordered[ordered * DAYS_IN[unit] > _LONGEST][-1:].tolist()
    if code := next(filter(None, suspects), None):
        raise InputError(
            f'"{name}" has the time {spelled(code)} in {(times == code).sum():,} of the '
            'rows, which seems to be a code for "missing". To leave those rows out, pass ',
            Option("missing", {name: spelled(code)}),
            ". If it is real, pass ",
            Option("keep", [name]),
            ".",
            column=name,
        )


def _check_blanks(name: str, blank: Flags, events: Flags) -> None:
    """Leaving out the rows with no time must not change the share of cases."""
    shares = [blank[side].mean() for side in (events, ~events) if side.any()]
    if np.ptp(shares) > _UNEVEN:
        raise InputError(
            f'"{name}" is blank for {shares[0]:.0%} of those with the event and {shares[1]:.0%} of '
            "the others. Give everyone a time: to the event, or else to when they were last seen.",
            column=name,
        )


def _competing(
    table: pl.DataFrame, target: str, given: tuple[str, ...], columns: dict[str, str]
) -> tuple[Flags, Flags]:
    """Mark the rows with a competing event, and those where it is a label of the outcome."""
    everyone, as_labels = np.zeros((2, table.height), bool)
    for text in given:
        header, has_column, value = (part.strip() for part in text.rpartition("="))
        name = require_column(header, table.columns, Option("competing")) if has_column else target
        reading = read_cells(Column(name, "category"), table[name])
        alike = YES if has_column and key(value) in YES else {key(value)}
        if not (codes := [code for code, word in enumerate(reading.words) if key(word) in alike]):
            hint = suggestion(value, reading.words)
            if not has_column and find_column(value, table.columns):
                hint = f'For that column, give its value too, as in "{value}=1".'
            raise InputError(Option("competing"), f': "{name}" has no value "{value}". {hint}')
        everyone |= (rows := np.isin(reading.codes, codes))
        if name == target:
            as_labels |= rows
        else:
            columns[name] = "the competing event"
    return everyone, as_labels
