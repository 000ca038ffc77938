"""The scale on which a model's effects are told: log odds, or log hazards."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from evorisk.arrays import Floats, Inputs
from evorisk.columns.column import Column
from evorisk.expressions.programs import Program, evaluate
from evorisk.glm.odds import log_hazards_of, log_odds_of


class _Link(Protocol):
    def scores(self, risks: Floats) -> Floats: ...


class _Term(Protocol):
    @property
    def weight(self) -> float: ...

    @property
    def program(self) -> Program: ...


class _Sum(Protocol):
    @property
    def terms(self) -> Sequence[_Term]: ...


class Scaled(Protocol):
    """What effects need of a fitted classifier."""

    columns_: tuple[Column, ...]

    @property
    def link_(self) -> _Link: ...

    @property
    def additive_(self) -> _Sum | None: ...

    def risks_from(self, inputs: Inputs, rows: int) -> Floats: ...


def ratio_name(model: Scaled) -> str:
    """Say what an effect multiplies."""
    return "hazard" if model.link_.scores is log_hazards_of else "odds"


def log_scale(model: Scaled, inputs: Inputs, rows: int) -> Floats:
    """Return numbers whose differences are the logs of odds ratios, or of hazard ratios.

    A hazard is taken from the terms, since its risk is soon too near 1 to give it back.
    """
    if ratio_name(model) == "hazard" and (additive := model.additive_):
        return sum((t.weight * evaluate(t.program, inputs) for t in additive.terms), np.zeros(rows))
    return log_odds_of(model.risks_from(inputs, rows))
