"""Turns a draft into a formula in the table's own units, with round weights."""

import math
from collections import ChainMap
from collections.abc import Sequence

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import Column, all_inputs
from evorisk.columns.rounding import significant
from evorisk.expressions.programs import evaluate, inputs_of
from evorisk.models.formula.draft import Draft
from evorisk.models.formula.formula import Formula, Term
from evorisk.models.importance import shares

_SLACK = 0.002  # how far rounding may move a term, in log odds per standard deviation
_SAMPLE = 4_096


def finish(draft: Draft, columns: Sequence[Column], inputs: Floats) -> Formula:
    """Shrink and round the weights, and order the terms by their effect."""
    draft = draft.shrunk()
    intercept, effects = draft.fit.weights[0], draft.fit.weights[1:]
    terms = []
    for position in np.argsort(-np.abs(effects), kind="stable"):
        program, effect = draft.terms[position], effects[position]
        values = evaluate(program, inputs)
        digits = max(2, math.ceil(math.log10(5 * abs(effect) / _SLACK + 1)))
        weight = significant(effect / values.std(), digits)
        intercept -= weight * values.mean()
        terms.append(Term(weight, program))
    sample = inputs[:, :: inputs.shape[1] // _SAMPLE + 1]
    deviance = draft.fit.loss - draft.ridge * (effects**2).sum()
    return Formula(
        intercept=round(float(intercept), 3) + 0.0,
        terms=tuple(terms),
        importance=_importance(terms, columns, sample),
        log_loss=round(float(deviance) / (2 * inputs.shape[1]), 5),
    )


def _importance(terms: list[Term], columns: Sequence[Column], sample: Floats) -> dict[str, float]:
    entries, given = all_inputs(columns), dict(enumerate(sample))
    usual = [np.array(value) for column in columns for value in column.usual_inputs]
    shifts: dict[str, Floats] = {}
    for term in terms:
        used, values = inputs_of(term.program), evaluate(term.program, given)
        for name in dict.fromkeys(entries[i].column for i in used):
            blanked = {i: usual[i] for i in used if entries[i].column == name}
            shift = term.weight * (values - evaluate(term.program, ChainMap(blanked, given)))
            shifts[name] = shifts.get(name, 0.0) + shift
    return shares(shifts)
