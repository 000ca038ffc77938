"""What every evorisk classifier shares: its inputs, its classes, the cost and the statuses."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from importlib.metadata import version
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from evorisk.arrays import Flags, Floats
from evorisk.columns.column import Column
from evorisk.columns.encoding import encode
from evorisk.columns.hints import Hints
from evorisk.columns.inference import infer_columns
from evorisk.columns.outcome import Outcome, likely_positive, plain_positives
from evorisk.columns.reading import Reading, read_column
from evorisk.errors import InputError, UnreliableRiskWarning, listed, suggestion
from evorisk.models import screening
from evorisk.models.provenance import Provenance
from evorisk.models.screening import Status
from evorisk.scoring import costs
from evorisk.scoring.groups import patient_numbers
from evorisk.tables.frames import as_frame, column_names
from evorisk.tables.spelling import find_column, folded, spelled


class RiskClassifier(ClassifierMixin, BaseEstimator, ABC):
    """A binary classifier on a raw table, which flags a row when its risk passes a threshold."""

    cost_ratio: float | str
    pos_label: Any
    kinds: Mapping[str, str] | None
    missing: Mapping[str, Any] | None
    keep: Collection[str] | None
    provenance_: Provenance

    @property
    @abstractmethod
    def importance_(self) -> dict[str, float]:
        """Each column that the model uses, with its share of the model's importance."""

    @abstractmethod
    def _risks(self, inputs: Mapping[int, Floats], rows: int) -> Floats: ...

    @property
    def threshold_(self) -> float:
        return costs.threshold(self.cost_ratio_)

    @property
    def required_columns_(self) -> list[str]:
        """The columns that a table must have for prediction."""
        used = [column for column in self.columns_ if column.name in self.importance_]
        return [name for column in used for name in (column.name, column.partner) if name]

    def predict_proba(self, X: Any) -> Floats:
        """Return each class's probability, and warn of rows that `assess` would give no risk."""
        readings, rows = self._read(X)
        if doubtful := np.count_nonzero(screening.statuses(readings, self.importance_, rows)):
            warnings.warn(
                f"{doubtful:,} of {rows:,} rows have inputs that are unreadable, missing or out of "
                "range, so their risks are unreliable. assess() names them.",
                UnreliableRiskWarning,
                stacklevel=2,
            )
        risks = self._risks(self._inputs(readings), rows)
        return np.column_stack([1 - risks, risks] if self._case_index else [risks, 1 - risks])

    def predict(self, X: Any) -> Any:
        """Return the disease's label where the risk is above `threshold_`, and else the other."""
        flagged = self.predict_proba(X)[:, self._case_index] > self.threshold_
        return self.classes_[np.where(flagged, self._case_index, 1 - self._case_index)]

    def assess(self, X: Any, *, trust: Collection[str] = ()) -> pl.DataFrame:
        """Return `risk`, `high_risk`, `status` and `notes`, with no risk where it would be unsafe.

        A column that is plainly in other units is refused, unless it is named in `trust`.
        """
        readings, rows = self._read(X)
        for column, reading in readings.items():
            if not find_column(column.name, trust):
                screening.check_units(column, reading)
        codes = screening.statuses(readings, self.importance_, rows)
        risks = pl.Series("risk", self._risks(self._inputs(readings), rows))
        risks = risks.set(pl.Series(codes > 0), None)
        flags = (risks > self.threshold_).cast(pl.Int8).alias("high_risk")
        status = pl.Series("status", [status.value for status in Status]).gather(codes)
        return pl.DataFrame([risks, flags, status, screening.notes(readings, rows)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = True
        tags.classifier_tags.multi_class = False
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "provenance_")

    @property
    def _case_index(self) -> int:
        return int(self.classes_[1] == self.pos_label_)

    def _prepare(self, X: Any, y: Any, groups: Any) -> tuple[pl.DataFrame, Flags]:
        """Return the table and its cases, and set the classes, `cost_ratio_` and `columns_`."""
        if self.__sklearn_is_fitted__():  # A refit that fails must not leave half of each model.
            del self.provenance_
        X = self._checked(X)
        table = as_frame(X)
        validate_data(self, X if column_names(X) is None else table, y, skip_check_array=True)
        y = column_or_1d(y, warn=True)
        if y.dtype == object and any(
            folded(spelled(label)) in ("", "nan", "<na>") for label in set(y)
        ):
            raise InputError("y has blanks. Leave those rows out.")
        y = check_array(y, ensure_2d=False, dtype=None, input_name="y")
        check_consistent_length(table, y, groups)
        cases = self._set_classes(y)
        self.cost_ratio_ = costs.resolve_cost_ratio(self.cost_ratio, cases)
        patients = (
            None if groups is None else patient_numbers(pl.Series(list(map(spelled, groups))))
        )
        hints = Hints(self.kinds or {}, self.missing or {}, self.keep or ())
        self.columns_ = infer_columns(table, hints, patients)
        return table, cases

    def _provenance(self, cases: Flags, seed: int, interrupted: bool) -> Provenance:
        labels = [spelled(label) for label in self.classes_.tolist()]
        outcome = Outcome("y", (labels.pop(self._case_index),), tuple(labels))
        rows, positives = len(cases), int(cases.sum())
        return Provenance(version("evorisk"), seed, rows, positives, outcome, interrupted)

    def _set_classes(self, y: Any) -> Flags:
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        labels = self.classes_.tolist()
        if type_of_target(y) != "binary":
            raise InputError(f"Only binary classification is supported. y has {listed(labels)}.")
        if len(labels) < 2:
            raise InputError(f"y has only one class, {listed(labels)}. Both are needed.")
        spellings = {spelled(label): label for label in labels}
        if self.pos_label is not None:
            if self.pos_label not in labels:
                raise InputError(f"pos_label={self.pos_label!r} is not one of {labels}.")
            self.pos_label_ = labels[labels.index(self.pos_label)]
        elif len(plain := plain_positives(spellings)) == 1:
            self.pos_label_ = spellings[plain[0]]
        elif self.cost_ratio == 1:
            self.pos_label_ = spellings[likely_positive(list(spellings))]
        else:
            raise InputError(f"Say with pos_label which of {labels} is the disease.")
        return np.asarray(y == self.pos_label_)

    def _checked(self, X: Any) -> Any:
        if isinstance(X, list | tuple) and len(X) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, object)
        if isinstance(X, pl.LazyFrame):
            X = X.collect()
        if hasattr(X, "columns"):
            if not min(X.shape):
                raise InputError("The table has no rows, or no columns.")
            return X
        return check_array(X, dtype=None, ensure_all_finite=False, estimator=self)

    def _read(self, X: Any) -> tuple[dict[Column, Reading], int]:
        """Read the columns that the model uses: by name if they have names, else by position."""
        check_is_fitted(self)
        X = self._checked(X)
        if (names := column_names(X)) is not None and hasattr(self, "feature_names_in_"):
            positions = self._positions(names)
        else:
            validate_data(self, X, reset=False, skip_check_array=True)
            fitted = [column.name for column in self.columns_]
            positions = {name: fitted.index(name) for name in self.required_columns_}
        table, by_name = as_frame(X, positions), {column.name: column for column in self.columns_}
        used = [by_name[name] for name in self.importance_]
        return {column: read_column(column, table, by_name) for column in used}, X.shape[0]

    def _positions(self, names: list[str]) -> dict[str, int]:
        found = {name: find_column(name, names) for name in self.required_columns_}
        if lacking := [name for name, column in found.items() if column is None]:
            spare = [name for name in names if name not in self.feature_names_in_]
            hint = suggestion(lacking[0], spare, otherwise="")
            raise InputError(
                f"The table lacks {listed(lacking)}, which the model uses. "
                f"{hint or 'Add each column, even if it is blank.'}"
            )
        return {name: names.index(column) for name, column in found.items() if column}

    def _inputs(self, readings: Mapping[Column, Reading]) -> dict[int, Floats]:
        inputs: dict[int, Floats] = {}
        start = 0
        for column in self.columns_:
            if column in readings:
                inputs.update(enumerate(encode(column, readings[column]), start))
            start += len(column.inputs)
        return inputs
