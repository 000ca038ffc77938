"""What every evorisk classifier shares: the cost, the threshold and the statuses."""

import warnings
from abc import abstractmethod
from collections.abc import Collection, Mapping
from copy import copy
from dataclasses import replace
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
import polars as pl
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from evorisk.arrays import Floats
from evorisk.columns.column import Column, input_spans, needed_with
from evorisk.columns.encoding import encode
from evorisk.columns.reading import Reading, read_column
from evorisk.errors import InputError, UnreliableRiskWarning
from evorisk.evolution.run import Run
from evorisk.models import screening
from evorisk.models.estimator import TableEstimator
from evorisk.models.importance import importance_of
from evorisk.models.mismatch import check_units
from evorisk.models.notes import notes
from evorisk.models.parts import Part
from evorisk.models.reasons import column_effects, main_reasons
from evorisk.models.sample import RawSample, Sample, Scorer
from evorisk.models.screening import Status
from evorisk.models.wording import model_text
from evorisk.scoring import costs
from evorisk.scoring.odds import risks_of
from evorisk.tables.frames import as_frame


class Rescalable(Scorer, Protocol):
    def rescaled(self, intercept: float, slope: float) -> Self:
        """Return the model whose log odds are `intercept` plus `slope` times these, rounded."""


Model = TypeVar("Model", bound=Rescalable)


class RiskClassifier(ClassifierMixin, TableEstimator, Generic[Model]):
    """A binary classifier on a raw table, which flags a row when its risk passes a threshold."""

    method: ClassVar[str]  # its name on the command line and in files
    title: ClassVar[str]
    cost_ratio: float | str
    model_: Model
    importance_: dict[str, float]  # each column that the model uses, with its share

    @abstractmethod
    def learn(self, sample: Sample, run: Run) -> Model:
        """Return the bare model that these settings give on rows that are already encoded."""

    @abstractmethod
    def _lines(self) -> list[str]:
        """Say how the risk is worked out."""

    @property
    def text_(self) -> str:
        """The model in writing, with its threshold and how each of its columns is prepared."""
        used = [column for column in self.columns_ if column.name in self.importance_]
        return model_text(self._lines(), self.threshold_, used)

    @property
    def brief_(self) -> str:
        """`text_`, without how the columns are prepared."""
        return model_text(self._lines(), self.threshold_, [])

    @property
    def drawing_(self) -> str:
        """A picture of the model in text, if it has one."""
        return ""

    @property
    def details_(self) -> dict[str, Any]:
        """Plain facts that only this method has, for `results.json`."""
        return {}

    @property
    def parts_(self) -> list[Part] | None:
        """The weighted terms whose sum gives the risk, or None if the model is no such sum."""
        return None

    @property
    def threshold_(self) -> float:
        return costs.threshold(self.cost_ratio_)

    @property
    def required_columns_(self) -> list[str]:
        """The columns that a table must have for prediction."""
        return needed_with(self.columns_, self.importance_)

    def columns_read(self, model: Model) -> set[str]:
        """Return the columns whose inputs `model` reads. Most models read them all."""
        return {column.name for column in self.columns_ if column.inputs}

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability, and warn of rows that `assess` would give no risk."""
        readings, rows = self.read(X)
        if doubtful := np.count_nonzero(screening.statuses(readings, self.importance_, rows)):
            warnings.warn(
                f"{doubtful:,} of {rows:,} rows have inputs that are unreadable, missing or out of "
                "range, so their risks are unreliable. assess() names them.",
                UnreliableRiskWarning,
                stacklevel=2,
            )
        risks = self.risks_from(self.encoded(readings), rows)
        return np.column_stack([1 - risks, risks] if self._case_index else [risks, 1 - risks])

    def predict(self, X: Any) -> Any:
        """Return the disease's label where the risk is above `threshold_`, and else the other."""
        flagged = self.predict_proba(X)[:, self._case_index] > self.threshold_
        return self.classes_[np.where(flagged, self._case_index, 1 - self._case_index)]

    def risks(self, X: Any) -> Floats:
        """Return every row's risk of the disease, with its inputs unchecked, as validation must."""
        readings, rows = self.read(X)
        return self.risks_from(self.encoded(readings), rows)

    def assess(self, X: Any, *, trust: Collection[str] = (), explain: bool = False) -> pl.DataFrame:
        """Return `risk`, `high_risk`, `status` and `notes`, with no risk where it would be unsafe.

        A column that is plainly in other units is refused, unless it is named in `trust`. With
        `explain`, `reasons` names the columns that move each risk the most.
        """
        readings, rows = self.read(X)
        check_units(readings, trust)
        codes, inputs = screening.statuses(readings, self.importance_, rows), self.encoded(readings)
        risks = pl.Series("risk", self.risks_from(inputs, rows))
        risks = risks.set(pl.Series(codes > 0), None)
        flags = (risks > self.threshold_).cast(pl.Int8).alias("high_risk")
        status = pl.Series("status", [status.value for status in Status]).gather(codes)
        table = pl.DataFrame([risks, flags, status, notes(readings, rows)])
        if not explain:
            return table
        effects = column_effects(self.risks_from, self.columns_, inputs, rows)
        return table.with_columns(main_reasons(readings, effects, codes == 0))

    def recalibrated(self, intercept: float, slope: float = 1.0) -> Self:
        """Return a copy whose log odds are `intercept` plus `slope` times these, rounded."""
        check_is_fitted(self)
        if not (np.isfinite([intercept, slope]).all() and slope > 0):
            raise InputError("The intercept must be a number, and the slope a number above 0.")
        other = copy(self)
        other._rescale(intercept, slope)
        other.provenance_ = replace(self.provenance_, validation=None)
        return other

    def read(self, X: Any) -> tuple[dict[Column, Reading], int]:
        """Return the cells of each column that the model uses, and the number of rows."""
        check_is_fitted(self)
        X, positions = self._located(X, self.required_columns_)
        table, by_name = as_frame(X, positions), {column.name: column for column in self.columns_}
        used = [by_name[name] for name in self.importance_]
        return {column: read_column(column, table, by_name) for column in used}, X.shape[0]

    def encoded(self, readings: Mapping[Column, Reading]) -> dict[int, Floats]:
        """Return those columns' inputs, filled and clamped, under their numbers."""
        inputs: dict[int, Floats] = {}
        for column, span in input_spans(self.columns_):
            if column in readings:
                inputs.update(enumerate(encode(column, readings[column]), span.start))
        return inputs

    def risks_from(self, inputs: Mapping[int, Floats], rows: int) -> Floats:
        """Return risks, given the inputs of the columns in `importance_`."""
        return risks_of(self.model_.scores(np.reshape(list(inputs.values()), (len(inputs), rows))))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if self.__sklearn_is_fitted__():
            return {"text/plain": self.text_}
        return dict(super()._repr_mimebundle_(**options))

    def _fit(self, sample: Sample, run: Run) -> None:
        self.model_ = self.learn(sample, run)
        self.importance_ = run.finish(lambda: self._importance(self.model_, sample))

    def _importance(self, model: Model, sample: Sample) -> dict[str, float]:
        return importance_of(model, sample, self.columns_read(model))

    def _rescale(self, intercept: float, slope: float) -> None:
        self.model_ = self.model_.rescaled(intercept, slope)

    def _treats_classes_alike(self) -> bool:
        return self.cost_ratio == 1

    def _prepare(self, sample: RawSample) -> None:
        super()._prepare(sample)
        self.cost_ratio_ = costs.resolve_cost_ratio(self.cost_ratio, sample.cases)
