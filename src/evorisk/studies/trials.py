"""One run of a sweep: a method with its settings, at one cost, on one split."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any

import numpy as np

from evorisk.arrays import Flags
from evorisk.evolution.run import Run
from evorisk.models.base import RiskClassifier
from evorisk.models.evolved import EvolvedClassifier
from evorisk.models.lineage import History
from evorisk.models.methods import CLASSIFIERS
from evorisk.scoring.metrics import Metrics, measure
from evorisk.scoring.unseen import Unseen
from evorisk.studies.cohort import Cohort
from evorisk.studies.folds import plan_folds


@dataclass(frozen=True)
class Arm:
    """A method with its settings."""

    name: str
    method: str
    settings: dict[str, Any]

    def estimator(self, cohort: Cohort, cost_ratio: float, seed: int) -> RiskClassifier[Any]:
        own = {"cost_ratio": cost_ratio, "random_state": seed}
        return CLASSIFIERS[self.method](**own, **vars(cohort.hints), **self.settings)


@dataclass(frozen=True)
class Plan:
    """One run that is to be made."""

    arm: Arm
    cost_ratio: float
    seed: int
    split_seed: int

    @property
    def fit_key(self) -> tuple[str, int, float]:
        """Equal for runs that one fit serves, since its risks do not depend on the cost."""
        steers = (
            issubclass(CLASSIFIERS[self.arm.method], EvolvedClassifier)
            or "prices" in self.arm.settings
        )
        return self.arm.name, self.seed, self.cost_ratio * steers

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
    return np.asarray(plan_folds(cohort.cases, cohort.groups, 0, holdout, seed) == 0)


def run_trials(cohort: Cohort, holdout: float, plans: Sequence[Plan], run: Run) -> list[Trial]:
    """Fit once, and measure at each plan's cost. The plans have one `fit_key`."""
    first, history = plans[0], None
    model, held = first.estimator(cohort), held_rows(cohort, holdout, first.split_seed)
    if isinstance(model, EvolvedClassifier):
        (train, test), risks = cohort.split(held, run.threads), np.empty(len(held))
        start, search = perf_counter(), model.search(train, replace(run, seed=first.seed))
        found = search.run(model.generations, run)
        seconds, history = perf_counter() - start, search.history(test, run.threads)
        risks[~held], risks[held] = (found.risks(s.inputs, len(s.cases)) for s in (train, test))
    else:
        start = perf_counter()
        cohort.apart_from(held).fit(model, run)
        seconds, risks = perf_counter() - start, model.risks(cohort.table)
    return [
        Trial(
            arm=plan.arm.name,
            cost_ratio=plan.cost_ratio,
            seed=plan.seed,
            seconds=seconds,
            training=measure(Unseen.of(cohort.cases[~held], plan.cost_ratio), risks[~held]),
            test=measure(Unseen.of(cohort.cases[held], plan.cost_ratio), risks[held]),
            importance=history.mean_frequencies if history else model.importance_,
            history=history,
        )
        for plan in plans
    ]
