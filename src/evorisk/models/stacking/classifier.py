"""GA-stacking as an estimator."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.columns.column import Column
from evorisk.columns.reading import Reading
from evorisk.errors import InputError
from evorisk.glm.softmax import Softmax
from evorisk.learning.hazards import as_plain_cases
from evorisk.learning.sample import MOST_ROWS, RawSample, Sample, subsample
from evorisk.models.classifier import RiskClassifier
from evorisk.models.estimator import TableEstimator
from evorisk.models.parameters import Rules, flag, whole
from evorisk.models.selection.selection import Selection
from evorisk.models.stacking.learners import DEFAULT_LEARNERS, checked_learners, fitted_fold
from evorisk.models.stacking.stack import Fold, Stack
from evorisk.models.summaries import SearchCurves
from evorisk.runtime.run import Run
from evorisk.runtime.waiting import ThreadPool, as_finished

if TYPE_CHECKING:
    from evorisk.models.selection.selector import GeneticSelector

_SELECTING = 0.2  # of the time
_CHUNK = 32_768  # rows


class GAStackingClassifier(RiskClassifier[Stack]):
    """Genetic selection of columns, then stacking (Tan and others, 2022).

    The primary learners are fitted without each fold in turn, and their scores on that fold train
    a softmax layer. To predict, each learner's fold models are averaged; none is refitted.
    At most 100,000 rows are drawn, sparing the rarer class.

    Parameters
    ----------
    learners : list
        Each is "formula", "svm", "trees" (boosted), "mlp" (a perceptron) or "cnn"; one of evorisk's
        classifiers with your own settings; or any scikit-learn classifier, which gets filled and
        z-scored inputs and cannot be saved. "formula" has `informative_blanks=True`.
    selector : "cautious", "elitist", "paper", GeneticSelector or None
        The first favours large subsets, for accuracy; the next two are `GeneticSelector`'s
        algorithms. None uses every column.
    evolved_terms : bool
        Give the other learners the terms of each fold's formula, beside the columns. If you list
        learners without a formula, one is fitted for this alone.
    cv : int
        The folds, which shrink to what the rarer class allows.
    cost_ratio, pos_label, horizon, kinds, missing, keep, random_state, n_jobs
        As for `FormulaClassifier`. Those of the selector and of our learners go unused.

    Attributes
    ----------
    selection_ : Selection or None
        The chosen `names`, each column's `frequencies`, and the `history` of fitness.
    text_ : str
        The softmax layer, and how each column is prepared.

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(1_000, seed=0)
    >>> as_published = evorisk.GAStackingClassifier(
    ...     learners=["cnn", evorisk.SVMClassifier(exact=True)],
    ...     selector="paper",
    ...     evolved_terms=False,
    ... )
    >>> as_published.fit(table.drop("Class"), table["Class"]).model_.names
    ('CNN', 'SVM')
    """

    method, title = "stacking", "GA-stacking"
    stored = (*RiskClassifier.stored, "selection_")
    rules: ClassVar[Rules] = {**RiskClassifier.rules, "cv": whole(2), "evolved_terms": flag}
    selection_: Selection | None

    def __init__(
        self,
        *,
        cost_ratio: float | str = 1,
        pos_label: Any = None,
        horizon: float | None = None,
        learners: Sequence[Any] = DEFAULT_LEARNERS,
        selector: "GeneticSelector | str | None" = "cautious",
        evolved_terms: bool = True,
        cv: int = 5,
        kinds: Mapping[str, str] | None = None,
        missing: Mapping[str, Any] | None = None,
        keep: Collection[str] | None = None,
        random_state: Any = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cost_ratio = cost_ratio
        self.pos_label = pos_label
        self.horizon = horizon
        self.learners = learners
        self.selector = selector
        self.evolved_terms = evolved_terms
        self.cv = cv
        self.kinds = kinds
        self.missing = missing
        self.keep = keep
        self.random_state = random_state
        self.n_jobs = n_jobs

    def check_parameters(self) -> None:
        super().check_parameters()
        for part in (*checked_learners(self.learners), self._selector()):
            if isinstance(part, TableEstimator):
                part.check_parameters()

    def risks_of_readings(self, readings: Mapping[Column, Reading], rows: int) -> Floats:
        """Encode a few rows at a time, since a stack reads every input of every column."""
        risks = np.empty(rows)
        for first in range(0, rows, _CHUNK):
            span = slice(first, first + _CHUNK)
            some = {column: reading[span] for column, reading in readings.items()}
            risks[span] = super().risks_of_readings(some, len(risks[span]))
        return risks

    def _fit_raw(self, sample: RawSample, run: Run) -> None:
        chosen, offset = subsample(sample.target, MOST_ROWS, run.seed)
        self._fit(as_plain_cases(sample.rows(chosen, run.threads), run.seed), run)
        if offset:
            self._rescale(offset, 1.0)

    def _fit(self, sample: Sample, run: Run) -> None:
        self.selection_ = None
        if (selector := self._selector()) is not None:
            self.selection_ = selector.select(sample, run.stage(0, _SELECTING))
            sample, run = sample.narrowed(self.selection_.names), run.stage(_SELECTING, 1)
            self.columns_ = sample.columns
        super()._fit(sample, run)

    def learn(self, sample: Sample, run: Run) -> Stack:
        """Stack on all the columns of `sample`. Selection comes before this."""
        learners, splits = checked_learners(self.learners), sample.splits(self.cv, run.seed)
        if len(splits[0][1]) == len(sample.target):
            raise InputError(
                "Stacking holds rows out, and there are too few cases or non-cases for that, "
                "counting rows that must stay together as one. Add some, or fit a formula."
            )

        def fit_fold(index: int, own: Run) -> tuple[Fold, Floats, Flags] | None:
            if index and run.stop.is_set():  # The folds that have begun are enough for a model.
                return None
            train, held = map(sample.rows, splits[index])
            own = replace(own, seed=run.seed + index)
            fold = fitted_fold(learners, train, held, own, evolved_terms=self.evolved_terms)
            return fold, fold.outputs(held.inputs), held.target.cases

        with ThreadPool(run.threads) as pool:
            jobs = [pool.submit(fit_fold, *part) for part in enumerate(run.parts(len(splits)))]
            with run.interruptible():
                for job in as_finished(jobs):
                    if job.exception():
                        break
            fitted = [found for job in jobs if (found := job.result())]
        folds, outputs, cases = zip(*fitted, strict=True)
        names = tuple(getattr(learner, "title", type(learner).__name__) for learner in learners)
        return Stack(names, folds, Softmax.of(np.hstack(outputs), np.hstack(cases)))

    def _selector(self) -> "GeneticSelector | None":
        from evorisk.models.selection import selector  # Only fitting should pay to load it.

        if self.selector is None or isinstance(self.selector, selector.GeneticSelector):
            return self.selector
        return selector.named_selector(self.selector)

    @property
    def details_(self) -> dict[str, Any]:
        return {
            "learners": list(zip(self.model_.names, self.model_.layer.weights, strict=True)),
            "selection": self.selection_ and asdict(self.selection_),
        }

    @property
    def search_curves_(self) -> SearchCurves | None:
        """The selection's, if there was one."""
        if self.selection_ is None:
            return None
        generations = self.selection_.generations
        mean = ("The population's mean", [generation.mean for generation in generations])
        best = [generation.best for generation in generations]
        return SearchCurves("Fitness (higher is better)", best, mean)

    def _lines(self) -> list[str]:
        return self.model_.lines()
