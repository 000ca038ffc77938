"""One run of a sweep: a method with its settings, at one cost, on one split."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

import numpy as np

from evorisk.arrays import Flags
from evorisk.cohorts.cohort import Cohort
from evorisk.learning.sample import RawSample
from evorisk.metrics.held_out import held_out
from evorisk.metrics.measures import Metrics, measure
from evorisk.models.classifier import RiskClassifier
from evorisk.models.methods import CLASSIFIERS
from evorisk.models.summaries import History
from evorisk.runtime.run import Run
from evorisk.validation.folds import plan_folds
from evorisk.validation.splitting import Fold

_MOST_WATCHED = 50_000  # test rows, for the curve of the error in each generation


@dataclass(frozen=True)
class Arm:
    """A method with its settings."""

    name: str
    method: str
    settings: dict[str, Any]

    def estimator(self, cohort: Cohort, cost_ratio: float, seed: int) -> RiskClassifier[Any]:
        own = {"cost_ratio": cost_ratio, "random_state": seed}
        return CLASSIFIERS[self.method](**own, **cohort.hints.parameters, **self.settings)


@dataclass(frozen=True)
class Plan:
    """One run that is to be made."""

    arm: Arm
    cost_ratio: float
    seed: int
    split_seed: int

    @property
    def fit_key(self) -> tuple[str, int, float | None]:
        """Equal for runs that one fit serves, since its risks do not depend on the cost."""
        is_steered = CLASSIFIERS[self.arm.method](**self.arm.settings).is_steered_by_cost()
        return self.arm.name, self.seed, self.cost_ratio if is_steered else None

    def estimator(self, cohort: Cohort) -> RiskClassifier[Any]:
        return self.arm.estimator(cohort, self.cost_ratio, self.seed)


@dataclass(frozen=True)
class Trial:
    """One run, reduced to aggregates.

    Attributes
    ----------
    importance : the paper's relative frequency, where there is a `history`.
    """

    arm: str
    cost_ratio: float
    seed: int
    seconds: float
    training: Metrics
    test: Metrics
    importance: dict[str, float]
    history: History | None


def held_rows(cohort: Cohort, holdout: float, seed: int) -> Flags:
    return np.asarray(plan_folds(cohort.target, 0, holdout, seed) == 0)


def run_trials(cohort: Cohort, holdout: float, plans: Sequence[Plan], run: Run) -> list[Trial]:
    """Fit once, and measure at each plan's cost. The plans have one `fit_key`."""
    model = plans[0].estimator(cohort)
    fold = Fold.of(cohort, held_rows(cohort, holdout, plans[0].split_seed), run.threads)
    watched, start = _watched(fold), perf_counter()
    history = model.fit_watching(fold.train.sample(run.threads), watched, run)
    seconds = perf_counter() - start
    train, test = fold.train, fold.test
    training_risks, test_risks = model.risks(train.table), model.risks(test.table)
    return [
        Trial(
            arm=plan.arm.name,
            cost_ratio=plan.cost_ratio,
            seed=plan.seed,
            seconds=seconds,
            training=measure(held_out(train.target, plan.cost_ratio), training_risks),
            test=measure(held_out(test.target, plan.cost_ratio), test_risks),
            importance=history.mean_frequencies if history else model.importance_,
            history=history,
        )
        for plan in plans
    ]


def _watched(fold: Fold) -> RawSample:
    places = np.flatnonzero(fold.held)
    some = fold.cohort.rows(np.sort(np.random.default_rng(0).permutation(places)[:_MOST_WATCHED]))
    return RawSample(fold.columns, some.table, some.target)
