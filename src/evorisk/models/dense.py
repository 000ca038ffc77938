"""A classifier whose model reads every input of its columns."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Generic, TypeVar

import numpy as np

from evorisk.arrays import Floats
from evorisk.evolution.run import Run
from evorisk.models.base import RiskClassifier
from evorisk.models.importance import importance_of
from evorisk.models.sample import Sample, Scorer

Model = TypeVar("Model", bound=Scorer)


class DenseClassifier(RiskClassifier, Generic[Model]):
    """`model_` holds what `learn` returned."""

    model_: Model
    shares_: dict[str, float]

    @property
    def importance_(self) -> dict[str, float]:
        return self.shares_

    @abstractmethod
    def learn(self, sample: Sample, run: Run) -> Model: ...

    def _fit(self, sample: Sample, run: Run) -> None:
        self.model_ = self.learn(sample, run)
        self.shares_ = importance_of(self.model_, sample.columns, sample.inputs)

    def _scores(self, inputs: Mapping[int, Floats], rows: int) -> Floats:
        return self.model_.scores(np.reshape(list(inputs.values()), (len(inputs), rows)))
