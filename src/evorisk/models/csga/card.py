"""A finished scorecard: lines with points, and a risk for each total."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evorisk.arrays import Floats, Inputs, Integers
from evorisk.columns.cells import grade_names
from evorisk.columns.column import Column, all_inputs
from evorisk.columns.rounding import rounded_risk
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import Program, apply, constant, evaluate, variable
from evorisk.glm.odds import log_odds_of, risks_of
from evorisk.learning.fills import Filler, Fills, filled, sources_of
from evorisk.learning.sample import Sample
from evorisk.models.additive import AdditiveModel, PointTable, Term
from evorisk.models.wording import level_text, name_text
from evorisk.tables.spelling import spelled


@dataclass(frozen=True)
class Line:
    """Points for a row whose input is above `cut`, or, if not `above`, at most `cut`."""

    input: int
    cut: float
    above: bool
    points: int

    @property
    def program(self) -> Program:
        comparison = Op.ABOVE if self.above else Op.AT_MOST
        return apply(comparison, variable(self.input), constant(self.cut))

    def condition(self, columns: Sequence[Column], named: Callable[[str], str] = name_text) -> str:
        entry = all_inputs(columns)[self.input]
        if entry.quantity is None:
            verb = "is" if self.above else "is not"
            state = "blank" if entry.level is None else level_text(entry.level)
            return f"{named(entry.column)} {verb} {state}"
        scale = next(column.scale for column in columns if column.name == entry.column)
        grade = grade_names(scale).get(self.cut)
        cut = level_text(grade) if grade else spelled(self.cut)
        return f"{named(entry.quantity.name)} {'above' if self.above else 'at most'} {cut}"


@dataclass(frozen=True)
class Scorecard:
    """`table[total]` is the risk, and it never falls as the total rises.

    Attributes
    ----------
    price, cost : of its tests and of its errors on the fitted rows, in false alarms per person.
    """

    items: tuple[Line, ...]
    table: tuple[float, ...]
    price: float
    cost: float
    fills: Fills = ()

    @property
    def inputs(self) -> list[int]:
        return [line.input for line in self.items] + sources_of(self.fills)

    def with_neutral_blanks(self, sample: Sample) -> "Scorecard":
        """A level is held or not, so a blank category stays the commonest one."""

        def points(index: int, inputs: Inputs) -> Floats:
            own = (line for line in self.items if line.input == index)
            return np.asarray(sum(line.points * evaluate(line.program, inputs) for line in own))

        entries = all_inputs(sample.columns)
        scores = {index: partial(points, index) for index in self.inputs if entries[index].quantity}
        return replace(self, fills=Filler(sample).fills(scores, self.inputs))

    def risks(self, inputs: Floats | Inputs, rows: int) -> Floats:
        return np.array(self.table)[totals(self.items, inputs, rows)]

    def scores(self, inputs: Floats) -> Floats:
        return self.log_odds(filled(self.fills, inputs), inputs.shape[1])

    def log_odds(self, inputs: Floats | Inputs, rows: int) -> Floats:
        return log_odds_of(self.risks(inputs, rows))

    def rescaled(self, intercept: float, slope: float) -> "Scorecard":
        risks = risks_of(intercept + slope * log_odds_of(np.array(self.table)))
        return replace(self, table=tuple(map(rounded_risk, risks.tolist())))

    def point_table(self, columns: Sequence[Column]) -> PointTable:
        return PointTable(tuple(line.condition(columns, str) for line in self.items), self.table)

    def additive(self, columns: Sequence[Column]) -> AdditiveModel:
        terms = tuple(Term(line.points, line.program) for line in self.items)
        labels = tuple(line.condition(columns) for line in self.items)
        return AdditiveModel(0.0, terms, labels, self.point_table(columns))

    def lines(self, columns: Sequence[Column], threshold: float) -> list[str]:
        return [
            "total = the points of every line that holds",
            *(f"    {line.condition(columns)}: {_points(line.points)}" for line in self.items),
            "risk, by total",
            *(
                "    " + "".join(f"{t:>2}: {spelled(r):<10}" for t, r in row).rstrip()
                for row in _in_threes(list(enumerate(self.table)))
            ),
            self.point_table(columns).advice(threshold),
        ]


@dataclass(frozen=True)
class PricedCard:
    card: Scorecard
    importance: dict[str, float]


def totals(items: Sequence[Line], inputs: Floats | Inputs, rows: int) -> Integers:
    points = np.zeros(rows, np.int64)
    for line in items:
        points += line.points * ((inputs[line.input] > line.cut) == line.above)
    return points


def _points(count: int) -> str:
    return "1 point" if count == 1 else f"{count} points"


def _in_threes(cells: list[tuple[int, float]]) -> list[list[tuple[int, float]]]:
    return [cells[start : start + 3] for start in range(0, len(cells), 3)]
