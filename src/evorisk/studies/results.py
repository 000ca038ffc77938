"""Everything that `fit` and `compare` have to say. The terminal, files and pages render it."""

from dataclasses import dataclass
from typing import Any

from evorisk.columns.outcome import Outcome
from evorisk.models.base import RiskClassifier
from evorisk.studies.audit import Audit
from evorisk.studies.comparison import Entry
from evorisk.studies.correlation import Correlations
from evorisk.studies.findings import Finding
from evorisk.studies.validation import Summary, scheme_sentence

_SUSPICIOUS_AUC = 0.98


@dataclass(frozen=True)
class Study:
    """Who was studied.

    Attributes
    ----------
    source : the table's name.
    blank_outcomes, other_outcomes : rows left out.
    grouping : which rows stayed in one fold, in words.
    """

    source: str
    outcome: Outcome
    rows: int
    positives: int
    blank_outcomes: int
    other_outcomes: int
    audit: Audit
    grouping: str
    id_column: str | None


@dataclass(frozen=True)
class Comparison:
    """Methods on the same folds. `reference` names the entry that the others are held against."""

    study: Study
    seed: int
    cost_ratio: float
    scheme: str
    entries: list[Entry]
    reference: str
    correlations: Correlations


@dataclass(frozen=True)
class Results:
    """A fitted model, with its validation, which is None if it was skipped or interrupted."""

    study: Study
    simulated: bool
    model: RiskClassifier[Any]
    validation: Summary | None

    @property
    def findings(self) -> list[Finding]:
        """The audit's findings, and those that only the fitted model can give."""
        inputs = tuple(self.model.importance_)
        findings = list(self.study.audit.findings)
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
        scheme = scheme_sentence(self.validation.folds, self.validation.rows)
        return f"{scheme} {self.study.grouping}"
