"""Refits a model's risks to other patients, and cross-validates what that gains."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers
from evorisk.errors import InputError, Option
from evorisk.glm.newton import fit_weights
from evorisk.learning.hazards import baseline_shift, hazard_loss
from evorisk.metrics import calibration
from evorisk.metrics.calibration import Band
from evorisk.metrics.held_out import HeldOut
from evorisk.metrics.intervals import Estimate, differences, estimates
from evorisk.metrics.measures import Metrics
from evorisk.models.additive import Hazard
from evorisk.models.classifier import RiskClassifier
from evorisk.models.provenance import Recalibration
from evorisk.outcomes.target import Target
from evorisk.prediction.fingerprint import Fingerprint
from evorisk.validation.cross_validation import Validation
from evorisk.validation.statistics import statistics

FOLDS = 5
_ROUNDS = 5
RANKING = ("auc", "harrell_c", "average_precision")
# A recalibration sets these, so chance is not in their change and no interval would be true.
_FITTED = ("calibration_intercept", "calibration_slope", "observed_over_expected")


@dataclass(frozen=True)
class Recalibrated:
    """The new model, its cross-validated figures, and those less the old model's."""

    model: RiskClassifier[Any]
    estimates: dict[str, Estimate]
    differences: dict[str, Estimate]
    calibration: Band | None


def recalibrate(
    model: RiskClassifier[Any],
    table: pl.DataFrame,
    validation: Validation,
    plan: Integers,
    is_own_cohort: bool,
) -> Recalibrated:
    """On the model's own cohort the figures flatter it, and so are not stored as validated."""
    rows, risks = validation.rows, validation.risks
    before = statistics(rows, risks)
    if (slope := before.get("calibration_slope")) and slope.value <= 0:
        raise InputError(
            Option("recalibrate"),
            ": here cases get no higher risks than non-cases, which no recalibration mends. Check ",
            Option("positive"),
            ", or fit a new model.",
        )
    link = model.link_
    line_of = _hazard_line if isinstance(link, Hazard) else _line
    validated = np.zeros(len(risks))
    for fold in range(FOLDS):
        held = plan == fold
        a, b = line_of(rows[~held], risks[~held])
        validated[held] = link.risks(a + b * link.scores(risks[held]))
    # A rising line keeps the ranking, which the folds' different lines would seem to blur.
    after = statistics(rows, validated) | {name: before[name] for name in RANKING if name in before}

    a, b = (round(value, 4) for value in line_of(rows, risks))
    fingerprint = Fingerprint.of(model.columns_, model.importance_, table)
    local = model.recalibrated(a, b).with_provenance(
        validation=None if is_own_cohort else Metrics.of(after),
        prevalence=round(rows.prevalence, 12) if rows.by_design else None,
        incidence=None if rows.by_design or rows.is_plain else round(rows.prevalence, 6),
        recalibration=Recalibration(a, b, len(risks), rows.n_cases, fingerprint),
    )
    gains = differences(rows, {n: s for n, s in after.items() if n not in _FITTED}, before)
    return Recalibrated(local, estimates(rows, after), gains, calibration.smoothed(rows, validated))


def _hazard_line(rows: HeldOut, risks: Floats) -> tuple[float, float]:
    """Fit a Cox model to the score, with a baseline of these patients' own."""
    target = Target.of(rows.cases, rows.groups, rows.sampling_weights, rows.follow_up)
    design, weights = np.array([np.ones(len(risks)), Hazard.scores(risks)]), np.array([0.0, 1.0])
    for _ in range(_ROUNDS):
        weights = fit_weights(design, hazard_loss(target, weights @ design), weights, 1e-6).weights
    if weights[1] > 1e-3:
        return float(weights[0]), float(weights[1])
    return baseline_shift(target, design[1]), 1.0


def _line(rows: HeldOut, risks: Floats) -> tuple[float, float]:
    """Where the rows give no rising slope, move the intercept alone."""
    if (line := calibration.line(rows, risks)) and line[1].value > 1e-3:
        return line[0], line[1].value
    shift = calibration.intercept(rows, risks)
    assert shift is not None
    return shift.value, 1.0
