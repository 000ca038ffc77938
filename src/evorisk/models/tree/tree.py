"""A finished tree: plain data, from which its risks, its text and its drawing come."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import Column
from evorisk.expressions.drawing import Branch, branches
from evorisk.expressions.operators import Binding
from evorisk.expressions.programs import Program, evaluate, inputs_of, summands
from evorisk.expressions.text import phrase
from evorisk.models.calibration import Calibration
from evorisk.models.parts import Part
from evorisk.models.sample import Sample
from evorisk.models.wording import RISK_LINE, input_phrases
from evorisk.scoring.odds import risks_of
from evorisk.tables.spelling import spelled


@dataclass(frozen=True)
class Tree:
    program: Program
    calibration: Calibration

    @classmethod
    def calibrated(cls, program: Program, sample: Sample) -> "Tree":
        values = evaluate(program, sample.inputs) + np.zeros(len(sample.cases))
        return cls(program, Calibration.of(values, sample.cases))

    @property
    def inputs(self) -> list[int]:
        return inputs_of(self.program)

    def scores(self, inputs: Floats) -> Floats:
        return self._log_odds(inputs, inputs.shape[1])

    def risks(self, inputs: Floats | Mapping[int, Floats], rows: int) -> Floats:
        return risks_of(self._log_odds(inputs, rows))

    def rescaled(self, intercept: float, slope: float) -> "Tree":
        knots, log_odds = astuple(self.calibration)
        moved = tuple(round(intercept + slope * value, 3) + 0.0 for value in log_odds)
        return Tree(self.program, Calibration(knots, moved))

    def parts(self, columns: Sequence[Column]) -> list[Part]:
        inputs = input_phrases(columns)
        return [
            Part(phrase(term, inputs).within(Binding.PRODUCT), sign, term)
            for sign, term in summands(self.program)
        ]

    def lines(self, columns: Sequence[Column], threshold: float) -> list[str]:
        first, *rest = self.parts(columns)
        knots, log_odds = (", ".join(map(spelled, v)) for v in astuple(self.calibration))
        return [
            RISK_LINE,
            f"score = interp(tree, [{knots}], [{log_odds}])",
            f"tree = {first.label}",
            *(f"    {'+' if part.weight > 0 else '-'} {part.label}" for part in rest),
        ]

    def drawing(self, columns: Sequence[Column]) -> Branch:
        return branches(self.program, input_phrases(columns))

    def _log_odds(self, inputs: Floats | Mapping[int, Floats], rows: int) -> Floats:
        return self.calibration(np.broadcast_to(evaluate(self.program, inputs), rows))
