"""Where a model came from."""

from dataclasses import dataclass, field, replace

from evorisk.metrics.measures import Metrics
from evorisk.outcomes.labels import YES, Outcome
from evorisk.prediction.fingerprint import Fingerprint
from evorisk.tables.spelling import folded

_NO_DISEASE = {"case", "class", "event", "label", "outcome", "status", "target", "y"}


@dataclass(frozen=True)
class Recalibration:
    """The log odds became `intercept` plus `slope` times the old ones, on this many patients."""

    intercept: float
    slope: float
    rows: int
    positives: int
    fingerprint: Fingerprint | None = None


@dataclass(frozen=True)
class Provenance:
    """Facts of a fit that travel with the model.

    Attributes
    ----------
    version : of evorisk.
    seed : of the search.
    id_column, validation, auc_by_size : known only where the whole `fit` workflow made the model.
    prevalence : the share of cases to which the risks were shifted, if they were.
    recalibration : the last refit of the risks to other patients, which `validation` then is of.
    keys : the columns that may be carried into results, the best first.
    usual_missing : the share of the importance that only one fitted row in a hundred lacked.
    fingerprint : of the fitted rows, by which they can be known again.
    used_teacher : whether a formula's search fitted the teacher model, if that is known.
    incidence : the share of cases, where censoring or weights make it differ from the counts'.
    where : the condition that the fitted rows met, and so whom the model is for.
    title : the name that its maker gave it.
    cut_from : the terms that a formula had before it was cut down to a smaller size.
    """

    version: str
    seed: int
    rows: int
    positives: int
    outcome: Outcome
    interrupted: bool = False
    id_column: str | None = None
    validation: Metrics | None = None
    auc_by_size: dict[int, float] = field(default_factory=dict)
    prevalence: float | None = None
    recalibration: Recalibration | None = None
    keys: tuple[str, ...] = ()
    usual_missing: float = 0.0
    fingerprint: Fingerprint | None = None
    used_teacher: bool | None = None
    cut_from: int | None = None
    where: str | None = None
    incidence: float | None = None
    title: str | None = None

    @property
    def heading(self) -> str:
        """What a page about the model is called."""
        return self.title or f"Risk of {self._disease}"

    @property
    def subheading(self) -> str:
        """What the title may not have said. A column called "Class" names no disease."""
        if not self.title:
            return ""
        if folded(self.outcome.column) in _NO_DISEASE and self._disease == self.outcome.title:
            return f"Risk within {self.outcome.timing.span}" if self.outcome.timing else ""
        return f"Risk of {self._disease}"

    @property
    def _disease(self) -> str:
        """What the risk is of, and by when. A label such as "Yes" adds nothing to the column's."""
        outcome = self.outcome
        if not outcome.negative:
            return str(outcome)
        if YES.issuperset(map(folded, outcome.positive)):
            return outcome.title
        return replace(outcome, column=f"{' or '.join(outcome.positive)} ({outcome.column})").title

    @property
    def assumed_prevalence(self) -> float:
        """The share of people whom the risks take to have the disease."""
        cohort = self.recalibration or self
        return self.prevalence or self.incidence or cohort.positives / cohort.rows

    def __str__(self) -> str:
        if self.validation:
            there = " there" if self.recalibration else ""
            state = f"Its validated AUC{there} is {self.validation.auc:.3f}."
        elif self.cut_from and self.auc_by_size:
            state = f"It was cut down from {self.cut_from} terms, and only its AUC is validated."
        elif self.interrupted:
            state = "It was interrupted, and is not validated."
        else:
            state = "It is not validated."
        cohort = f"{self.rows:,} rows with {self.positives:,} cases"
        if local := self.recalibration:
            state = f"It was recalibrated on {local.rows:,} rows. {state}"
        if local or self.prevalence:
            state += f" Its risks assume that {self.assumed_prevalence:.1%} of people are cases."
        if self.where:
            state += f" It is only for people with {self.where}."
        name = f' "{self.title}"' if self.title else ""
        return f"The model{name} was fitted on {cohort} ({self.outcome}). {state}"
