"""All that `fit`, `evaluate` and `compare` have to say. The terminal and the files render it."""

from dataclasses import dataclass
from typing import Any

from evorisk.auditing.audit import Audit
from evorisk.auditing.findings import Finding
from evorisk.cohorts.description import CohortDescription
from evorisk.models.classifier import RiskClassifier
from evorisk.outcomes.labels import Outcome
from evorisk.validation.bootstrap import Stability
from evorisk.validation.effects import Effects
from evorisk.validation.external import SAME_COHORT, Transfer
from evorisk.validation.folds import scheme_sentence
from evorisk.validation.performance import Summary

_SUSPICIOUS_AUC = 0.98
_FEWEST_TESTED = 20


@dataclass(frozen=True)
class Study:
    """Who was studied.

    Attributes
    ----------
    source : the table's name.
    checksum : the SHA-256 of the file, or of a frame's cells.
    blank_outcomes, other_outcomes : rows left out.
    exclusions : the rows that were left out before those, by each part of `where`.
    incidence : the share of cases, where censoring or the column of `weights` changes it.
    grouping : which rows stayed in one fold, in words.
    """

    source: str
    checksum: str
    outcome: Outcome
    rows: int
    positives: int
    patients: int
    blank_outcomes: int
    other_outcomes: int
    audit: Audit
    grouping: str
    id_column: str | None
    exclusions: dict[str, int]
    incidence: float | None
    weights: str | None

    @property
    def where(self) -> str | None:
        return " and ".join(self.exclusions) or None


@dataclass(frozen=True)
class Results:
    """A fitted model, with its validation, which is None if it was skipped or interrupted.

    Attributes
    ----------
    sensitivity, prevalence, split_by : as they were asked for.
    stability : from `fit` with `bootstrap`.
    transfer : from `evaluate`.
    effects : for a formula of curves, what each line does to the odds.
    """

    study: Study
    model: RiskClassifier[Any]
    description: CohortDescription
    validation: Summary | None
    simulated: bool = False
    sensitivity: float | None = None
    prevalence: float | None = None
    split_by: str | None = None
    stability: Stability | None = None
    transfer: Transfer | None = None
    effects: Effects | None = None

    @property
    def findings(self) -> list[Finding]:
        """The audit's findings, and those that only the fitted model can give.

        That the rows seem to be the fitted ones bears on every other, and so comes first.
        """
        inputs = tuple(self.model.importance_)
        findings = list(self.study.audit.findings)
        if self.validation and (auc := self.validation.model.metrics.auc) > _SUSPICIOUS_AUC:
            figure = "An AUC" if self.transfer else "A validated AUC"
            message = (
                f"{figure} of {auc:.3f} is rare in medicine. Look for an input that "
                "follows from the outcome, or that was recorded after the examination."
            )
            findings.insert(0, Finding("warning", "suspicious AUC", inputs, message))
        if self.validation and self.validation.rarer < _FEWEST_TESTED and not self.transfer:
            message = (
                f"The test rows hold under {_FEWEST_TESTED} cases or non-cases, so every figure is "
                "very uncertain. Read the intervals."
            )
            findings.insert(0, Finding("warning", "few tested", (), message))
        return sorted(findings, key=lambda finding: finding.topic != SAME_COHORT)

    @property
    def same_cohort(self) -> bool:
        """Whether `evaluate` seems to have been given rows that the model was fitted on."""
        return any(f.topic == SAME_COHORT and f.level == "warning" for f in self.findings)

    @property
    def scheme(self) -> str:
        if self.validation is None:
            interrupted = self.model.provenance_.interrupted
            return "Interrupted, and not validated." if interrupted else "Not validated."
        if self.transfer:
            return f"The model was applied unchanged to {self.validation.rows:,} rows."
        scheme = scheme_sentence(self.validation.folds, self.validation.rows)
        if self.split_by:
            scheme = f'Each value of "{self.split_by}" was left out in turn, with its patients.'
        grouping = self.study.grouping
        if self.validation.folds == 1:
            grouping = grouping.replace("in one fold", "on one side of the split")
        return f"{scheme} {grouping}"
