"""Reduces a validation to aggregates, which say nothing of any one patient."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.cohorts.masking import hidden, is_small
from evorisk.cohorts.strata import Strata
from evorisk.columns.column import FEWEST
from evorisk.metrics import calibration, curves, discrimination, measures
from evorisk.metrics.calibration import Band
from evorisk.metrics.costs import threshold
from evorisk.metrics.curves import Curve, Decisions
from evorisk.metrics.held_out import HeldOut
from evorisk.metrics.intervals import Estimate, Statistic, differences, estimates
from evorisk.metrics.measures import Metrics
from evorisk.metrics.weighting import quantiles
from evorisk.outcomes.target import Target
from evorisk.validation.against import ScoreRisks
from evorisk.validation.cross_validation import Validation
from evorisk.validation.over_time.incidence import RiskBand, risk_bands
from evorisk.validation.statistics import ranking_statistics, statistics

_THRESHOLDS = 80


@dataclass(frozen=True)
class Performance:
    """One model's figures. `estimates` lacks those that cannot be estimated."""

    estimates: dict[str, Estimate]
    roc: Curve
    precision_recall: Curve
    bands: Curve
    calibration: Band | None
    decisions: Decisions

    @property
    def metrics(self) -> Metrics:
        return Metrics.of(self.estimates)


@dataclass(frozen=True)
class JudgedScore:
    """A score beside the model, on the `rows` that have its inputs.

    Attributes
    ----------
    published : its own risks, if it gives any.
    published_differences, recalibrated_differences : the model's figures less the score's.
    """

    title: str
    columns: tuple[str, ...]
    rows: int
    model: Performance
    published: Performance | None
    recalibrated: Performance
    published_differences: dict[str, Estimate]
    recalibrated_differences: dict[str, Estimate]


@dataclass(frozen=True)
class Stratum:
    """The counts are of rows, but of patients where those are so few that they must be masked.

    `estimates` lacks every figure that rests on a class whose count is masked.
    """

    name: str
    cases: int
    non_cases: int
    estimates: dict[str, Estimate]
    calibration: Band | None


@dataclass(frozen=True)
class Summary:
    """How a model did on the rows that tested it.

    Attributes
    ----------
    rarer : the rows of the rarer class.
    prevalence : the share of cases to which the figures apply.
    differences : for each baseline, the model's figures less its own.
    densities : of the risks of non-cases and of cases.
    by_cost : the model's decisions at thresholds that are evenly spaced in log odds.
    by_fold : each site or year that was left out; or each fold, unless one has a small count.
    subgroups : each column's strata.
    without_ethnicity : the model's figures with that column blank, and its own less those.
    against : each score that the model was held against.
    bands : with follow-up, the incidence over time at each level of risk.
    """

    folds: int
    rows: int
    rarer: int
    prevalence: float
    cost_ratio: float
    model: Performance
    baselines: dict[str, Performance]
    differences: dict[str, dict[str, Estimate]]
    densities: tuple[Curve, Curve]
    by_cost: Decisions
    auc_by_size: dict[int, float]
    auc_by_columns: dict[int, float]
    without_ethnicity: tuple[dict[str, Estimate], dict[str, Estimate]] | None
    by_fold: list[Stratum]
    subgroups: dict[str, list[Stratum]]
    against: dict[str, JudgedScore]
    bands: list[RiskBand]

    @property
    def cost_flagging_all(self) -> float:
        return 1 - self.prevalence

    @property
    def cost_flagging_none(self) -> float:
        return self.cost_ratio * self.prevalence

    @property
    def beats_chance(self) -> bool:
        """Where there is no signal, folds that train on each other double an AUC's variance."""
        auc = self.model.estimates["auc"]
        return auc.value - (auc.value - auc.low) * (2**0.5 if self.folds > 1 else 1) > 0.5 + 1e-9


