"""What is particular to a model's validation on another cohort."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import polars as pl
from scipy.special import chdtr

from evorisk.auditing.audit import Audit
from evorisk.auditing.findings import Finding
from evorisk.columns.column import FEWEST, needed_with
from evorisk.errors import listed
from evorisk.models.classifier import RiskClassifier
from evorisk.models.provenance import Provenance, Recalibration
from evorisk.outcomes.target import Target
from evorisk.prediction.statuses import Status
from evorisk.tables.spelling import find_column
from evorisk.validation.recalibration import Recalibrated
from evorisk.validation.shift import Shift

SAME_COHORT = "same cohort"  # the topic of a finding
_ENOUGH = 100  # of each class, the usual least for an external validation
_FAR = 0.5  # standard deviations
_MANY_WITHHELD = 0.02
_ENOUGH_BINS = 10  # for a fingerprint to be trusted when it says no
_NEAR = 0.01


@dataclass(frozen=True)
class Transfer:
    """`statuses` counts the rows that `predict` would give each.

    `is_own_cohort` says that the model was fitted or recalibrated on many of these very rows.
    `steps` says how any column was found under another name, converted, or worked out.
    """

    shifts: list[Shift]
    statuses: dict[Status, int]
    recalibrated: Recalibrated | None
    is_own_cohort: bool
    steps: list[str]


def is_own_cohort(
    model: RiskClassifier[Any], table: pl.DataFrame, target: Target, shifts: list[Shift]
) -> bool:
    """Say whether the table seems to share many rows with one that the model has learned from."""

    def matches(cohort: Provenance | Recalibration) -> bool:
        fingerprint = cohort.fingerprint
        needed = needed_with(model.columns_, fingerprint.columns if fingerprint else ())
        if fingerprint and all(find_column(name, table.columns) for name in needed):
            if fingerprint.matches(model.columns_, table):
                return True
            if sum(map(bool, fingerprint.counts)) >= _ENOUGH_BINS:  # Cells may have been edited.
                return (cohort.rows, cohort.positives) == (len(target), target.n_cases)
        return _is_too_close(cohort, target, shifts if cohort is model.provenance_ else [])

    facts = model.provenance_
    return matches(facts) or bool(facts.recalibration and matches(facts.recalibration))


def _is_too_close(cohort: Provenance | Recalibration, target: Target, shifts: list[Shift]) -> bool:
    """With no fingerprint to go by, see if the counts or the means agree better than chance."""
    counts = ((len(target), cohort.rows), (target.n_cases, cohort.positives))
    if all(abs(here - then) <= max(1, _NEAR * then) for here, then in counts):
        return True
    variance = 1 / len(target) + 1 / cohort.rows
    squares = [s.difference**2 / variance for s in shifts if s.difference is not None]
    return bool(squares) and bool(chdtr(len(squares), sum(squares)) < _NEAR)


def transfer_audit(
    audit: Audit, needed: Collection[str], transfer: Transfer, target: Target
) -> Audit:
    """Keep what bears on a model that is already fitted, and add what only a transfer shows."""
    kept = (
        f
        for f in audit.findings
        if f.topic not in ("sample size", "follow-up") and set(f.columns) <= set(needed)
    )
    return replace(
        audit,
        columns=tuple(column for column in audit.columns if column.name in needed),
        findings=(*_findings(transfer, target), *kept),
    )


def _findings(transfer: Transfer, target: Target) -> Iterator[Finding]:
    if transfer.is_own_cohort:
        message = (
            "This table seems to hold rows that the model was fitted or recalibrated on. It is "
            "then no validation, and every figure here flatters the model."
        )
        yield Finding("warning", SAME_COHORT, (), message)
    if target.rarer_rows < _ENOUGH:
        message = (
            f"A validation needs at least {_ENOUGH} cases and as many non-cases to be precise."
        )
        yield Finding("warning", "sample size", (), message)
    withheld = len(target) - transfer.statuses[Status.OK]
    if withheld >= max(FEWEST, _MANY_WITHHELD * len(target)):
        message = (
            f"In use, {withheld / len(target):.0%} of these rows would get no risk, for inputs "
            "that are out of range, missing or unreadable. They are scored here all the same."
        )
        yield Finding("warning", "no risk", (), message)
    if far := [shift.name for shift in transfer.shifts if abs(shift.difference or 0) > _FAR]:
        message = (
            f"These inputs lie over half a standard deviation from where they did in fitting: "
            f"{listed(far)}. Check that they are measured in the same way."
        )
        yield Finding("warning", "shift", (), message)
