"""The contents of `model.json`, and the checks that its types cannot express."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from evorisk.columns.column import Column, all_inputs
from evorisk.expressions.operators import UNBOUNDED, Op
from evorisk.expressions.programs import inputs_of, interval, is_well_formed
from evorisk.models.formula.formula import Formula, Term
from evorisk.models.provenance import Provenance

FORMAT = 1
MOST_SYMBOLS = 1_000
Label = bool | int | float | str

_OPS = {op.name.lower(): op for op in Op}
_QUANTITIES = {"number": (1,), "grade": (1,), "pressure": (2,), "date": (0, 1)}


class Envelope(Struct):
    """What every format, past or future, has."""

    format: int
    version: str


class StoredTerm(Struct):
    weight: float
    program: list[tuple[str, int | float]]


class StoredFormula(Struct):
    intercept: float
    terms: list[StoredTerm]
    importance: dict[str, float]
    log_loss: float


class StoredModel(Envelope):
    method: Literal["formula"]
    settings: dict[str, Any]
    provenance: Provenance
    classes: tuple[Label, Label]
    positive: Label
    cost_ratio: Annotated[float, Meta(gt=0)]
    named_columns: bool
    columns: tuple[Column, ...]
    formulas: Annotated[list[StoredFormula], Meta(min_length=1)]


def store_formula(formula: Formula) -> StoredFormula:
    terms = [
        StoredTerm(term.weight, [(op.name.lower(), number) for op, number in term.program])
        for term in formula.terms
    ]
    return StoredFormula(formula.intercept, terms, formula.importance, formula.log_loss)


def restore_formula(stored: StoredFormula, columns: tuple[Column, ...]) -> Formula:
    """Rebuild a formula, or raise ValueError unless it gives a finite score for every row."""
    entries = all_inputs(columns)
    ranges = [entry.range for entry in entries]
    terms = []
    for term in stored.terms:
        if len(term.program) > MOST_SYMBOLS:
            raise ValueError(f"a program is over the limit of {MOST_SYMBOLS:,} symbols")
        if any(name not in _OPS for name, _ in term.program):
            raise ValueError("a term has an unknown operator")
        program = tuple((_OPS[name], number) for name, number in term.program)
        if not is_well_formed(program, len(entries)) or interval(program, ranges) == UNBOUNDED:
            raise ValueError("a term cannot be evaluated")
        terms.append(Term(term.weight, program))
    used = {entries[index].column for term in terms for index in inputs_of(term.program)}
    if used != set(stored.importance):
        raise ValueError("its terms and its list of columns disagree")
    return Formula(stored.intercept, tuple(terms), stored.importance, stored.log_loss)


def check_columns(columns: tuple[Column, ...]) -> None:
    by_name = {column.name: column for column in columns}
    for column in columns:
        partner = by_name.get(column.partner or "")
        sound = (
            by_name[column.name] is column
            and len(column.quantities) in _QUANTITIES.get(column.kind, (0,))
            and all(q.clamp[0] <= q.fill <= q.clamp[1] for q in column.quantities)
            and (column.kind == "grade") == (column.scale is not None)
            and (column.partner is None or partner is not None)
            and (column.kind != "date" or partner is None or partner.kind == "date")
            and column.fill_level in (None, *column.levels)
        )
        if not sound:
            raise ValueError(f'its column "{column.name}" is inconsistent')
