"""What the classifiers whose model is a sum of terms share."""

from collections.abc import Sequence

import numpy as np

from evorisk.arrays import Floats
from evorisk.expressions.programs import evaluate
from evorisk.learning.importance import importance_of
from evorisk.learning.sample import Sample
from evorisk.models.classifier import RiskClassifier
from evorisk.models.readable import Model, ReadableModel


class ReadableClassifier(ReadableModel[Model], RiskClassifier[Model]):
    """A classifier that is validated and weighed term by term."""

    def sizes_to_validate(self) -> list[int]:
        return list(range(len(self.additive_.terms) + 1))

    def scores_by_size(self, sizes: Sequence[int], train: Sample, test: Sample) -> list[Floats]:
        """Keep the terms that vary the most on the `train` rows, with no refit."""
        terms = sorted(
            self.additive_.terms,
            key=lambda term: -abs(term.weight) * evaluate(term.program, train.inputs).std(),
        )
        values = [term.weight * evaluate(term.program, test.inputs) for term in terms]
        return [sum(values[:size], np.zeros(len(test.target))) for size in sizes]

    def _importance(self, model: Model, sample: Sample) -> dict[str, float]:
        used = self.columns_read(model, sample.columns)
        return importance_of(model.log_odds, sample, [c for c in sample.columns if c.name in used])
