"""Everything that a run of `fit` has to say. The terminal, the JSON and the report render it."""

from dataclasses import dataclass

from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.studies.audit import Audit
from evorisk.studies.findings import Finding
from evorisk.studies.validation import Summary

_SUSPICIOUS_AUC = 0.98


@dataclass(frozen=True)
class Results:
    """A fitted model, with its audit and its validation.

    Attributes
    ----------
    source : the table's name.
    blank_outcomes, other_outcomes : rows left out of fitting.
    grouping : which rows stayed in one fold, in words.
    validation : None if it was skipped or interrupted.
    """

    source: str
    simulated: bool
    model: FormulaClassifier
    blank_outcomes: int
    other_outcomes: int
    audit: Audit
    grouping: str
    validation: Summary | None

    @property
    def findings(self) -> list[Finding]:
        """The audit's findings, and those that only the fitted model can give."""
        inputs = tuple(self.model.importance_)
        findings = list(self.audit.findings)
        if self.validation and (auc := self.validation.model.metrics.auc) > _SUSPICIOUS_AUC:
            message = (
                f"A validated AUC of {auc:.3f} is rare in medicine. Look for an input that "
                "follows from the outcome, or that was recorded after the examination."
            )
            findings.insert(0, Finding("warning", "suspicious AUC", inputs, message))
        return findings

    @property
    def scheme(self) -> str:
        if self.validation is None:
            interrupted = self.model.provenance_.interrupted
            return "Interrupted, and not validated." if interrupted else "Not validated."
        if self.validation.folds == 1:
            return f"Validated on {self.validation.rows:,} held-out rows. {self.grouping}"
        return f"Stratified {self.validation.folds}-fold cross-validation. {self.grouping}"
