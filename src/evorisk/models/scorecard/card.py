"""A finished scorecard: lines with points, and a risk for each total."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.columns.cells import grade_names
from evorisk.columns.column import Column, all_inputs
from evorisk.columns.rounding import rounded_risk
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import Program, apply, constant, variable
from evorisk.models.parts import Part
from evorisk.models.wording import level_text, name_text
from evorisk.scoring.odds import log_odds_of, risks_of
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
            return f"{named(entry.column)} {verb} {level_text(entry.level or '')}"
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

    @property
    def inputs(self) -> list[int]:
        return [line.input for line in self.items]

    def referral(self, threshold: float) -> int | None:
        """Return the least total whose risk is above `threshold`, if any is."""
        return next((total for total, risk in enumerate(self.table) if risk > threshold), None)

    def risks(self, inputs: Floats | Mapping[int, Floats], rows: int) -> Floats:
        return np.array(self.table)[totals(self.items, inputs, rows)]

    def scores(self, inputs: Floats) -> Floats:
        return log_odds_of(self.risks(inputs, inputs.shape[1]))

    def rescaled(self, intercept: float, slope: float) -> "Scorecard":
        risks = risks_of(intercept + slope * log_odds_of(np.array(self.table)))
        return replace(self, table=tuple(map(rounded_risk, risks.tolist())))

    def parts(self, columns: Sequence[Column]) -> list[Part]:
        return [Part(line.condition(columns), line.points, line.program) for line in self.items]

    def lines(self, columns: Sequence[Column], threshold: float) -> list[str]:
        return [
            "total = the points of every line that holds",
            *(
                f"    {line.condition(columns)}: {line.points} point{'s' * (line.points > 1)}"
                for line in self.items
            ),
            "risk, by total",
            *(
                "    " + "".join(f"{t:>2}: {spelled(r):<10}" for t, r in row).rstrip()
                for row in _in_threes(list(enumerate(self.table)))
            ),
            self.advice(threshold),
        ]

    def advice(self, threshold: float) -> str:
        if (total := self.referral(threshold)) is None:
            return "refer no one"
        return f"refer at a total of {total} or more" if total else "refer everyone"


def totals(items: Sequence[Line], inputs: Floats | Mapping[int, Floats], rows: int) -> Integers:
    points = np.zeros(rows, np.int64)
    for line in items:
        points += line.points * ((inputs[line.input] > line.cut) == line.above)
    return points


def _in_threes(cells: list[tuple[int, float]]) -> list[list[tuple[int, float]]]:
    return [cells[start : start + 3] for start in range(0, len(cells), 3)]
