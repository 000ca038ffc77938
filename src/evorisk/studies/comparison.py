"""Several methods on the same folds, each with all columns or with those that the GA selects."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from itertools import product
from time import perf_counter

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
from evorisk.studies.folds import TRAINING_ONLY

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


@dataclass
class _Record:
    risks: Floats
    columns: list[int] = field(default_factory=list)
    fitting: list[float] = field(default_factory=list)
    predicting: list[float] = field(default_factory=list)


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
    records = {key: _Record(np.zeros(len(plan))) for key in keys}
    folds = int(plan.max()) + 1
    for fold in range(folds):
        quiet = Run(run.seed, run.threads, stop=run.stop)
        train, test = cohort.split(held := plan == fold)
        views = {False: (train, test, 0.0)}
        if True in selections:
            start, names = perf_counter(), selector.select(train, quiet).names
            views[True] = (train.narrowed(names), test.narrowed(names), perf_counter() - start)
        for done, ((method, selected), record) in enumerate(records.items()):
            run.report((fold + done / len(records)) / folds)
            train, test, selecting = views[selected]
            start, model = perf_counter(), methods[method].learn(train, quiet)
            fitted, record.risks[held] = perf_counter(), risks_of(model.scores(test.inputs))
            record.predicting.append(perf_counter() - fitted)
            record.fitting.append(selecting + fitted - start)
            record.columns.append(len(list(input_spans(train.columns))))
    run.raise_if_stopped()
    tested = plan != TRAINING_ONLY
    rows = Unseen.of(cohort.cases[tested], cost_ratio, plan[tested], cohort.groups[tested])
    found = {key: statistics(rows, record.risks[tested]) for key, record in records.items()}

    def against(key: Key, other: Key) -> dict[str, Estimate]:
        if key == other or other not in records:
            return {}
        return differences(rows, found[key], found[other])

    entries = [
        Entry(
            method=key[0],
            title=methods[key[0]].title,
            selected=key[1],
            columns=float(np.mean(record.columns)),
            metrics=Metrics.of(found[key]),
            fit_seconds=float(np.median(record.fitting)),
            predict_seconds=float(np.median(record.predicting)),
            against_reference=against(key, reference),
            against_all_columns=against(key, (key[0], False)),
        )
        for key, record in records.items()
    ]
    return sorted(entries, key=lambda entry: -entry.metrics.auc)
