"""Why a patient's risk differs from that of a person whose every value is the usual one."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats, Inputs, Integers
from evorisk.columns.cells import grade_names
from evorisk.columns.column import Column, input_spans
from evorisk.columns.encoding import measured
from evorisk.columns.reading import Reading
from evorisk.prediction.notes import written
from evorisk.prediction.scales import Scaled, log_scale

MOST_REASONS = 3
LEAST_EFFECT = 0.05  # in log odds, or log hazards


def with_values(inputs: Inputs, span: slice, values: Sequence[float], rows: int) -> Inputs:
    """Give every row the same `values` for one column's inputs."""
    return {**inputs, **{i: np.full(rows, v) for i, v in enumerate(values, span.start)}}


def column_effects(model: Scaled, inputs: Inputs, rows: int) -> dict[Column, Floats]:
    """Return what each column adds to each row's `log_scale`, against its usual value."""
    scores = log_scale(model, inputs, rows)
    return {
        column: scores
        - log_scale(model, with_values(inputs, span, column.usual_inputs, rows), rows)
        for column, span in input_spans(model.columns_)
        if span.start in inputs
    }


def main_reasons(
    readings: Mapping[Column, Reading], effects: Mapping[Column, Floats], scored: Flags, ratio: str
) -> pl.Series:
    """Name the largest effects on each `scored` row, such as `BMI 34 (odds x2.1)`."""
    sizes = np.abs(np.reshape(list(effects.values()), (-1, len(scored))))
    ranked = np.argsort(-sizes, axis=0, kind="stable")[:MOST_REASONS]
    texts = np.full((MOST_REASONS, len(scored)), "", object)
    for index, (column, effect) in enumerate(effects.items()):
        ranks, rows = np.nonzero((ranked == index) & (sizes[index] >= LEAST_EFFECT) & scored)
        factors = written(pl.Series(np.exp(effect[rows])), 2)
        named = value_texts(column, readings[column], rows)
        texts[ranks, rows] = (named + f" ({ratio} x" + factors + ")").to_list()
    reasons = ("; ".join(filter(None, row)) or None for row in texts.T)
    return pl.Series("reasons", reasons, pl.String)


def value_texts(column: Column, reading: Reading, rows: Integers) -> pl.Series:
    """Write the column's name and what these rows hold. A date of birth shows as the age."""
    shown = pl.Series([*reading.words, "blank"]).gather(reading.codes[rows])
    if column.quantities:
        first, *rest = (
            written(pl.Series(measured(quantity, values[rows]), nan_to_null=True))
            for quantity, values in zip(column.quantities, reading.values, strict=True)
        )
        if column.scale:
            first = first.replace({f"{v:g}": name for v, name in grade_names(column.scale).items()})
        shown = (first + "/" + rest[0] if rest else first).fill_null(shown)
    return f"{column.quantities[0].name if column.kind == 'date' else column.name} " + shown
