"""One method, or several, over cost ratios, settings and repeated runs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import joblib
import msgspec

from evorisk.evolution.run import Run
from evorisk.files import write_files
from evorisk.models.methods import CLASSIFIERS
from evorisk.studies.cohort import Cohort
from evorisk.studies.results import Study
from evorisk.studies.trials import Arm, Runner, Trial

COSTS = (1.0, 3.0, 5.0, 7.0, 9.0, 11.0)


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


def run_sweep(cohort: Cohort, study: Study, design: Design, store: Path | None, run: Run) -> Sweep:
    """Run whatever `store` lacks. A run's file is named by a hash of all that decides it."""
    trials: list[Trial] = []
    runner, reused = Runner(cohort, design.holdout), 0
    context = (version("evorisk"), cohort.checksum, design.holdout)
    jobs = list(product(range(run.seed, run.seed + design.runs), design.arms, design.costs))
    for seed, arm, cost in jobs:
        run.report(len(trials) / len(jobs))
        split_seed = seed if design.resplit else run.seed
        own = Run(seed, run.threads, stop=run.stop)
        settings = arm.estimator(cohort, cost, own).get_params() | {"n_jobs": None}
        path = store and store / f"{joblib.hash((context, split_seed, arm.method, settings))}.json"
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
