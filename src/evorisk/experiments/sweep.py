"""One method, or several, over cost ratios, settings and repeated runs."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import groupby, product
from pathlib import Path
from typing import Any

import joblib
import msgspec

from evorisk.cohorts.cohort import Cohort
from evorisk.experiments.trials import Arm, Plan, Trial, run_trials
from evorisk.files import write_files
from evorisk.models.methods import CLASSIFIERS
from evorisk.runtime.jobs import finished_jobs
from evorisk.runtime.run import Run
from evorisk.validation.results import Study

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


def sweep_design(
    cohort: Cohort, study: Study, design: Design, store: Path | None, run: Run
) -> Sweep:
    """Run whatever `store` lacks. A run's file is named by a hash of all that decides it."""
    context = (version("evorisk"), cohort.checksum, design.holdout, repr(cohort.hints.described))
    plans = [
        Plan(arm, cost, seed, split_seed=seed if design.resplit else run.seed)
        for seed, arm, cost in product(
            range(run.seed, run.seed + design.runs), design.arms, design.costs
        )
    ]

    def path_of(plan: Plan) -> Path | None:
        settings = plan.estimator(cohort).get_params()
        return (
            store
            and store / f"{joblib.hash((context, plan.split_seed, plan.arm.method, settings))}.json"
        )

    trials = [_kept(path_of(plan)) for plan in plans]
    lacking = [place for place, trial in enumerate(trials) if trial is None]
    jobs = [list(job) for _, job in groupby(lacking, lambda place: plans[place].fit_key)]
    work = partial(_job, cohort, design.holdout, [[plans[place] for place in job] for job in jobs])
    for index, found in finished_jobs(work, len(jobs), run, cohort.jobs_at_once):
        for place, trial in zip(jobs[index], found, strict=True):
            trials[place], path = trial, path_of(plans[place])
            write_files({path: msgspec.json.encode(trial)} if path else {}, force=True)
    named = [replace(t, arm=plan.arm.name) for t, plan in zip(trials, plans, strict=True) if t]
    return Sweep(study, run.seed, design, named, len(plans) - len(lacking))


def _job(
    cohort: Cohort, holdout: float, jobs: list[list[Plan]], index: int, run: Run
) -> list[Trial]:
    return run_trials(cohort, holdout, jobs[index], run)


def _kept(path: Path | None) -> Trial | None:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=Trial) if path else None
    return None
