"""Programs and formulas as the model file holds them, with operators by name."""

from collections.abc import Sequence

from msgspec import Struct

from evorisk.columns.column import Column, all_inputs, input_ranges
from evorisk.expressions.operators import UNBOUNDED, Op
from evorisk.expressions.programs import MOST_SYMBOLS, Program, inputs_of, interval, is_well_formed
from evorisk.models.formula.formula import Formula, Term

StoredProgram = list[tuple[str, int | float]]

_OPS = {op.name.lower(): op for op in Op}


class StoredTerm(Struct):
    weight: float
    program: StoredProgram


class StoredFormula(Struct, tag="formula"):
    intercept: float
    terms: list[StoredTerm]
    importance: dict[str, float]
    log_loss: float

    @classmethod
    def of(cls, formula: Formula) -> "StoredFormula":
        terms = [StoredTerm(term.weight, store_program(term.program)) for term in formula.terms]
        return cls(formula.intercept, terms, formula.importance, formula.log_loss)

    def restored(self, columns: Sequence[Column]) -> Formula:
        terms = tuple(Term(t.weight, restore_program(t.program, columns)) for t in self.terms)
        entries = all_inputs(columns)
        used = {entries[index].column for term in terms for index in inputs_of(term.program)}
        if used != set(self.importance):
            raise ValueError("its terms and its list of columns disagree")
        return Formula(self.intercept, terms, self.importance, self.log_loss)


def store_program(program: Program) -> StoredProgram:
    return [(op.name.lower(), number) for op, number in program]


def restore_program(stored: StoredProgram, columns: Sequence[Column]) -> Program:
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
