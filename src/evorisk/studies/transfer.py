"""What is particular to a model's validation on another cohort."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from evorisk.arrays import Flags
from evorisk.columns.column import FEWEST
from evorisk.errors import listed
from evorisk.models.provenance import Provenance
from evorisk.models.screening import Status
from evorisk.studies.audit import Audit
from evorisk.studies.findings import Finding
from evorisk.studies.recalibration import Recalibrated
from evorisk.studies.shift import Shift

_ENOUGH = 100  # of each class, the usual least for an external validation
_FAR = 0.5  # standard deviations
_MANY_WITHHELD = 0.02


@dataclass(frozen=True)
class Transfer:
    """`statuses` counts the rows that `predict` would give each."""

    shifts: list[Shift]
    statuses: dict[Status, int]
    recalibrated: Recalibrated | None


def transfer_audit(
    audit: Audit, needed: Collection[str], transfer: Transfer, facts: Provenance, cases: Flags
) -> Audit:
    """Keep what bears on a model that is already fitted, and add what only a transfer shows."""
    kept = (f for f in audit.findings if f.topic != "sample size" and set(f.columns) <= set(needed))
    return replace(
        audit,
        columns=tuple(column for column in audit.columns if column.name in needed),
        findings=(*_findings(transfer, facts, cases), *kept),
    )


def _findings(transfer: Transfer, facts: Provenance, cases: Flags) -> Iterator[Finding]:
    counts = (len(cases), cases.sum())
    if any(c and (c.rows, c.positives) == counts for c in (facts, facts.recalibration)):
        message = (
            "This table has as many rows and cases as the one that the model was fitted on. If "
            "they are the same patients, every figure here flatters the model."
        )
        yield Finding("warning", "same cohort", (), message)
    if min(cases.sum(), (~cases).sum()) < _ENOUGH:
        message = (
            f"A validation needs at least {_ENOUGH} cases and as many non-cases to be precise."
        )
        yield Finding("warning", "sample size", (), message)
    withheld = len(cases) - transfer.statuses[Status.OK]
    if withheld >= max(FEWEST, _MANY_WITHHELD * len(cases)):
        message = (
            f"In use, {withheld / len(cases):.0%} of these rows would get no risk, for inputs that "
            "are out of range, missing or unreadable. They are scored here all the same."
        )
        yield Finding("warning", "no risk", (), message)
    if far := [shift.name for shift in transfer.shifts if abs(shift.difference or 0) > _FAR]:
        message = (
            f"These inputs lie over half a standard deviation from where they did in fitting: "
            f"{listed(far)}. Check that they are measured in the same way."
        )
        yield Finding("warning", "shift", (), message)
