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

    def lines(self, columns: Sequence[Column], threshold: float) -> list[str]:
        inputs = input_phrases(columns)
        (_, first), *rest = summands(self.program)
        knots, log_odds = (", ".join(map(spelled, v)) for v in astuple(self.calibration))
        return [
            RISK_LINE,
            f"score = interp(tree, [{knots}], [{log_odds}])",
            f"tree = {phrase(first, inputs).within(Binding.SUM)}",
            *(
                f"    {'+' if sign > 0 else '-'} {phrase(term, inputs).within(Binding.PRODUCT)}"
                for sign, term in rest
            ),
        ]

    def drawing(self, columns: Sequence[Column]) -> Branch:
        return branches(self.program, input_phrases(columns))

    def _log_odds(self, inputs: Floats | Mapping[int, Floats], rows: int) -> Floats:
        return self.calibration(np.broadcast_to(evaluate(self.program, inputs), rows))
