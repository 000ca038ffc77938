"""Fits without a fold and scores it: one split, and the one loop over a plan of folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import TypeVar

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.cohorts.cohort import Cohort
from evorisk.columns.column import Column
from evorisk.glm.odds import risks_of
from evorisk.learning.sample import Learner, Sample, subsample
from evorisk.outcomes.target import Target
from evorisk.runtime.jobs import run_jobs
from evorisk.runtime.run import Run
from evorisk.validation.folds import TRAINING_ONLY

Result = TypeVar("Result")


@dataclass(frozen=True)
class Fold:
    """The training rows, whose `columns` are learned from them alone, and the `held` rows.

    Each side is copied out of the cohort on request, and so is kept no longer than needed.
    """

    cohort: Cohort
    held: Flags
    columns: tuple[Column, ...]

    @classmethod
    def of(cls, cohort: Cohort, held: Flags, threads: int) -> "Fold":
        return cls(cohort, held, cohort.apart_from(held).inferred(threads).columns)

    @property
    def train(self) -> Cohort:
        return replace(self.cohort.apart_from(self.held), columns=self.columns)

    @property
    def test(self) -> Cohort:
        return self.cohort.rows(self.held)

    @property
    def training_target(self) -> Target:
        return self.cohort.target[self.cohort.target.apart_from(self.held)]

    def training_sample(self, threads: int) -> Sample:
        return self.train.encoded_as(self.columns, threads)

    def drawn_sample(self, rows: int, run: Run) -> tuple[Sample, float]:
        """Return at most so many training rows, and what their log odds lack."""
        places = np.flatnonzero(self.cohort.target.apart_from(self.held))
        drawn, offset = subsample(self.training_target, rows, run.seed)
        return self.cohort.rows(places[drawn]).encoded_as(self.columns, run.threads), offset

    def test_sample(self, threads: int) -> Sample:
        """Read the test rows as the training rows say to."""
        return self.test.encoded_as(self.columns, threads)


@dataclass(frozen=True)
class Scored:
    """A learner's risks for the test rows, and the seconds that it took."""

    risks: Floats
    fit_seconds: float
    predict_seconds: float


def over_folds(
    work: Callable[[Fold, Run], Result], cohort: Cohort, plan: Integers, run: Run
) -> list[Result]:
    """Return what `work` makes of each fold of the plan. It must pickle, to run on a cluster."""
    job = partial(_on_fold, work, cohort, plan)
    return run_jobs(job, int(plan.max()) + 1, run, cohort.jobs_at_once)


def in_row_order(plan: Integers, by_fold: Sequence[Floats]) -> Floats:
    """Join the folds' values, in the order that their rows have in the cohort."""
    folds = plan[plan != TRAINING_ONLY]
    joined = np.empty(len(folds))
    for fold, values in enumerate(by_fold):
        joined[folds == fold] = values
    return joined


def fit_and_score(
    learn: Learner, train: Sample, test: Sample, run: Run, shift: float = 0.0
) -> Scored:
    """`shift` is added to the log odds, where the training rows are not like the population."""
    start = perf_counter()
    model = learn(train, run)
    fitted = perf_counter()
    risks = risks_of(model.scores(test.inputs) + shift)
    return Scored(risks, fitted - start, perf_counter() - fitted)


def _on_fold(
    work: Callable[[Fold, Run], Result], cohort: Cohort, plan: Integers, fold: int, run: Run
) -> Result:
    return work(Fold.of(cohort, plan == fold, run.threads), run)
