"""How much a model would change if other patients had come: the procedure, on resamples.

Patients are drawn with replacement, and the whole procedure is run again on each draw. Each refit
then scores the original rows, whose risks and decisions are held against the model's own. These are
the measures of instability of Riley and Collins (2023).
"""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.cohorts.cohort import Cohort
from evorisk.columns.column import FEWEST
from evorisk.models.classifier import RiskClassifier
from evorisk.runtime.jobs import finished_jobs
from evorisk.runtime.run import Run
from evorisk.validation.basis import SAMPLE, Basis
from evorisk.validation.procedure import Procedure, finished

_BINS = 40
_BILLION = 1e9


@dataclass(frozen=True)
class Stability:
    """The refits against the model, on the cohort's rows.

    Attributes
    ----------
    risk_shift : the mean, the median and the 95th percentile of people's mean absolute change.
    decision_shift : the share of decisions that change.
    unsettled : the share of people whose decision changes in over a tenth of the refits.
    top : the risk at which the densities end.
    risks : the density of refitted risks (rows) at each of the model's (columns).
    decisions : the density of people's shares of changed decisions, likewise.
    chosen : each column's share of the refits that use it.
    weights : for a formula of curves, each refit in the basis of the model's own pieces.
    """

    refits: int
    risk_shift: tuple[float, float, float]
    decision_shift: float
    unsettled: float
    top: float
    risks: list[list[float]]
    decisions: list[list[float]]
    chosen: dict[str, float]
    weights: list[list[float]]


def resample(cohort: Cohort, rng: np.random.Generator) -> Cohort:
    """Draw patients with replacement: as many with a case as there are, and as many without.

    Copies keep their group, and so stay in one inner fold.
    """
    members = np.unique(cohort.target.groups, return_inverse=True)[1]
    ill = np.bincount(members, cohort.target.cases) > 0
    copies = np.zeros(members.max() + 1, np.int64)
    for side in filter(len, (np.flatnonzero(ill), np.flatnonzero(~ill))):
        np.add.at(copies, rng.choice(side, len(side)), 1)
    return cohort.rows(np.repeat(np.arange(len(members)), copies[members]))


def refit_on_resamples(
    procedure: Procedure,
    cohort: Cohort,
    model: RiskClassifier[Any],
    basis: Basis | None,
    refits: int,
    run: Run,
) -> Stability:
    own = _risks(model, cohort)
    top = min(1.0, 1.2 * max(float(np.quantile(own, 0.99)), model.threshold_))
    places = _bins(own / top)
    moved, flipped = np.zeros((2, len(own)))
    pairs, chosen = np.zeros((_BINS, _BINS)), Counter[str]()
    weights = {}
    # Only whole numbers are summed, so the order in which jobs finish changes nothing.
    for index, (risks, cut, columns) in finished_jobs(
        partial(_refit, procedure, cohort), refits, run, cohort.jobs_at_once
    ):
        moved += np.rint(np.abs(risks - own) * _BILLION)
        flipped += (risks > cut) != (own > model.threshold_)
        np.add.at(pairs, (_bins(risks / top), places), 1)
        chosen.update(columns)
        if basis:
            weights[index] = basis.projected(risks).tolist()
    moved, flipped, pairs = moved / (_BILLION * refits), flipped / refits, pairs / refits
    changes = np.zeros((min(refits + 1, _BINS), _BINS))
    np.add.at(changes, (np.rint(flipped * (len(changes) - 1)).astype(int), places), 1)
    middle, high = np.quantile(moved, [0.5, 0.95]).tolist()
    return Stability(
        refits=refits,
        risk_shift=(float(moved.mean()), middle, high),
        decision_shift=float(flipped.mean()),
        unsettled=float((flipped > 0.1).mean()),
        top=top,
        risks=_density(pairs),
        decisions=_density(changes),
        chosen={
            name: count / refits for name, count in sorted(chosen.items(), key=_commonest_first)
        },
        weights=[weights[index] for index in sorted(weights)],
    )


def _refit(
    procedure: Procedure, cohort: Cohort, index: int, run: Run
) -> tuple[Floats, float, list[str]]:
    drawn = resample(cohort, np.random.default_rng([run.seed, index]))
    model = finished(procedure.fit(drawn, replace(run, scratch=True)))
    return _risks(model, cohort), model.threshold_, list(model.importance_)


def _risks(model: RiskClassifier[Any], cohort: Cohort) -> Floats:
    return model.risks(cohort.table.gather_every(len(cohort.target) // SAMPLE + 1))


def _commonest_first(item: tuple[str, int]) -> tuple[int, str]:
    return -item[1], item[0]


def _bins(shares: Floats) -> Integers:
    return np.minimum(shares * _BINS, _BINS - 1).astype(np.int64)


def _density(people: Floats) -> list[list[float]]:
    """Make each column sum to 1, or to 0 if it holds so few people that it would show them."""
    totals = people.sum(axis=0)
    shares = people / np.where(totals.round(6) >= FEWEST, totals, np.inf)
    return list(shares.round(3).tolist())
