"""What every evorisk classifier adds to its fitted model: fitting, and what validation asks."""

import warnings
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from evorisk.arrays import Floats, Inputs
from evorisk.columns.column import input_spans
from evorisk.columns.reading import read_column
from evorisk.errors import InputError, UnreliableRiskWarning
from evorisk.learning.importance import importance_of
from evorisk.learning.prices import Prices
from evorisk.learning.sample import RawSample, Sample
from evorisk.metrics import costs
from evorisk.models.estimator import TableEstimator
from evorisk.models.parameters import Rules, cost
from evorisk.models.risk_model import Model, RiskModel
from evorisk.models.summaries import Alternative, History, SearchCurves
from evorisk.prediction import assessment, statuses
from evorisk.prediction.fingerprint import Fingerprint
from evorisk.prediction.reasons import with_values
from evorisk.runtime.run import Run

_SAMPLE = 100_000
_SIZES = 7  # at which to measure a model that must be run again for each


class RiskClassifier(RiskModel[Model], ClassifierMixin, TableEstimator):
    """A scikit-learn classifier that becomes a `RiskModel` by being fitted."""

    rules: ClassVar[Rules] = {**TableEstimator.rules, "cost_ratio": cost}
    needs_plain_cases: ClassVar[bool] = True  # as it can use neither time nor weights itself
    cost_ratio: float | str

    @abstractmethod
    def learn(self, sample: Sample, run: Run) -> Model:
        """Return the bare model that these settings give on rows that are already encoded."""

    @property
    def details_(self) -> dict[str, Any]:
        """Plain facts that only this method has, for `results.json`."""
        return {}

    @property
    def search_curves_(self) -> SearchCurves | None:
        return None

    @property
    def alternatives_(self) -> list[Alternative]:
        return []

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability, and warn of rows that `assess` would give no risk."""
        readings, rows = self.read(X)
        if unreliable := np.count_nonzero(assessment.row_statuses(self, readings, rows)):
            warnings.warn(
                f"{unreliable:,} of {rows:,} rows have inputs that are unreadable, missing or out "
                "of range, so their risks are unreliable. assess() names them.",
                UnreliableRiskWarning,
                stacklevel=2,
            )
        risks = self.risks_of_readings(readings, rows)
        return np.column_stack([1 - risks, risks] if self._case_index else [risks, 1 - risks])

    def predict(self, X: Any) -> Any:
        """Return the disease's label where the risk is above `threshold_`, and else the other."""
        flagged = self.predict_proba(X)[:, self._case_index] > self.threshold_
        return self.classes_[np.where(flagged, self._case_index, 1 - self._case_index)]

    def recalibrated(self, intercept: float, slope: float = 1.0) -> Self:
        """Return a copy with `intercept` plus `slope` times these scores under `link_`, rounded."""
        self.require_disease()
        if not (np.isfinite([intercept, slope]).all() and slope > 0):
            raise InputError("The intercept must be a number, and the slope a number above 0.")
        other = copy(self)
        other._rescale(intercept, slope)
        return other.with_provenance(validation=None)

    def with_cost(self, cost_ratio: float) -> Self:
        """Return a copy with the same risks, and the threshold of this cost ratio."""
        other = copy(self)
        other.cost_ratio = other.cost_ratio_ = cost_ratio
        return other

    def repriced(self, prices: Prices | None, factor: float) -> Self:
        """Return a copy with its prices and costs in a population of `factor` times the errors."""
        other = copy(self)
        return other.set_params(prices=prices) if prices else other

    def with_columns(self, changes: Mapping[str, Mapping[str, Any]]) -> Self:
        """Return a copy whose named columns have other codes for "missing", or the like."""
        other = copy(self)
        other.columns_ = tuple(replace(c, **changes.get(c.name, {})) for c in self.columns_)
        return other

    def is_steered_by_cost(self) -> bool:
        """Say whether another cost ratio gives other risks, and not only another threshold."""
        return bool(self.get_params(deep=False).get("prices"))

    def fit_watching(self, sample: RawSample, watched: RawSample, run: Run) -> History | None:
        """Fit only to be scored. A method that can, returns its errors in each generation."""
        self.fit_within(sample, replace(run, scratch=True))
        return None

    def sizes_to_validate(self) -> list[int]:
        """List the numbers of terms, or else of columns, at which to measure such a model."""
        sizes = np.geomspace(1, len(self.importance_) or 1, _SIZES)
        return sorted({0, *map(round, sizes.tolist())})

    def columns_to_validate(self) -> list[int]:
        """List the numbers of measurements to measure at, if the model can go beyond its own."""
        return []

    def scores_by_columns(self, counts: Sequence[int], train: Sample, test: Sample) -> list[Floats]:
        return []

    def scores_by_size(self, sizes: Sequence[int], train: Sample, test: Sample) -> list[Floats]:
        """Rank the `test` rows by the most important columns alone, with the rest as usual."""
        rows, inputs = len(test.target), dict(enumerate(test.narrowed(self.importance_).inputs))

        def risks(kept: list[str]) -> Floats:
            given: Inputs = inputs
            for column, span in input_spans(self.columns_):
                if column.name not in kept:
                    given = with_values(given, span, column.usual_inputs, rows)
            return self.risks_from(given, rows).round(12)  # Equal rows must tie, as BLAS may not.

        return [risks(list(self.importance_)[:size]) for size in sizes]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if self.__sklearn_is_fitted__():
            return {"text/plain": self.text_}
        return dict(super()._repr_mimebundle_(**options))

    @classmethod
    def _unfitted(cls, settings: Mapping[str, Any]) -> Self:
        return cls(**settings)

    def _fit(self, sample: Sample, run: Run) -> None:
        self.model_ = self.learn(sample, run)
        self.importance_ = run.finish(lambda: self._importance(self.model_, sample))

    def _facts(self, sample: RawSample, run: Run) -> dict[str, Any]:
        if run.scratch:
            return {}
        by_name = {column.name: column for column in self.columns_}
        some = sample.table.gather_every(len(sample.target) // _SAMPLE + 1)
        readings = {by_name[n]: read_column(by_name[n], some, by_name) for n in self.importance_}
        return {
            "usual_missing": statuses.usual_missing_of(readings, self.importance_, some.height),
            "fingerprint": Fingerprint.of(self.columns_, self.importance_, sample.table),
        }

    def _importance(self, model: Model, sample: Sample) -> dict[str, float]:
        used = [column for column in sample.columns if column.inputs]
        return importance_of(partial(self._log_odds, model), sample, used)

    def _rescale(self, intercept: float, slope: float) -> None:
        self.model_ = self.model_.rescaled(intercept, slope)

    def _treats_classes_alike(self) -> bool:
        return self.cost_ratio == 1

    def _prepare(self, sample: RawSample) -> None:
        super()._prepare(sample)
        self.cost_ratio_ = costs.resolve_cost_ratio(self.cost_ratio, sample.target)
