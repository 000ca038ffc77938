"""A whole model as steps: from raw cells to a risk, a decision and a status."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from evorisk.columns.column import all_inputs, input_spans
from evorisk.columns.measurements.body import WeightCheck, weight_check
from evorisk.exports.fields import Field, fields_of
from evorisk.exports.reading import Read, in_any, read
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
    within,
)
from evorisk.expressions.operators import OPERATORS, Binding, Op
from evorisk.expressions.programs import Program, fold
from evorisk.glm.monotone import Calibration
from evorisk.glm.odds import MOST_LOG_HAZARD
from evorisk.models.additive import AdditiveModel, Hazard, Logit, PointTable
from evorisk.models.risk_model import RiskModel
from evorisk.prediction.assessment import raising_sides
from evorisk.prediction.statuses import (
    MOST_UNUSUAL,
    MOST_UNUSUAL_ALONE,
    SELDOM,
    Status,
    most_missing,
    possible_range,
)

_MOST_SCORE = 700.0  # Some languages raise an error where exp overflows or underflows.
_MOST_SUMMANDS = 100  # in one step


@dataclass(frozen=True)
class Recipe:
    """A model's steps.

    Attributes
    ----------
    fields : the columns that a `Cell` counts through.
    reads : what each column that the model uses gives, by name.
    score : the sum of the model's terms.
    estimate : the risk whatever the status.
    answers : `risk`, `high_risk` and `status`.
    """

    model: RiskModel[Any]
    additive: AdditiveModel
    fields: list[Field]
    reads: dict[str, Read]
    score: Step
    estimate: Step
    answers: tuple[Step, Step, Step]

    def steps(self, *, with_flags: bool = False) -> list[Step]:
        """List what the answers need, column by column. Forms also show each column's flags."""
        flags = [flag for found in self.reads.values() for flag in found.flags]
        needed = set(in_order(self.answers))
        return [s for s in in_order([*flags, *self.answers]) if with_flags or s in needed]

    @property
    def lists(self) -> list[Words]:
        """The sets of words that have a name."""
        found = (leaf for step in self.steps() for leaf in leaves(step.expression))
        return list(dict.fromkeys(w for w in found if isinstance(w, Words) and w.name))


def recipe_of(model: RiskModel[Any], additive: AdditiveModel) -> Recipe:
    model.require_disease()
    by_name = {column.name: column for column in model.columns_}
    cells = {name: Cell(index) for index, name in enumerate(model.required_columns_)}
    reads, inputs = {}, {}
    for column, span in input_spans(model.columns_):
        if column.name in model.importance_:
            partner = (by_name[column.partner], cells[column.partner]) if column.partner else None
            reads[column.name] = found = read(column, cells[column.name], partner)
            tag = f"input_{cells[column.name].index + 1}"
            for place, value in enumerate(found.inputs):
                inputs[span.start + place] = Step(f"{tag}_{place + 1}" if place else tag, value)

    if check := weight_check(by_name[name] for name in reads):
        reads[check.weight.name] = _beside_bmi(
            check, reads[check.weight.name], reads[check.bmi.name]
        )

    inputs |= _filled(model, reads, inputs)
    terms = [
        Step(f"term_{number}", expression_of(term.program, inputs))
        for number, term in enumerate(additive.terms, start=1)
    ]
    score = _sum("score", additive.intercept, [t.weight for t in additive.terms], terms)
    estimate = Step("estimate", _risk(additive.link, score))
    status = Step("status", _status(model, reads))
    scored = Step("scored", call("among", status, Words((Status.OK.value,))))
    is_high = Step("is_high", call(Op.ABOVE, estimate, model.threshold_))
    decided = either(scored, both(is_high, _is_alarming(model, reads)))
    answers = (
        Step("risk", when(scored, estimate, NOTHING)),
        Step("high_risk", when(decided, when(is_high, 1, 0), NOTHING)),
        status,
    )
    return Recipe(model, additive, fields_of(model), reads, score, estimate, answers)


def _beside_bmi(check: WeightCheck, weight: Read, bmi: Read) -> Read:
    """A BMI that agrees with a weight settles its unit, and one that does not raises the doubt."""
    (numerator,), (denominator,) = weight.values.values(), bmi.values.values()
    ratio = Step("weight_over_bmi", call(Op.DIVIDE, numerator, call(Op.MAX, denominator, 1e-9)))
    has_bmi = call("not", either(bmi.blank, bmi.unreadable))
    agrees = both(has_bmi, within(ratio, *check.agreement))
    disagrees = both(weight.is_bare, has_bmi, in_any(ratio, check.doubts))
    doubtful = both(either(weight.doubtful.expression, disagrees), call("not", agrees))
    return replace(weight, doubtful=Step(weight.doubtful.name, doubtful))


