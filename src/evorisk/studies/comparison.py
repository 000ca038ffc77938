"""Several methods on the same folds, each with all columns or with those that the GA selects."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from time import perf_counter
from typing import NamedTuple

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.columns.column import input_spans
from evorisk.evolution.run import Run
from evorisk.models.selection.selector import GeneticSelector
from evorisk.scoring.intervals import Estimate, differences
from evorisk.scoring.metrics import Metrics, statistics
from evorisk.scoring.odds import risks_of
from evorisk.scoring.unseen import Unseen
from evorisk.studies.cohort import Cohort
from evorisk.studies.contenders import Contender
from evorisk.studies.jobs import run_jobs

Key = tuple[str, bool]  # a method, and whether the GA selects its columns


@dataclass(frozen=True)
class Entry:
    """One method's result.

    Attributes
    ----------
    columns : how many it was offered, as a mean over the folds.
    fit_seconds, predict_seconds : medians over the folds. Fitting includes any selection.
    against_reference : its metrics less the reference's; empty for the reference itself.
    against_all_columns : with selection, its metrics less its own on all columns, if that was run.
    """

    method: str
    title: str
    selected: bool
    columns: float
    metrics: Metrics
    fit_seconds: float
    predict_seconds: float
    against_reference: dict[str, Estimate]
    against_all_columns: dict[str, Estimate]

    @property
    def name(self) -> str:
        return f"GA + {self.title}" if self.selected else self.title


class _Outcome(NamedTuple):
    """One method on one fold."""

    risks: Floats
    columns: int
    fitting: float
    predicting: float


def compare_methods(
    cohort: Cohort,
    plan: Integers,
    methods: Mapping[str, Contender],
    selector: GeneticSelector,
    selections: Collection[bool],
    reference: Key,
    cost_ratio: float,
    run: Run,
) -> list[Entry]:
    """Return an entry for each method and each of `selections`, the highest AUC first."""
    keys = list(dict.fromkeys([reference, *product(methods, selections)]))
    work = partial(_fold, cohort, plan, {key: methods[key[0]] for key in keys}, selector)
    folds = run_jobs(work, int(plan.max()) + 1, run)
    records = {key: [fold[key] for fold in folds] for key in keys}

    tested = np.concatenate([np.flatnonzero(plan == fold) for fold in range(len(folds))])
    rows = Unseen.of(cohort.cases[tested], cost_ratio, plan[tested], cohort.groups[tested])
    found = {
        key: statistics(rows, np.concatenate([outcome.risks for outcome in record]))
        for key, record in records.items()
    }

    def against(key: Key, other: Key) -> dict[str, Estimate]:
        if key == other or other not in records:
            return {}
        return differences(rows, found[key], found[other])

    entries = [
        Entry(
            method=key[0],
            title=methods[key[0]].title,
            selected=key[1],
            columns=float(np.mean([outcome.columns for outcome in record])),
            metrics=Metrics.of(found[key]),
            fit_seconds=float(np.median([outcome.fitting for outcome in record])),
            predict_seconds=float(np.median([outcome.predicting for outcome in record])),
            against_reference=against(key, reference),
            against_all_columns=against(key, (key[0], False)),
        )
        for key, record in records.items()
    ]
    return sorted(entries, key=lambda entry: -entry.metrics.auc)


def _fold(
    cohort: Cohort,
    plan: Integers,
    methods: Mapping[Key, Contender],
    selector: GeneticSelector,
    fold: int,
    run: Run,
) -> dict[Key, _Outcome]:
    quiet, (train, test) = run.silent(), cohort.split(plan == fold, run.threads)
    views = {False: (train, test, 0.0)}
    if any(selected for _, selected in methods):
        start, names = perf_counter(), selector.select(train, quiet).names
        views[True] = (train.narrowed(names), test.narrowed(names), perf_counter() - start)
    outcomes: dict[Key, _Outcome] = {}
    for key, method in methods.items():
        run.report(len(outcomes) / len(methods))
        train, test, selecting = views[key[1]]
        start, model = perf_counter(), method.learn(train, quiet)
        fitted, risks = perf_counter(), risks_of(model.scores(test.inputs))
        columns = len(list(input_spans(train.columns)))
        outcomes[key] = _Outcome(
            risks, columns, selecting + fitted - start, perf_counter() - fitted
        )
    return outcomes
