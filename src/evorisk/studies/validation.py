"""Cross-validation of the whole procedure, from raw cells to risks."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.evolution.run import Run
from evorisk.models.thinning import MOST_ROWS, thinned
from evorisk.scoring.odds import prevalence_shift, risks_of
from evorisk.scoring.unseen import Unseen
from evorisk.studies.baseline import BASELINES
from evorisk.studies.cohort import Cohort
from evorisk.studies.folds import TRAINING_ONLY
from evorisk.studies.jobs import finished_jobs
from evorisk.studies.procedure import Procedure, finished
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
    run: Run,
    sizes: Sequence[int] = (),
) -> Validation:
    """Run the procedure and the baselines without each fold in turn. `cost_ratio` prices errors."""
    tested, work = (
        np.flatnonzero(plan != TRAINING_ONLY),
        partial(_fold, procedure, cohort, plan, sizes),
    )
    series = np.zeros((2 + len(BASELINES) + len(sizes), len(tested)))
    for fold, found in finished_jobs(work, int(plan.max()) + 1, run):
        series[:, plan[tested] == fold] = found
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
    procedure: Procedure, cohort: Cohort, plan: Integers, sizes: Sequence[int], fold: int, run: Run
) -> list[Floats]:
    """Return the held rows' thresholds, their risks, each baseline's, and each size's scores."""
    training = cohort.apart_from(plan == fold).inferred(run.threads)
    model = finished(procedure.fit(training, replace(run, scratch=True)))
    drawn, offset = thinned(training.cases, MOST_ROWS, run.seed)
    train = training.sample(run.threads).rows(drawn, run.threads)
    shift = offset + prevalence_shift(training.cases, procedure.prevalence)
    held = cohort.rows(plan == fold)
    readings, rows = model.read(held.table)
    inputs, test = model.encoded(readings), held.encoded_as(train.columns, run.threads)
    return [
        np.full(rows, model.threshold_),
        model.risks_from(inputs, rows),
        *(risks_of(learn(train, run).scores(test.inputs) + shift) for learn in BASELINES.values()),
        *scores_by_size(model, train, test, inputs, sizes),
    ]
