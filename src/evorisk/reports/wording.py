"""What the report calls each figure and each method, and how it writes an estimate."""

from typing import NamedTuple

from evorisk.scoring.intervals import Estimate

NOT_ESTIMABLE = "not estimable"
BASELINES = {"logistic": "Logistic regression", "spline_logistic": "Spline logistic"}

# Each figure's name and format.
FIGURES = {
    "auc": ("AUC", ".3f"),
    "average_precision": ("Average precision", ".3f"),
    "brier": ("Brier score", ".4f"),
    "calibration_intercept": ("Calibration intercept", ".2f"),
    "calibration_slope": ("Calibration slope", ".2f"),
    "observed_over_expected": ("Observed over expected", ".2f"),
    "sensitivity": ("Sensitivity", ".1%"),
    "specificity": ("Specificity", ".1%"),
    "precision": ("Precision (PPV)", ".1%"),
    "negative_predictive_value": ("Negative predictive value", ".1%"),
    "accuracy": ("Accuracy", ".1%"),
    "f1": ("F1", ".1%"),
    "flagged": ("Share flagged", ".1%"),
    "cost": ("Cost per person", ".3f"),
    "net_benefit": ("Net benefit", ".4f"),
}


class Method(NamedTuple):
    """A kind of model, what it is made of, how to read it, and how it is found."""

    noun: str
    parts: str
    reading: str
    finding: str


_EXACT = "This text is the model, digit for digit."
_CONDITIONS = "A condition counts as 1 if it holds and 0 if not, and log is the natural logarithm."
_OPAQUE = "It cannot be read as a formula can. The plots below show what each column does."
METHODS = {
    "formula": Method(
        "formula",
        "terms",
        f"The largest effect comes first. {_EXACT} {_CONDITIONS}",
        "Genetic programming evolved the terms of a logistic model, under a charge for each "
        "symbol. With under 4,000 of the rarer class, it could fit a blend of boosted trees and "
        "splines in place of the outcomes. Weights were fitted by penalised likelihood, with no "
        "class weights.",
    ),
    "stacking": Method(
        "stack of learners",
        "columns",
        "Each learner was fitted once without each fold of the rows, and its scores on those "
        f"folds gave it its weight. {_OPAQUE}",
        "A genetic algorithm selected columns, primary learners were fitted on inner folds, and a "
        "logistic layer was fitted to their out-of-fold scores (after Tan and others, 2022).",
    ),
    "csgp": Method(
        "tree",
        "summands",
        "The tree gives a value, which becomes a score along straight lines between the listed "
        f"points. {_EXACT} {_CONDITIONS}",
        "Genetic programming evolved one expression for the least cost of its errors (after "
        "Tarekegn, 2024), and a rising piecewise-linear logistic fit turned its values into risks.",
    ),
    "csga": Method(
        "scorecard",
        "lines",
        f"Add the points of each line that holds, and look up the risk of the total. {_EXACT}",
        "A genetic algorithm evolved a scorecard with whole points for the least cost of its "
        "errors and tests (after Tarekegn, 2024), and a logistic fit gave each total a risk.",
    ),
    "cnn": Method(
        "neural network", "columns", _OPAQUE, "A convolutional network was fitted to z-scores."
    ),
    "svm": Method(
        "support vector machine",
        "columns",
        _OPAQUE,
        "A support vector machine was fitted to z-scores, and calibrated on inner folds.",
    ),
}


def shown(found: dict[str, Estimate], name: str, *, signed: bool = False) -> str:
    """Write a figure with its interval, such as `0.812 (0.790 to 0.832)`."""
    if (estimate := found.get(name)) is None:
        return NOT_ESTIMABLE
    style = "+" * signed + "z" + FIGURES[name][1]
    value, low, high = (format(x, style) for x in (estimate.value, estimate.low, estimate.high))
    return typeset(f"{value} ({low.rstrip('%')} to {high.rstrip('%')})")


def typeset(numbers: str) -> str:
    return numbers.replace("-", "−")


def in_deviations(difference: float | None, otherwise: str) -> str:
    return otherwise if difference is None else typeset(f"{difference:+z.2f}")


def plural(count: int, nouns: str) -> str:
    return f"{count:,} {nouns[:-1] if count == 1 else nouns}"
