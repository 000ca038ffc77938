"""One method, or several, over cost ratios, settings and repeated runs."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.metadata import version
from itertools import product
from pathlib import Path
from time import perf_counter
from typing import Any

import msgspec
import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.evolution.run import Run
from evorisk.files import write_files
from evorisk.models.base import RiskClassifier
from evorisk.models.evolved import EvolvedClassifier
from evorisk.models.lineage import History
from evorisk.models.methods import CLASSIFIERS
from evorisk.scoring.metrics import Metrics, measure
from evorisk.studies.cohort import Cohort
from evorisk.studies.results import Study
from evorisk.studies.validation import plan_folds

COSTS = (1.0, 3.0, 5.0, 7.0, 9.0, 11.0)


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


@dataclass(frozen=True)
class Design:
    """`resplit` says whether each run has its own split, or only its own seed for the search."""

    arms: Sequence[Arm]
    costs: Sequence[float]
    runs: int
    holdout: float
    resplit: bool


@dataclass(frozen=True)
class Sweep:
    """Every run. `reused` counts those that an earlier sweep had finished."""

    study: Study
    seed: int
    design: Design
    trials: list[Trial]
    reused: int

    def of(self, arm: Arm, cost_ratio: float) -> list[Trial]:
        return [t for t in self.trials if (t.arm, t.cost_ratio) == (arm.name, cost_ratio)]

    @property
    def best_cost(self) -> float:
        """The ratio with the first arm's highest sensitivity plus specificity, on training rows."""

        def youden(cost_ratio: float) -> float:
            trials = self.of(self.design.arms[0], cost_ratio)
            return sum(trial.training.sensitivity + trial.training.specificity for trial in trials)

        return max(self.design.costs, key=youden)


def grid_arms(
    method: str, fixed: Mapping[str, Any], grid: Mapping[str, Sequence[Any]]
) -> list[Arm]:
    """Return an arm for each combination, named by the settings that vary."""
    arms = {}
    for values in product(*grid.values()):
        settings = dict(zip(grid, values, strict=True))
        varied = [f"{name}={value}" for name, value in settings.items() if len(grid[name]) > 1]
        name = ", ".join(varied) or CLASSIFIERS[method].title
        arms[name] = Arm(name, method, {**fixed, **settings})
    return list(arms.values())


def held_rows(cohort: Cohort, holdout: float, seed: int) -> Flags:
    return np.asarray(plan_folds(cohort.cases, cohort.groups, 0, holdout, seed) == 0)


def run_sweep(cohort: Cohort, study: Study, design: Design, store: Path | None, run: Run) -> Sweep:
    """Run whatever `store` lacks. A run's file is named by a hash of all that decides it."""
    trials: list[Trial] = []
    reused, context = 0, (version("evorisk"), cohort.checksum, design.holdout)
    runner, total = (
        _Runner(cohort, design.holdout),
        design.runs * len(design.arms) * len(design.costs),
    )
    for seed, arm, cost in product(
        range(run.seed, run.seed + design.runs), design.arms, design.costs
    ):
        run.report(len(trials) / total)
        split_seed, own = (
            seed if design.resplit else run.seed,
            Run(seed, run.threads, stop=run.stop),
        )
        settings = arm.estimator(cohort, cost, own).get_params() | {"n_jobs": None}
        key = repr((context, split_seed, arm.method, sorted(settings.items())))
        path = store and store / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"
        if trial := _kept(path):
            reused += 1
        else:
            trial = runner.trial(arm, cost, split_seed, own)
            run.raise_if_stopped()  # A search that was cut short is no result.
            write_files({path: msgspec.json.encode(trial)} if path else {})
        trials.append(replace(trial, arm=arm.name))
    return Sweep(study, run.seed, design, trials, reused)


def _kept(path: Path | None) -> Trial | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=Trial) if path else None
    return None


@dataclass(frozen=True)
class _Fitted:
    risks: Floats  # of every row
    seconds: float
    importance: dict[str, float]
    history: History | None = None


class _Runner:
    """Keeps the last split, and the last model whose risks do not depend on the cost."""

    def __init__(self, cohort: Cohort, holdout: float) -> None:
        self._cohort = cohort
        self._held = lru_cache(1)(lambda seed: held_rows(cohort, holdout, seed))
        self._samples = lru_cache(1)(lambda seed: cohort.split(self._held(seed)))
        self._last: dict[tuple[str, int], _Fitted] = {}

    def trial(self, arm: Arm, cost_ratio: float, split_seed: int, run: Run) -> Trial:
        model, held = arm.estimator(self._cohort, cost_ratio, run), self._held(split_seed)
        if isinstance(model, EvolvedClassifier):
            fitted = self._evolved(model, split_seed, run)
        else:
            fitted = self._last.get((arm.name, run.seed)) or self._fitted(model, held)
            self._last = {(arm.name, run.seed): fitted}
        training, test = (
            measure(
                self._cohort.cases[rows], fitted.risks[rows], np.zeros(rows.sum(), int), cost_ratio
            )
            for rows in (~held, held)
        )
        return Trial(
            arm.name,
            cost_ratio,
            run.seed,
            fitted.seconds,
            training,
            test,
            fitted.importance,
            fitted.history,
        )

    def _evolved(self, model: EvolvedClassifier[Any], split_seed: int, run: Run) -> _Fitted:
        held, (train, test) = self._held(split_seed), self._samples(split_seed)
        start, search = perf_counter(), model.search(train, run.seed)
        found = search.run(model.generations, run)
        seconds, history, risks = perf_counter() - start, search.history(test), np.empty(len(held))
        risks[~held], risks[held] = (found.risks(s.inputs, len(s.cases)) for s in (train, test))
        return _Fitted(risks, seconds, history.mean_frequencies, history)

    def _fitted(self, model: RiskClassifier[Any], held: Flags) -> _Fitted:
        start = perf_counter()
        self._cohort.fit(model, held)
        seconds = perf_counter() - start
        return _Fitted(model.risks(self._cohort.table), seconds, model.importance_)
