"""Each row's risk and decision where they are safe to give, with its status and notes."""

from collections.abc import Mapping
from typing import Protocol

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Inputs, Integers
from evorisk.columns.column import Column, all_inputs, input_spans, usual_inputs
from evorisk.columns.reading import Reading
from evorisk.expressions.programs import Program, inputs_of
from evorisk.prediction import statuses
from evorisk.prediction.notes import BlankEffects, notes
from evorisk.prediction.reasons import column_effects, main_reasons
from evorisk.prediction.scales import Scaled, log_scale, ratio_name
from evorisk.prediction.statuses import Sides, Status

Readings = Mapping[Column, Reading]


class Predictor(Scaled, Protocol):
    """What prediction needs of a fitted classifier."""

    importance_: dict[str, float]

    @property
    def threshold_(self) -> float: ...

    @property
    def usual_missing_(self) -> float: ...

    @property
    def programs_(self) -> list[Program] | None: ...

    def encoded(self, readings: Readings) -> dict[int, Floats]: ...


def assessment(
    model: Predictor,
    readings: Readings,
    rows: int,
    typed: Mapping[Column, Floats],
    *,
    explain: bool = False,
) -> pl.DataFrame:
    """Judge each row by itself. `typed` has the numbers that the table gave, for the notes."""
    codes, inputs = row_statuses(model, readings, rows), model.encoded(readings)
    risks, refused = model.risks_from(inputs, rows), codes > 0
    flagged, undecided = risks > model.threshold_, refused
    if (refused & flagged).any():  # The sickest must not drop out of a list of those at risk.
        alarming = statuses.is_alarming(readings, raising_sides(model), rows)
        undecided = refused & ~(alarming & flagged)
    by_column = {
        column: [inputs[index] for index in range(span.start, span.stop)]
        for column, span in input_spans(model.columns_)
        if column in readings
    }
    table = pl.DataFrame(
        [
            pl.Series("risk", risks).set(pl.Series(refused), None),
            pl.Series("high_risk", flagged, pl.Int8).set(pl.Series(undecided), None),
            pl.Series("status", [status.value for status in Status]).gather(codes),
            notes(
                readings, typed, by_column, _blank_effects(model, inputs), ratio_name(model), rows
            ),
        ]
    )
    if not explain:
        return table
    effects = column_effects(model, inputs, rows)
    return table.with_columns(main_reasons(readings, effects, ~refused, ratio_name(model)))


def row_statuses(model: Predictor, readings: Readings, rows: int) -> Integers:
    return statuses.status_codes(readings, model.importance_, model.usual_missing_, rows)


def raising_sides(model: Predictor) -> Sides:
    entries, fills = all_inputs(model.columns_), usual_inputs(model.columns_)
    used = [index for index, entry in enumerate(entries) if entry.column in model.importance_]
    quantities = {index: quantity for index in used if (quantity := entries[index].quantity)}
    return statuses.raising_sides(model.risks_from, {i: fills[i] for i in used}, quantities)


def blank_marks(model: Predictor) -> dict[Column, int]:
    """Return the number of each mark of blanks that the model reads, under its column."""
    programs = model.programs_
    read = {index for program in programs or () for index in inputs_of(program)}
    return {
        column: span.stop - 1
        for column, span in input_spans(model.columns_)
        if column.marks_blanks
        and column.name in model.importance_
        and (programs is None or span.stop - 1 in read)
    }


def _blank_effects(model: Predictor, inputs: Inputs) -> BlankEffects:
    def factors(mark: int) -> Floats:
        found, rows = np.ones(len(inputs[mark])), np.flatnonzero(inputs[mark])
        marked = {index: values[rows] for index, values in inputs.items()}
        without = log_scale(model, marked | {mark: np.zeros(len(rows))}, len(rows))
        found[rows] = np.exp(log_scale(model, marked, len(rows)) - without)
        return found

    is_readable = model.programs_ is not None
    return {c: factors(mark) if is_readable else None for c, mark in blank_marks(model).items()}
