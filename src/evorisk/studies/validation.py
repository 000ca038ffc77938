"""Cross-validation of the whole procedure, from raw cells to risks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.evolution.run import Run
from evorisk.evolution.threads import one_blas_thread
from evorisk.scoring.odds import risks_of
from evorisk.scoring.unseen import Unseen
from evorisk.studies.baseline import BASELINES
from evorisk.studies.cohort import Cohort
from evorisk.studies.folds import TRAINING_ONLY
from evorisk.studies.procedure import Procedure, Progress, finished, part_of, prevalence_shift
from evorisk.studies.sizes import scores_by_size


@dataclass(frozen=True)
class Validation:
    """Risks for rows that the model which scored them had not seen. It is never written out.

    Attributes
    ----------
    tested : those rows' positions in the cohort.
    baselines : each yardstick's risks.
    by_size : for each size, what ranks the rows in a model cut down to it.
    """

    tested: Integers
    rows: Unseen
    risks: Floats
    baselines: dict[str, Floats] = field(default_factory=dict)
    by_size: dict[int, Floats] = field(default_factory=dict)


def validate(
    procedure: Procedure,
    cohort: Cohort,
    plan: Integers,
    cost_ratio: float,
    sizes: Sequence[int] = (),
    progress: Progress = lambda share: None,
) -> Validation:
    """Run the procedure and the baselines without each fold in turn. `cost_ratio` prices errors."""
    tested, folds = np.flatnonzero(plan != TRAINING_ONLY), int(plan.max()) + 1
    series = np.zeros((2 + len(BASELINES) + len(sizes), len(tested)))
    for fold in range(folds):
        report = part_of(progress, fold, folds)
        series[:, plan[tested] == fold] = _fold(procedure, cohort, plan == fold, sizes, report)
        report(1)
    thresholds, risks, *rest = series
    rows = Unseen.of(cohort.cases[tested], cost_ratio, plan[tested], cohort.groups[tested])
    return Validation(
        tested=tested,
        rows=replace(rows, thresholds=thresholds).reweighted(procedure.prevalence),
        risks=risks,
        baselines=dict(zip(BASELINES, rest, strict=False)),
        by_size=dict(zip(sizes, rest[len(BASELINES) :], strict=True)),
    )


def _fold(
    procedure: Procedure, cohort: Cohort, held: Flags, sizes: Sequence[int], progress: Progress
) -> list[Floats]:
    """Return the held rows' thresholds, their risks, each baseline's, and each size's scores."""
    model = finished(procedure.fit(cohort.apart_from(held), progress))
    readings, rows = model.read(cohort.table.filter(held))
    inputs, (train, test) = model.encoded(readings), cohort.split(held)
    run, shift = Run(model.provenance_.seed, 1), prevalence_shift(train.cases, procedure.prevalence)
    with one_blas_thread():
        scores = [learn(train, run).scores(test.inputs) for learn in BASELINES.values()]
        return [
            np.full(rows, model.threshold_),
            model.risks_from(inputs, rows),
            *(risks_of(baseline + shift) for baseline in scores),
            *scores_by_size(model, train, test, inputs, sizes),
        ]
