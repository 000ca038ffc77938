"""A readable model as a weighted sum, which explanations and exports work from."""

from dataclasses import dataclass

from evorisk.expressions.programs import Program


@dataclass(frozen=True)
class Part:
    """A formula's term, a summand of a tree, or a scorecard's line."""

    label: str
    weight: float
    program: Program
