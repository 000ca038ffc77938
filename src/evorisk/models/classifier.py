"""What every evorisk classifier shares: the cost, the threshold and the statuses."""

import re
import warnings
from abc import abstractmethod
from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
import polars as pl
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from evorisk.arrays import Floats, Inputs
from evorisk.columns.column import Column, input_spans, needed_with
from evorisk.columns.encoding import encode
from evorisk.columns.hints import Hints
from evorisk.columns.reading import Reading, read_column, read_unchecked, without_impossible
from evorisk.errors import Command, InputError, Option, UnreliableRiskWarning
from evorisk.expressions.drawing import Branch
from evorisk.expressions.programs import Program
from evorisk.glm.odds import risks_of
from evorisk.learning.fills import Fills
from evorisk.learning.importance import importance_of
from evorisk.learning.prices import Prices
from evorisk.learning.sample import RawSample, Sample, Scorer
from evorisk.matching.finding import Finder
from evorisk.matching.translation import Translation, hints_for, translation
from evorisk.metrics import costs
from evorisk.models.additive import AdditiveModel, Hazard, Logit
from evorisk.models.estimator import TableEstimator
from evorisk.models.parameters import Rules, cost
from evorisk.models.summaries import Alternative, History, SearchCurves
from evorisk.models.wording import blank_texts, level_text, model_text
from evorisk.outcomes.labels import evident_positive, plain_positives
from evorisk.prediction import assessment, statuses
from evorisk.prediction.fingerprint import Fingerprint
from evorisk.prediction.reasons import with_values
from evorisk.prediction.table_checks import check_table
from evorisk.runtime.run import Run
from evorisk.tables.frames import as_frame, column_names
from evorisk.tables.numbers import CODE_LIST
from evorisk.tables.spelling import each_spelled, find_column, spelled

_SAMPLE = 100_000
_SIZES = 7  # at which to measure a model that must be run again for each


class Rescalable(Scorer, Protocol):
    def rescaled(self, intercept: float, slope: float) -> Self:
        """Return the model whose log odds are `intercept` plus `slope` times these, rounded."""


Model = TypeVar("Model", bound=Rescalable)


class RiskClassifier(ClassifierMixin, TableEstimator, Generic[Model]):
    """A binary classifier on a raw table, which flags a row when its risk passes a threshold."""

    method: ClassVar[str]  # its name on the command line and in files
    title: ClassVar[str]
    rules: ClassVar[Rules] = {**TableEstimator.rules, "cost_ratio": cost}
    stored: ClassVar[tuple[str, ...]] = ("model_", "importance_")  # in a file, with the common ones
    needs_plain_cases: ClassVar[bool] = True  # as it can use neither time nor weights itself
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
    def details_(self) -> dict[str, Any]:
        """Plain facts that only this method has, for `results.json`."""
        return {}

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
    def search_curves_(self) -> SearchCurves | None:
        return None

    @property
    def alternatives_(self) -> list[Alternative]:
        return []

    @property
    def usual_missing_(self) -> float:
        return self.provenance_.usual_missing

    @property
    def ethnicity_(self) -> str | None:
        """The column that it uses which is the patient's ethnicity, if there is one."""
        used = (c for c in self.columns_ if c.measurement and c.name in self.importance_)
        return next(
            (c.name for c in used if c.measurement and c.measurement.key == "ethnicity"), None
        )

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
        X, steps = self.in_own_terms(X, trust)
        readings, rows = self.read(X)
        readings = check_table(readings, rows, trust, "trust")
        table = assessment.assessment(self, readings, rows, explain=explain)
        notes = pl.concat_str(pl.lit(" ".join(steps)), "notes", separator=" ", ignore_nulls=True)
        return table.with_columns(notes=notes) if steps else table

    def in_own_terms(self, X: Any, trust: Collection[str] = ()) -> tuple[Any, list[str]]:
        """Return a table with the model's names, units and levels, and the steps that it took."""
        X = self._checked(X)
        found = self.translation(X, hints_for(self.columns_), trust)
        if found.questions:
            questions = " ".join(question.question for question in found.questions)
            raise InputError(
                f"It is not certain how to read this table. {questions} Change the table, or give ",
                Command("predict"),
                " a ",
                Option("dictionary"),
                ".",
                column=found.questions[0].column,
            )
        return found.apply(X), found.words

    def translation(
        self, X: Any, hints: Hints, trust: Collection[str] = (), unusable: Collection[str] = ()
    ) -> Translation:
        """Settle how a table gives each column that the model uses. An array needs nothing."""
        if (names := column_names(X)) is None or not hasattr(self, "feature_names_in_"):
            return Translation({})
        kept = [found for name in each_spelled(trust) if (found := find_column(name, names))]
        finder = Finder(X, replace(hints, keep=kept), unusable)
        return translation(self.columns_, self.importance_, finder)

    def require_disease(self) -> None:
        """Refuse to speak of a risk where it would be a guess which label is the disease."""
        check_is_fitted(self)
        if not self._knows_disease():
            raise InputError(
                f"The model does not know which of {self.classes_.tolist()} is the disease. Fit it "
                "again with pos_label, or use predict_proba, whose columns follow classes_."
            )

    def recalibrated(self, intercept: float, slope: float = 1.0) -> Self:
        """Return a copy with `intercept` plus `slope` times these scores under `link_`, rounded."""
        self.require_disease()
        if not (np.isfinite([intercept, slope]).all() and slope > 0):
            raise InputError("The intercept must be a number, and the slope a number above 0.")
        other = copy(self)
        other._rescale(intercept, slope)
        return other.with_provenance(validation=None)

    def with_size(self, n_terms: int) -> Self:
        raise InputError(
            Option("size"), f" is for a formula, and the method of this model is {self.title}."
        )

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

    @classmethod
    def restored(cls, settings: Mapping[str, Any], attributes: Mapping[str, Any]) -> Self:
        """Return a fitted classifier, given its parameters and what a file stores of it."""
        model = cls(**settings)
        model._restore(attributes)
        return model

    def _restore(self, attributes: Mapping[str, Any]) -> None:
        for name, value in attributes.items():
            setattr(self, name, value)

    def read(self, X: Any) -> tuple[dict[Column, Reading], int]:
        """Return the cells of each column that the model uses, and the number of rows."""
        check_is_fitted(self)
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
        return risks_of(_log_odds(self.model_, inputs, rows))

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

    def _importance(self, model: Model, sample: Sample) -> dict[str, float]:
        used = [column for column in sample.columns if column.inputs]
        return importance_of(partial(_log_odds, model), sample, used)

    def _rescale(self, intercept: float, slope: float) -> None:
        self.model_ = self.model_.rescaled(intercept, slope)

    def _treats_classes_alike(self) -> bool:
        return self.cost_ratio == 1

    def _prepare(self, sample: RawSample) -> None:
        super()._prepare(sample)
        self.cost_ratio_ = costs.resolve_cost_ratio(self.cost_ratio, sample.target)


def _log_odds(model: Scorer, inputs: Inputs, rows: int) -> Floats:
    return model.scores(np.reshape(list(inputs.values()), (len(inputs), rows)))
