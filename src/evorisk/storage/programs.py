"""Programs and formulas to and from the model file, which has operators by name."""

from collections.abc import Collection, Sequence
from typing import Literal

from evorisk.columns.column import Column, input_ranges
from evorisk.expressions.curves import curve, is_curve, weighted_sum
from evorisk.expressions.operators import UNBOUNDED, Op
from evorisk.expressions.programs import (
    MOST_SYMBOLS,
    Program,
    inputs_of,
    interval,
    is_well_formed,
    variable,
)
from evorisk.learning.fills import Estimate, Fill, Fills, marks_of
from evorisk.models.additive import Hazard, Logit, Term
from evorisk.models.formula.formula import Formula
from evorisk.models.readable import ReadableModel
from evorisk.storage import format1, format2
from evorisk.storage.conversion import stored_as

_OPS = {op.name.lower(): op for op in Op}


def store_formula(formula: Formula) -> format2.Formula:
    terms, fills = list(map(_store_term, formula.terms)), store_fills(formula.fills)
    link: Literal["logit", "hazard"] = "hazard" if isinstance(formula.link, Hazard) else "logit"
    return format2.Formula(
        formula.intercept, terms, formula.importance, formula.log_loss, fills, link
    )


def restore_formula(stored: format2.Formula, columns: Sequence[Column]) -> Formula:
    terms = tuple(_restore_term(term, columns) for term in stored.terms)
    read = [index for term in terms for index in inputs_of(term.program)]
    fills = restore_fills(stored.fills, read, columns)
    link = Hazard() if stored.link == "hazard" else Logit()
    formula = Formula(stored.intercept, terms, stored.importance, stored.log_loss, fills, link)
    if ReadableModel.columns_read(formula, columns) != set(stored.importance):
        raise ValueError("its terms and its list of columns disagree")
    return formula


def store_fills(fills: Fills) -> tuple[format2.Fill, ...]:
    return stored_as(tuple[format2.Fill, ...], fills)


def restore_fills(
    stored: Sequence[format2.Fill], read: Collection[int], columns: Sequence[Column]
) -> Fills:
    """Raise ValueError unless each fill is for an input that is `read`, and within its range."""
    marks, ranges, fills = marks_of(columns), input_ranges(columns), []
    for fill in stored:
        line, estimate = fill.estimate, None
        if not (
            fill.input in read
            and ranges[fill.input][0] <= fill.value <= ranges[fill.input][1]
            and (line is None or line.source in range(len(ranges)))
        ):
            raise ValueError("what it takes a blank to be is unsound")
        if line:
            source, clamp = line.source, ranges[fill.input]
            estimate = Estimate(source, marks[source], line.intercept, line.slope, clamp)
        fills.append(Fill(fill.input, marks[fill.input], fill.value, estimate))
    return tuple(fills)


def _store_term(term: Term) -> format2.Term:
    program, along = store_program(() if term.points else term.program), store_program(term.along)
    return format2.Term(
        term.weight, program, term.kind, along, term.points, term.name, term.conditional_on
    )


def _restore_term(stored: format2.Term, columns: Sequence[Column]) -> Term:
    along = restore_program(stored.along, columns) if stored.along or stored.points else ()
    program = stored.program
    if stored.points:
        if program or stored.weight != 1 or not is_curve(stored.points):
            raise ValueError("a curve's points are unsound")
        program = store_program(curve(along, stored.points))
    term = Term(
        stored.weight,
        restore_program(program, columns),
        stored.kind,
        along,
        stored.points,
        stored.name,
        stored.conditional_on,
    )
    if not inputs_of(term.program) and term.kind != "free":
        raise ValueError("a term has no input")
    if term.has_levels and [op for op, _ in term.program] != _level_ops(
        len(inputs_of(term.program))
    ):
        raise ValueError("a category's points are unsound")
    return term


def _level_ops(count: int) -> list[Op]:
    return [op for op, _ in weighted_sum([(1.0, variable(0))] * count)]


def store_program(program: Program) -> format1.Program:
    return [(op.name.lower(), number) for op, number in program]


def restore_program(stored: format1.Program, columns: Sequence[Column]) -> Program:
    """Rebuild a program, or raise ValueError unless it is finite for every row."""
    if len(stored) > MOST_SYMBOLS:
        raise ValueError(f"a program is over the limit of {MOST_SYMBOLS:,} symbols")
    if any(name not in _OPS for name, _ in stored):
        raise ValueError("a term has an unknown operator")
    program = tuple((_OPS[name], number) for name, number in stored)
    ranges = input_ranges(columns)
    if not is_well_formed(program, len(ranges)) or interval(program, ranges) == UNBOUNDED:
        raise ValueError("a term cannot be evaluated")
    return program
