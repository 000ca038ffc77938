"""One run of a sweep: a method with its settings, at one cost, on one split."""

from dataclasses import dataclass
from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from evorisk.arrays import Flags, Floats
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

    def estimator(self, cohort: Cohort, cost_ratio: float, run: Run) -> RiskClassifier[Any]:
        own = {"cost_ratio": cost_ratio, "random_state": run.seed, "n_jobs": run.threads}
        return CLASSIFIERS[self.method](**own, **vars(cohort.hints), **self.settings)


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


@dataclass(frozen=True)
class _Fitted:
    risks: Floats  # of every row
    seconds: float
    importance: dict[str, float]
    history: History | None = None


class Runner:
    """Keeps the last split, and the last model whose risks do not depend on the cost."""

    def __init__(self, cohort: Cohort, holdout: float) -> None:
        self._cohort = cohort
        self._held = lru_cache(1)(lambda seed: held_rows(cohort, holdout, seed))
        self._samples = lru_cache(1)(lambda seed: cohort.split(self._held(seed)))
        self._last: dict[tuple[str, int, float], _Fitted] = {}

    def trial(self, arm: Arm, cost_ratio: float, split_seed: int, run: Run) -> Trial:
        model, held = arm.estimator(self._cohort, cost_ratio, run), self._held(split_seed)
        if isinstance(model, EvolvedClassifier):
            fitted = self._evolved(model, split_seed, run)
        else:
            key = (arm.name, run.seed, cost_ratio if "prices" in arm.settings else 0)
            fitted = self._last.get(key) or self._fitted(model, held)
            self._last = {key: fitted}

        def measured(rows: Flags) -> Metrics:
            return measure(Unseen.of(self._cohort.cases[rows], cost_ratio), fitted.risks[rows])

        return Trial(
            arm=arm.name,
            cost_ratio=cost_ratio,
            seed=run.seed,
            seconds=fitted.seconds,
            training=measured(~held),
            test=measured(held),
            importance=fitted.importance,
            history=fitted.history,
        )

    def _evolved(self, model: EvolvedClassifier[Any], split_seed: int, run: Run) -> _Fitted:
        held, (train, test) = self._held(split_seed), self._samples(split_seed)
        start, search = perf_counter(), model.search(train, run.seed)
        found = search.run(model.generations, run)
        seconds, history, risks = (
            perf_counter() - start,
            search.history(test, run.threads),
            np.empty(len(held)),
        )
        risks[~held], risks[held] = (found.risks(s.inputs, len(s.cases)) for s in (train, test))
        return _Fitted(risks, seconds, history.mean_frequencies, history)

    def _fitted(self, model: RiskClassifier[Any], held: Flags) -> _Fitted:
        start = perf_counter()
        self._cohort.apart_from(held).fit(model)
        seconds = perf_counter() - start
        return _Fitted(model.risks(self._cohort.table), seconds, model.importance_)
