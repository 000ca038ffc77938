"""A whole model as steps: from raw cells to a risk, a decision and a status."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any

from evorisk.columns.column import input_spans
from evorisk.exports.fields import Field, fields_of
from evorisk.exports.reading import Read, read
from evorisk.exports.steps import (
    NOTHING,
    Cell,
    Expression,
    Step,
    Words,
    both,
    call,
    cases,
    either,
    in_order,
    indicator,
    leaves,
    when,
)
from evorisk.expressions.operators import OPERATORS, Binding, Op
from evorisk.expressions.programs import Program, fold
from evorisk.models.base import RiskClassifier
from evorisk.models.calibration import Calibration
from evorisk.models.formula.formula import Formula
from evorisk.models.screening import MOST_UNUSUAL, SELDOM, Status
from evorisk.models.tree.tree import Tree

_MOST_SCORE = 700.0  # Some languages raise an error where exp overflows or underflows.


@dataclass(frozen=True)
class Recipe:
    """A model's steps.

    Attributes
    ----------
    fields : the columns that a `Cell` counts through.
    reads : what each column that the model uses gives, by name.
    score : the sum of the model's parts.
    estimate : the risk whatever the status.
    answers : `risk`, `high_risk` and `status`.
    """

    model: RiskClassifier[Any]
    fields: list[Field]
    reads: dict[str, Read]
    score: Step
    estimate: Step
    answers: tuple[Step, Step, Step]

    def steps(self, *, with_flags: bool = False) -> list[Step]:
        """List what the answers need, column by column. Forms also show each column's flags."""
        flags = [s for r in self.reads.values() for s in (r.blank, r.unreadable, r.outside)]
        needed = set(in_order(self.answers))
        return [s for s in in_order([*flags, *self.answers]) if with_flags or s in needed]

    @property
    def lists(self) -> list[Words]:
        """The sets of words that have a name."""
        found = (leaf for step in self.steps() for leaf in leaves(step.expression))
        return list(dict.fromkeys(w for w in found if isinstance(w, Words) and w.name))


def recipe_of(model: RiskClassifier[Any]) -> Recipe:
    by_name = {column.name: column for column in model.columns_}
    cells = {name: Cell(index) for index, name in enumerate(model.required_columns_)}
    reads, inputs = {}, {}
    for column, span in input_spans(model.columns_):
        if column.name in model.importance_:
            partner = (by_name[column.partner], cells[column.partner]) if column.partner else None
            reads[column.name] = found = read(column, cells[column.name], partner)
            tag = f"input_{cells[column.name].index + 1}"
            for place, value in enumerate(found.inputs):
                inputs[span.start + place] = Step(tag + f"_{place + 1}" * (place > 0), value)

    parts = model.parts_ or []
    terms = [Step(f"term_{i}", _expression(p.program, inputs)) for i, p in enumerate(parts, 1)]
    start = model.model_.intercept if isinstance(model.model_, Formula) else 0.0
    score = Step("score", _sum(start, [part.weight for part in parts], terms))
    estimate = Step("estimate", _risk(model.model_, score))
    status = Step("status", _status(model, reads))
    scored = Step("scored", call("among", status, Words((Status.OK.value,))))
    flagged = when(call(Op.ABOVE, estimate, model.threshold_), 1, 0)
    answers = (
        Step(n, when(scored, x, NOTHING)) for n, x in (("risk", estimate), ("high_risk", flagged))
    )
    return Recipe(
        model, fields_of(model), reads, score, estimate, (next(answers), next(answers), status)
    )


def _expression(program: Program, inputs: dict[int, Step]) -> Expression:
    def operation(op: Op, operands: list[Expression]) -> Expression:
        applied = call(Op.MULTIPLY if op is Op.AND else op, *operands)
        return indicator(applied) if OPERATORS[op].binding is Binding.COMPARISON else applied

    return fold(program, inputs.__getitem__, float, operation)


def _sum(start: Expression, weights: Sequence[float], terms: Sequence[Expression]) -> Expression:
    def added(total: Expression, pair: tuple[float, Expression]) -> Expression:
        weight, term = pair
        scaled = term if abs(weight) == 1 else call(Op.MULTIPLY, float(abs(weight)), term)
        return call(Op.SUBTRACT if weight < 0 else Op.ADD, total, scaled)

    return reduce(added, zip(weights, terms, strict=True), start)


def _risk(model: Any, score: Step) -> Expression:
    if isinstance(model, Tree):
        score = Step("log_odds", _interpolated(model.calibration, score))
    elif not isinstance(model, Formula):
        return call("pick", score, model.table)
    bounded = call(Op.MIN, call(Op.MAX, score, -_MOST_SCORE), _MOST_SCORE)
    return call(Op.DIVIDE, 1.0, call(Op.ADD, 1.0, call("exp", call(Op.SUBTRACT, 0.0, bounded))))


def _interpolated(calibration: Calibration, value: Step) -> Expression:
    points = list(zip(calibration.knots, calibration.log_odds, strict=True))
    branches: list[tuple[Expression, Expression]] = [
        (call(Op.AT_MOST, value, points[0][0]), points[0][1])
    ]
    for (x, y), (next_x, next_y) in pairwise(points):
        rise = call(Op.MULTIPLY, (next_y - y) / (next_x - x), call(Op.SUBTRACT, value, x))
        branches.append((call(Op.ABOVE, next_x, value), call(Op.ADD, rise, y)))
    return cases(branches, points[-1][1])


def _status(model: RiskClassifier[Any], reads: dict[str, Read]) -> Expression:
    unusual = {}
    for column in (column for column in model.columns_ if column.name in reads):
        found = reads[column.name]
        absent = either(
            column.blank_share < SELDOM and found.blank,
            column.pooled_share < SELDOM and found.unknown,
        )
        if absent is not False:
            unusual[column.name] = indicator(absent)
    lacking = Step(
        "lacking", _sum(0.0, [model.importance_[n] for n in unusual], [*unusual.values()])
    )
    all_blank = bool(reads) and both(*(found.blank for found in reads.values()))
    outside = (found.outside for found in reads.values() if found.outside.expression is not False)
    branches = (
        (either(*(found.unreadable for found in reads.values())), Status.UNREADABLE),
        (either(all_blank, call(Op.ABOVE, lacking, MOST_UNUSUAL)), Status.MISSING_INPUTS),
        (either(*outside), Status.OUTSIDE_RANGE),
    )
    return cases(((condition, status.value) for condition, status in branches), Status.OK.value)