def _filled(
    model: RiskModel[Any], reads: dict[str, Read], inputs: dict[int, Step]
) -> dict[int, Step]:
    """Return each input that has a fill of the model's own, with that in place of a blank."""
    entries, steps = all_inputs(model.columns_), {}
    for fill in model.fills_:
        value: Expression = float(fill.value)
        if line := fill.estimate:
            rise = call(Op.MULTIPLY, float(line.slope), inputs[line.source])
            low, high = map(float, line.clamp)
            estimate = call(
                Op.MIN, call(Op.MAX, call(Op.ADD, float(line.intercept), rise), low), high
            )
            value = when(reads[entries[line.source].column].blank, value, estimate)
        given, blank = inputs[fill.input], reads[entries[fill.input].column].blank
        steps[fill.input] = Step(given.name.replace("input", "taken"), when(blank, value, given))
    return steps


def expression_of(program: Program, inputs: Mapping[int, Expression]) -> Expression:
    def operation(op: Op, operands: list[Expression]) -> Expression:
        applied = call(Op.MULTIPLY if op is Op.AND else op, *operands)
        return indicator(applied) if OPERATORS[op].binding is Binding.COMPARISON else applied

    return fold(program, inputs.__getitem__, float, operation)


def _sum(name: str, start: float, weights: Iterable[float], terms: Iterable[Expression]) -> Step:
    """Add from left to right, with subtotals, since each term nests the sum one level deeper."""
    total: Expression = start
    for place, (weight, term) in enumerate(zip(weights, terms, strict=True)):
        if place and place % _MOST_SUMMANDS == 0:
            total = Step(f"{name}_to_{place}", total)
        scaled = term if abs(weight) == 1 else call(Op.MULTIPLY, float(abs(weight)), term)
        total = call(Op.SUBTRACT if weight < 0 else Op.ADD, total, scaled)
    return Step(name, total)


def _risk(link: Logit | Hazard | Calibration | PointTable, score: Step) -> Expression:
    match link:
        case Logit():
            return _logistic(score)
        case Hazard():
            bounded = call(Op.MIN, call(Op.MAX, score, -_MOST_SCORE), MOST_LOG_HAZARD)
            return call(Op.SUBTRACT, 1.0, call("exp", call(Op.SUBTRACT, 0.0, call("exp", bounded))))
        case Calibration():
            return _logistic(Step("log_odds", _interpolated(link, score)))
        case PointTable():
            return call("pick", score, link.risks)


def _logistic(score: Step) -> Expression:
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


def _is_alarming(model: RiskModel[Any], reads: dict[str, Read]) -> Expression:
    sides, conditions = raising_sides(model), []
    by_name = {column.name: column for column in model.columns_}
    for name, found in reads.items():
        lowest, highest = map(float, possible_range(by_name[name]))
        for quantity, value in found.values.items():
            (low_raises, high_raises), (least, most) = sides[quantity], quantity.accepted
            is_extreme = either(
                low_raises and call(Op.ABOVE, least, value),
                high_raises and call(Op.ABOVE, value, most),
            )
            if math.isfinite(highest):
                is_extreme = both(is_extreme, within(value, lowest, highest))
            if found.doubtful.expression is not False:
                is_extreme = both(is_extreme, call("not", found.doubtful))
            conditions.append(is_extreme)
    return either(*conditions)


def _is_lacking(model: RiskModel[Any], reads: dict[str, Read]) -> Expression:
    def blank_total(name: str, weights: dict[str, float]) -> Step:
        blanks = [indicator(reads[column].blank) for column in weights]
        return _sum(name, 0.0, weights.values(), blanks)

    if not reads:
        return False
    seldom = {column.name for column in model.columns_ if column.blank_share < SELDOM}
    shares = {name: model.importance_[name] for name in reads}
    blanks = blank_total("blank_count", dict.fromkeys(reads, 1.0))
    missing = blank_total("lacking", shares)
    unusual = blank_total("unusual", {name: shares[name] for name in reads if name in seldom})
    limit = most_missing(model.provenance_.usual_missing)
    is_much = either(call(Op.ABOVE, missing, limit), call(Op.ABOVE, unusual, MOST_UNUSUAL))
    unknown = (found.unknown for found in reads.values() if found.unknown.expression is not False)
    return either(
        *unknown,
        call("equal", blanks, float(len(reads))),
        call(Op.ABOVE, unusual, MOST_UNUSUAL_ALONE),
        both(call(Op.ABOVE, blanks, 1.0), is_much),
    )


def _status(model: RiskModel[Any], reads: dict[str, Read]) -> Expression:
    outside = (found.outside for found in reads.values() if found.outside.expression is not False)
    doubtful = (r.doubtful for r in reads.values() if r.doubtful.expression is not False)
    branches = (
        (either(*(found.unreadable for found in reads.values())), Status.UNREADABLE),
        (_is_lacking(model, reads), Status.MISSING_INPUTS),
        (either(*doubtful), Status.CHECK_UNIT),
        (either(*outside), Status.OUTSIDE_RANGE),
    )
    return cases(((condition, status.value) for condition, status in branches), Status.OK.value)
