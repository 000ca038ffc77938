"""A finished formula: plain data, from which both its risks and its text come."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import Column
from evorisk.expressions.operators import Binding
from evorisk.expressions.programs import Program, evaluate
from evorisk.expressions.text import phrase
from evorisk.models.wording import input_phrases, logistic_lines


@dataclass(frozen=True)
class Term:
    weight: float
    program: Program


@dataclass(frozen=True)
class Formula:
    """risk = 1 / (1 + exp(-(intercept + the sum of each term's weight times its program))).

    Attributes
    ----------
    importance : each column's share of how far the score moves when a column is left blank.
    log_loss : on the rows that it was fitted to.
    """

    intercept: float
    terms: tuple[Term, ...]
    importance: dict[str, float]
    log_loss: float

    @property
    def n_symbols(self) -> int:
        return sum(len(term.program) for term in self.terms)

    def scores(self, inputs: Floats) -> Floats:
        return self.sum(inputs, inputs.shape[1])

    def sum(self, inputs: Floats | Mapping[int, Floats], rows: int) -> Floats:
        scores = np.full(rows, self.intercept)
        for term in self.terms:
            scores += term.weight * evaluate(term.program, inputs)
        return scores

    def lines(self, columns: Sequence[Column]) -> list[str]:
        inputs = input_phrases(columns)
        texts = [(t.weight, phrase(t.program, inputs).within(Binding.PRODUCT)) for t in self.terms]
        return logistic_lines(self.intercept, texts)
