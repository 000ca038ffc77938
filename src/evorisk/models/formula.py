"""A finished formula: plain data, from which both its risks and its text come."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Floats
from evorisk.expressions.programs import Program, evaluate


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

    def risks(self, inputs: Floats | Mapping[int, Floats], rows: int) -> Floats:
        scores = np.full(rows, self.intercept)
        for term in self.terms:
            scores += term.weight * evaluate(term.program, inputs)
        with np.errstate(over="ignore"):
            return np.asarray(1 / (1 + np.exp(-scores)))
