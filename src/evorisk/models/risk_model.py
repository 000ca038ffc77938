"""What a fitted model is and does: it reads a table, and gives risks, statuses and its text.

This needs no scikit-learn, which takes longer to load than a prediction takes. The estimator that
fits such a model builds on it, in `classifier`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Inputs
from evorisk.columns.column import Column, input_spans, needed_with
from evorisk.columns.encoding import encode
from evorisk.columns.ethnicity import is_ethnicity
from evorisk.columns.reading import Reading, read_unchecked, without_impossible
from evorisk.errors import InputError, Option
from evorisk.expressions.drawing import Branch
from evorisk.expressions.programs import Program
from evorisk.glm.odds import risks_of
from evorisk.learning.fills import Fills
from evorisk.learning.sample import Scorer
from evorisk.matching.translation import in_own_terms
from evorisk.metrics import costs
from evorisk.models.additive import AdditiveModel, Hazard, Logit
from evorisk.models.fitted import Fitted
from evorisk.models.wording import blank_texts, level_text, model_text
from evorisk.outcomes.labels import evident_positive, plain_positives
from evorisk.prediction import assessment
from evorisk.prediction.table_checks import check_table
from evorisk.tables.frames import as_frame
from evorisk.tables.numbers import CODE_LIST
from evorisk.tables.spelling import spelled


class Rescalable(Scorer, Protocol):
    def rescaled(self, intercept: float, slope: float) -> Self:
        """Return the model whose log odds are `intercept` plus `slope` times these, rounded."""


Model = TypeVar("Model", bound=Rescalable)


class RiskModel(Fitted, ABC, Generic[Model]):
    """A model of a raw table, which flags a row when its risk passes a threshold."""

    method: ClassVar[str]  # its name on the command line and in files
    title: ClassVar[str]
    stored: ClassVar[tuple[str, ...]] = ("model_", "importance_")  # in a file, with the common ones
    pos_label: Any
    cost_ratio_: float
    model_: Model
    importance_: dict[str, float]  # each column that the model uses, with its share

    @abstractmethod
    def _lines(self) -> list[str]:
        """Say how the risk is worked out."""

    @property
    def text_(self) -> str:
        """The model in writing, with its threshold and how each of its columns is prepared."""
        needed = set(self.required_columns_)
        used = [column for column in self.columns_ if column.name in needed]
        return model_text(
            self._labelled_lines(), self.threshold_, used, blank_texts(self.columns_, self.fills_)
        )

    @property
    def brief_(self) -> str:
        """`text_`, without how the columns are prepared."""
        return model_text(self._labelled_lines(), self.threshold_, [], {})

    @property
    def additive_(self) -> AdditiveModel | None:
        """The model as a sum of terms, if it is one."""
        return None

    @property
    def link_(self) -> Logit | Hazard:
        """The scale on which the model is linear, and on which it is recalibrated."""
        return Logit()

    @property
    def fills_(self) -> Fills:
        """What the model takes blanks to be, in place of their columns' fill values."""
        return ()

    @property
    def programs_(self) -> list[Program] | None:
        additive = self.additive_
        return None if additive is None else [term.program for term in additive.terms]

    @property
    def tree_(self) -> Branch | None:
        """The model as a tree to be drawn, if it is one."""
        return None

    @property
    def drawing_(self) -> str:
        return "\n".join(self.tree_.lines()) if self.tree_ else ""

    @property
    def sizes_(self) -> pl.DataFrame | None:
        """The smaller models that `with_size` can give, if there are any."""
        return None

    @property
    def usual_missing_(self) -> float:
        return self.provenance_.usual_missing

    @property
    def ethnicity_(self) -> str | None:
        """The column that it uses which is the patient's ethnicity, if there is one."""
        used = (column for column in self.columns_ if column.name in self.importance_)
        return next((column.name for column in used if is_ethnicity(column)), None)

    @property
    def threshold_(self) -> float:
        return costs.threshold(self.cost_ratio_)

    @property
    def required_columns_(self) -> list[str]:
        """The columns that a table must have for prediction."""
        return needed_with(self.columns_, self.importance_)

    @property
    def text_columns_(self) -> list[str]:
        """The categories with levels such as `1,3`, which must not be read as decimals."""
        return [c.name for c in self.columns_ if any(re.fullmatch(CODE_LIST, x) for x in c.levels)]

    @staticmethod
    def columns_read(model: Model, columns: Sequence[Column]) -> set[str]:
        """Return the columns whose inputs `model` reads. Most models read them all."""
        return {column.name for column in columns if column.inputs}

    def risks(self, X: Any) -> Floats:
        """Return every row's risk of the disease, with its inputs unchecked, as validation must."""
        self.require_disease()
        return self.risks_of_readings(*self.read(X))

    def risks_of_readings(self, readings: Mapping[Column, Reading], rows: int) -> Floats:
        """An impossible value counts as blank here, as it did in fitting."""
        possible = {column: without_impossible(column, r) for column, r in readings.items()}
        return self.risks_from(self.encoded(possible), rows)

    def assess(self, X: Any, *, trust: Collection[str] = (), explain: bool = False) -> pl.DataFrame:
        """Return `risk`, `high_risk`, `status` and `notes`, with no risk where it would be unsafe.

        A column is found under another name, and converted from another unit, where that is
        certain, and `notes` then says so. One that still seems to be in other units or codes, or is
        empty, is refused unless it is named in `trust`. With `explain`, `reasons` names the columns
        that move each risk the most.
        """
        self.require_disease()
        X = self._checked(X)
        own, translation = in_own_terms(self, X, trust)
        readings, rows = self.read(own)
        readings = check_table(readings, rows, trust, "trust")
        typed, steps = translation.typed(X, readings), translation.words
        table = assessment.assessment(self, readings, rows, typed, explain=explain)
        notes = pl.concat_str(pl.lit(" ".join(steps)), "notes", separator=" ", ignore_nulls=True)
        return table.with_columns(notes=notes) if steps else table

    def require_disease(self) -> None:
        """Refuse to speak of a risk where it would be a guess which label is the disease."""
        self._check_fitted()
        if not self._knows_disease():
            raise InputError(
                f"The model does not know which of {self.classes_.tolist()} is the disease. Fit it "
                "again with pos_label, or use predict_proba, whose columns follow classes_."
            )

    def with_size(self, n_terms: int) -> Self:
        raise InputError(
            Option("size"), f" is for a formula, and the method of this model is {self.title}."
        )

    def read(self, X: Any) -> tuple[dict[Column, Reading], int]:
        """Return the cells of each column that the model uses, and the number of rows."""
        self._check_fitted()
        X, positions = self._located(X, self.required_columns_)
        table = as_frame(X, positions, self.text_columns_)
        by_name = {column.name: column for column in self.columns_}
        used = [by_name[name] for name in self.importance_]
        return {column: read_unchecked(column, table, by_name) for column in used}, X.shape[0]

    def encoded(self, readings: Mapping[Column, Reading]) -> dict[int, Floats]:
        """Return those columns' inputs, filled and clamped, under their numbers."""
        inputs: dict[int, Floats] = {}
        for column, span in input_spans(self.columns_):
            if column in readings:
                inputs.update(enumerate(encode(column, readings[column]), span.start))
        return inputs

    def risks_from(self, inputs: Inputs, rows: int) -> Floats:
        """Return risks, given the inputs of the columns in `importance_`."""
        return risks_of(self._log_odds(self.model_, inputs, rows))

    @classmethod
    def restored(cls, settings: Mapping[str, Any], attributes: Mapping[str, Any]) -> Self:
        """Return a fitted model, given its parameters and what a file stores of it."""
        model = cls._unfitted(settings)
        model._restore(attributes)
        return model

    @classmethod
    def _unfitted(cls, settings: Mapping[str, Any]) -> Self:
        model = cls()
        model.pos_label = settings.get("pos_label")
        return model

    def _restore(self, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)

    def _knows_disease(self) -> bool:
        labels = [spelled(label) for label in self.classes_.tolist()]
        is_plain = len(plain_positives(labels)) == 1 or evident_positive(labels) is not None
        return is_plain or bool(self.pos_label == self.pos_label_)

    def _labelled_lines(self) -> list[str]:
        lines = self._lines()
        if not self._knows_disease():
            label = level_text(spelled(self.pos_label_))
            lines.append(f"this is the risk of the label {label}, be it the disease or not")
        if timing := self.provenance_.outcome.timing:
            lines.append(f"this is the risk within {' '.join(timing.span.split())}")
        return lines

    @staticmethod
    def _log_odds(model: Scorer, inputs: Inputs, rows: int) -> Floats:
        return model.scores(np.reshape(list(inputs.values()), (len(inputs), rows)))
