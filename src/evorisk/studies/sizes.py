"""What each method would give if it were smaller."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import input_spans
from evorisk.expressions.programs import evaluate
from evorisk.models.base import RiskClassifier
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.models.reasons import Inputs, with_values
from evorisk.models.sample import Sample

_STEPS = 7  # for a model that must be run again at each size


def sizes_of(model: RiskClassifier[Any]) -> list[int]:
    """List the numbers of terms, or else of columns, at which to measure models like this one."""
    if isinstance(model, FormulaClassifier):
        return list(range(len(model.formulas_[0].terms), model.max_terms + 1))
    if (parts := model.parts_) is not None:
        return list(range(len(parts) + 1))
    return sorted({0, *map(round, np.geomspace(1, len(model.importance_) or 1, _STEPS).tolist())})


def scores_by_size(
    model: RiskClassifier[Any], train: Sample, test: Sample, inputs: Inputs, sizes: Sequence[int]
) -> list[Floats]:
    """Rank the `test` rows, whose `inputs` the model uses, at each size.

    A formula has a best one of each size. A tree or a card keeps the parts that vary the most on
    the `train` rows. Any other model keeps its most important columns, with the rest as usual.
    """
    rows = len(test.cases)
    if isinstance(model, FormulaClassifier):
        least = len(model.formulas_[0].terms)
        return [model.with_size(max(size, least)).model_.scores(test.inputs) for size in sizes]
    if (parts := model.parts_) is not None:
        parts.sort(key=lambda part: -abs(part.weight) * evaluate(part.program, train.inputs).std())
        values = [part.weight * evaluate(part.program, inputs) for part in parts]
        return [sum(values[:size], np.zeros(rows)) for size in sizes]

    def risks(kept: list[str]) -> Floats:
        given = inputs
        for column, span in input_spans(model.columns_):
            if column.name not in kept and span.start in inputs:
                given = with_values(given, span, column.usual_inputs, rows)
        return model.risks_from(given, rows).round(12)  # Equal rows must tie, as BLAS may not.

    return [risks(list(model.importance_)[:size]) for size in sizes]
