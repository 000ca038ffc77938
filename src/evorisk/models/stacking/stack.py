"""A fitted stack: each fold's models, and the softmax layer over their mean scores.

This is stacked generalisation (Wolpert, 1992) as Tan and others (2022) use it. Each primary learner
is fitted once without each fold, and its scores on the held-out folds train the layer. A new row
gets the mean of each learner's fold models.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from evorisk.arrays import Floats
from evorisk.expressions.programs import Program, evaluate
from evorisk.glm.scaling import chunks
from evorisk.glm.softmax import Softmax
from evorisk.learning.sample import Scorer
from evorisk.models.wording import logistic_lines

_CHUNK = 16_384  # rows, since each fold copies them to add its terms


@dataclass(frozen=True)
class Fold:
    """The primary learners of one fold. The evolved `terms` follow the inputs that they read."""

    terms: tuple[Program, ...]
    models: tuple[Scorer, ...]

    def outputs(self, inputs: Floats) -> Floats:
        inputs = with_terms(inputs, self.terms)
        return np.array([model.scores(inputs) for model in self.models])


@dataclass(frozen=True)
class Stack:
    names: tuple[str, ...]
    folds: tuple[Fold, ...]
    layer: Softmax

    def outputs(self, inputs: Floats) -> Floats:
        """Return each primary learner's score, as a mean over its fold models."""
        parts = chunks(inputs, _CHUNK)
        return np.hstack([np.mean([f.outputs(part) for f in self.folds], axis=0) for part in parts])

    def scores(self, inputs: Floats) -> Floats:
        return self.layer.scores(self.outputs(inputs))

    def rescaled(self, intercept: float, slope: float) -> "Stack":
        return replace(self, layer=self.layer.rescaled(intercept, slope))

    def lines(self) -> list[str]:
        terms = zip(self.layer.weights, self.names, strict=True)
        note = f"each learner's score is the mean of its {len(self.folds)} fold models"
        return [*logistic_lines(self.layer.intercept, terms), note]


def with_terms(inputs: Floats, terms: Sequence[Program]) -> Floats:
    return np.vstack([inputs, *(evaluate(term, inputs) for term in terms)]) if terms else inputs
