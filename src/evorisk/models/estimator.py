"""What every evorisk estimator shares: it is fitted on a raw table, and finds columns by name."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from importlib.metadata import version
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    check_random_state,
    column_or_1d,
    validate_data,
)

from evorisk.arrays import Flags
from evorisk.columns.hints import Hints
from evorisk.columns.identifiers.detection import find_identifiers, key_columns
from evorisk.columns.inference import infer_columns
from evorisk.errors import InputError, Setting, listed
from evorisk.learning.hazards import as_plain_cases
from evorisk.learning.sample import RawSample, Sample
from evorisk.models.fitted import Fitted
from evorisk.models.parameters import Rules, between, by_column, kinds, optional
from evorisk.models.provenance import Provenance
from evorisk.outcomes.arguments import followed, weighted
from evorisk.outcomes.groups import patient_numbers
from evorisk.outcomes.labels import Outcome, evident_positive, plain_positives
from evorisk.outcomes.target import Target
from evorisk.outcomes.timing import Timing
from evorisk.runtime.run import Run
from evorisk.runtime.threads import one_blas_thread, thread_count
from evorisk.tables.frames import as_frame, column_names
from evorisk.tables.spelling import folded, spelled


class TableEstimator(Fitted, BaseEstimator, ABC):
    """An estimator of a binary outcome from a table with blanks and text."""

    # What each parameter may be. A subclass adds its own.
    rules: ClassVar[Rules] = {
        "kinds": optional(kinds),
        "missing": optional(by_column),
        "horizon": optional(between(1e-9, 1e12)),
    }

    pos_label: Any
    horizon: float | None
    kinds: Mapping[str, str] | None
    missing: Mapping[str, Any] | None
    keep: Collection[str] | None
    random_state: Any
    n_jobs: int | None

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        *,
        time: Any = None,
        competing: Any = None,
        sample_weight: Any = None,
        progress: Callable[[float], None] | None = None,
    ) -> Self:
        """Fit on a raw table. On Ctrl-C, keep the best model so far and raise the interrupt again.

        Parameters
        ----------
        groups : array-like, optional
            Each row's patient, whose rows then stay together in every inner split.
        time : array-like, optional
            When each row had the event in `y`, or was last seen. It needs `horizon`.
        competing : array-like of bool, optional
            The rows whose `time` is of an event that rules that one out, such as death.
        sample_weight : array-like, optional
            Sampling weights, of which only the ratios matter.
        progress : callable, optional
            Called now and then with the share of the work that is done.
        """
        if self.__sklearn_is_fitted__():  # A refit that fails must not leave half of each model.
            del self.provenance_
        self.check_parameters()
        run = Run(0, thread_count(self.n_jobs), progress or (lambda share: None))
        with one_blas_thread():
            sample = self._sample(X, y, groups, run.threads)
            target = followed(weighted(sample.target, sample_weight), time, competing, self.horizon)
            return self._fit_sample(replace(sample, target=target), run)

    def fit_within(self, sample: RawSample, run: Run) -> Self:
        """Fit as a part of a study, which has read the columns, and whose labels are 0 and 1."""
        self.check_parameters()
        validate_data(self, sample.table, skip_check_array=True)
        self._set_classes(np.array([0, 1]))
        with one_blas_thread():
            return self._fit_sample(sample, run)

    def check_parameters(self) -> None:
        """Refuse a parameter that no table could make right. Fitting does this first."""
        for name, rule in self.rules.items():
            rule(Setting(name), getattr(self, name))

    def _fit_sample(self, sample: RawSample, run: Run) -> Self:
        seed = self.random_state
        seed = int(seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31))
        self._prepare(sample)
        self._fit_raw(sample, replace(run, seed=seed))
        others = tuple(spelled(c) for c in self.classes_.tolist() if c != self.pos_label_)
        target, timing = sample.target, None
        if target.follow_up:
            timing = Timing.in_any_unit(target.follow_up.horizon)
        self.provenance_ = Provenance(
            version=version("evorisk"),
            seed=seed,
            rows=len(target),
            positives=target.n_cases,
            incidence=None if target.is_plain else round(target.prevalence, 6),
            outcome=Outcome("y", (spelled(self.pos_label_),), others, timing=timing),
            keys=sample.keys,
            **run.finish(lambda: self._facts(sample, run)),
            interrupted=run.stop.is_set(),
        )
        run.raise_if_stopped()
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "provenance_")

    @abstractmethod
    def _fit(self, sample: Sample, run: Run) -> None: ...

    def _prepare(self, sample: RawSample) -> None:
        self.columns_ = sample.columns

    def _fit_raw(self, sample: RawSample, run: Run) -> None:
        self._fit(as_plain_cases(sample.encoded(run.threads), run.seed), run)

    def _facts(self, sample: RawSample, run: Run) -> dict[str, Any]:
        """Return what else this kind of estimator records in its provenance."""
        return {}

    def _treats_classes_alike(self) -> bool:
        """Say whether a wrong guess at which label is the disease would be harmless."""
        return True

    def _sample(self, X: Any, y: Any, groups: Any, threads: int) -> RawSample:
        """Learn how to read the table, and set the classes."""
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
        patients = None if groups is None else patient_numbers(_as_series(groups))
        hints = Hints(self.kinds or {}, self.missing or {}, self.keep or ()).resolved(table.columns)
        knows = patients is not None
        identifiers = find_identifiers(table, cases, hints.wanted, knows_patients=knows)
        columns = infer_columns(table, hints, patients, threads, identifiers)
        return RawSample(columns, table, Target.of(cases, patients), key_columns(identifiers))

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
        elif self._treats_classes_alike():
            self.pos_label_ = spellings[evident_positive(list(spellings)) or spelled(labels[1])]
        else:
            raise InputError(f"Say with pos_label which of {labels} is the disease.")
        return np.asarray(y == self.pos_label_)

    def _check_fitted(self) -> None:
        check_is_fitted(self)

    def _checked_array(self, X: Any) -> Any:
        return check_array(X, dtype=None, ensure_all_finite=False, estimator=self)

    def _check_width(self, X: Any) -> None:
        validate_data(self, X, reset=False, skip_check_array=True)


def _as_series(groups: Any) -> pl.Series:
    is_counted = isinstance(groups, np.ndarray) and groups.dtype.kind in "iu"
    if not is_counted and any(isinstance(g, float | np.floating) and g % 1 > 0 for g in groups):
        raise InputError(
            "groups has fractions, as weights would. It takes each row's patient, as a whole "
            "number or as text. Pass weights as sample_weight."
        )
    return pl.Series(groups if is_counted else list(map(spelled, groups)))
