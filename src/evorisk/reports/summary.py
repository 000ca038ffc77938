"""The sentences and figures that the terminal and the page have in common."""

from evorisk.scoring.metrics import Metrics
from evorisk.studies.results import Results
from evorisk.studies.validation import Summary

SIMULATED = "These rows are simulated. No one in them is real, and the formula is not for patients."
QUESTION = "Were all of these known at the examination? Drop any that came later, and fit again."
_ROWS = {
    "auc": ("AUC", ".3f"),
    "sensitivity": ("Sensitivity", ".1%"),
    "specificity": ("Specificity", ".1%"),
    "precision": ("Cases among the flagged", ".1%"),
    "flagged": ("Share flagged", ".1%"),
    "brier": ("Brier score", ".3f"),
    "cost": ("Cost per person", ".3f"),
}


def cohort_sentence(results: Results) -> str:
    facts = results.model.provenance_
    sentence = (
        f"{facts.rows:,} rows, of which {facts.positives:,} ({facts.positives / facts.rows:.1%}) "
        f"are cases: {facts.outcome}."
    )
    if results.blank_outcomes:
        sentence += f" Left out for a blank outcome: {results.blank_outcomes:,}."
    if results.other_outcomes:
        sentence += f" Left out for another value: {results.other_outcomes:,}."
    return sentence


def cost_sentence(results: Results) -> str:
    model = results.model
    sentence = (
        f"A false alarm costs 1 and a missed case {model.cost_ratio_:.4g}, so a risk above "
        f"{model.threshold_:.3g} is flagged."
    )
    if summary := results.validation:
        sentence += (
            f" Flagging everyone would cost {summary.cost_flagging_all:.3f} per person, and "
            f"flagging no one {summary.cost_flagging_none:.3f}."
        )
    return sentence


def metric_rows(summary: Summary) -> list[tuple[str, str, str]]:
    """Return each metric's name, and its value for the model and for logistic regression."""

    def shown(metrics: Metrics, field: str, style: str) -> str:
        value = getattr(metrics, field)
        return "not estimable" if value is None else format(value, style)

    both = (summary.model.metrics, summary.logistic.metrics)
    return [
        (name, shown(both[0], field, style), shown(both[1], field, style))
        for field, (name, style) in _ROWS.items()
    ]