def summarise(
    validation: Validation, subgroups: Sequence[Strata] = (), sites: Strata | None = None
) -> Summary:
    rows, risks, cut = validation.rows, validation.risks, threshold(validation.rows.cost_ratio)
    cases, weights = rows.cases, rows.relative_weights
    (high_risk,) = quantiles(risks[cases], weights[cases], np.array([0.95]))
    top = min(1.0, 1.1 * max(float(high_risk), cut))
    reach = min(0.97, max(min(top, 0.6), 1.5 * cut, 1.5 * rows.prevalence))
    thresholds = np.linspace(0, reach, _THRESHOLDS)[1:]
    ratios = np.geomspace(rows.cost_ratio / 20, rows.cost_ratio * 20, _THRESHOLDS)

    performance = partial(_performance, rows, thresholds)
    own = statistics(rows, risks)
    others = {name: statistics(rows, given) for name, given in validation.baselines.items()}
    folds = int(rows.folds.max()) + 1
    names = sites.names if sites else tuple(f"Fold {fold + 1}" for fold in range(folds))
    by_fold = _divided(Strata("", names, rows.folds), rows, risks) if folds > 1 else []
    if not sites and any_masked(by_fold):
        by_fold = []  # Folds share out the cases evenly, so no mask would hide their counts.
    counted, blanked = Target.of(cases[rows.sampling_weights > 0]), None
    if validation.without_ethnicity is not None:
        found = statistics(rows, validation.without_ethnicity)
        blanked = estimates(rows, found), differences(rows, own, found)

    def aucs(ranks: dict[int, Floats]) -> dict[int, float]:
        each = {count: discrimination.auc(rows, scores) for count, scores in ranks.items()}
        return {count: auc.value for count, auc in each.items() if auc}

    return Summary(
        folds=folds,
        rows=len(counted),
        rarer=counted.rarer_rows,
        prevalence=rows.prevalence,
        cost_ratio=rows.cost_ratio,
        model=performance(risks, own),
        baselines={n: performance(validation.baselines[n], found) for n, found in others.items()},
        differences={name: differences(rows, own, found) for name, found in others.items()},
        densities=(
            curves.density(risks[~cases], weights[~cases], top),
            curves.density(risks[cases], weights[cases], top),
        ),
        by_cost=curves.decisions(rows, risks, 1 / (1 + ratios)),
        auc_by_size=aucs(validation.by_size),
        auc_by_columns=aucs(validation.by_columns),
        without_ethnicity=blanked,
        by_fold=by_fold,
        subgroups={s.column: _divided(s.rows(validation.tested), rows, risks) for s in subgroups},
        against={s.name: _judged(s, validation, thresholds) for s in validation.scores},
        bands=risk_bands(rows, risks),
    )


def _performance(
    rows: HeldOut,
    thresholds: Floats,
    risks: Floats,
    found: dict[str, Statistic],
    ranks: Floats | None = None,
) -> Performance:
    return Performance(
        estimates=estimates(rows, found),
        roc=curves.roc(rows, risks if ranks is None else ranks),
        precision_recall=curves.precision_recall(rows, risks if ranks is None else ranks),
        bands=curves.bands(rows, risks),
        calibration=calibration.smoothed(rows, risks),
        decisions=curves.decisions(rows, risks, thresholds),
    )


def _judged(score: ScoreRisks, validation: Validation, thresholds: Floats) -> JudgedScore:
    everyone, chosen = validation.rows, score.judged
    rows = everyone[chosen].reweighted(everyone.prevalence if everyone.by_design else None)
    own, ranks = statistics(rows, validation.risks[chosen]), score.ranks[chosen]

    def beside(risks: Floats, ranks: Floats | None) -> tuple[Performance, dict[str, Estimate]]:
        found = statistics(rows, risks)
        if ranks is not None:  # The folds' different lines would seem to blur the ranking.
            found |= ranking_statistics(rows, ranks)
        return _performance(rows, thresholds, risks, found, ranks), differences(rows, own, found)

    published, gaps = (
        (None, {}) if score.published is None else beside(score.published[chosen], None)
    )
    recalibrated, recalibrated_gaps = beside(score.recalibrated[chosen], ranks)
    return JudgedScore(
        title=score.title,
        columns=score.columns,
        rows=int(chosen.sum()),
        model=_performance(rows, thresholds, validation.risks[chosen], own),
        published=published,
        recalibrated=recalibrated,
        published_differences=gaps,
        recalibrated_differences=recalibrated_gaps,
    )


def any_masked(strata: Sequence[Stratum]) -> bool:
    return None in hidden([s.cases for s in strata]) + hidden([s.non_cases for s in strata])


def _divided(strata: Strata, rows: HeldOut, risks: Floats) -> list[Stratum]:
    """A rate, and even the width of its interval, gives away the count that it rests on.

    So a class of a stratum is used only if its count is shown, and is of five patients or more.
    """
    members = {
        name: (strata.members == place) & (rows.sampling_weights > 0)
        for place, name in enumerate(strata.names)
    }
    members = {name: chosen for name, chosen in members.items() if chosen.any()}
    sides = {"sensitivity": rows.cases, "specificity": ~rows.cases}
    counts = {f: [_count(rows, m & side) for m in members.values()] for f, side in sides.items()}
    shown = {figure: hidden(each) for figure, each in counts.items()}
    divided = []
    for place, (name, chosen) in enumerate(members.items()):
        sound = [figure for figure in sides if (shown[figure][place] or 0) >= FEWEST]
        found, curve, apart = {}, None, rows.censored_apart(chosen)
        sound = [figure for figure in sound if (chosen & sides[figure] & apart.counted).any()]
        if len(sound) == len(sides):
            part = apart[chosen]
            found = estimates(part, statistics(part, risks[chosen]))
            curve = calibration.smoothed(part, risks[chosen])
        elif sound:
            figure, own = sound[0], chosen & sides[sound[0]]
            part = apart[own]
            found = estimates(part, {figure: measures.statistics(part, risks[own])[figure]})
        cases, non_cases = (counts[figure][place] for figure in sides)
        divided.append(Stratum(name, cases, non_cases, found, curve))
    return divided


def _count(rows: HeldOut, chosen: Flags) -> int:
    patients = len(np.unique(rows.groups[chosen]))
    return patients if is_small(patients) else int(chosen.sum())
