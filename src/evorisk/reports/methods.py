"""A paper's methods paragraph, filled in from the run."""

from collections.abc import Iterator
from importlib.metadata import version

from evorisk.models.splines import KNOTS
from evorisk.reports.document import Block
from evorisk.reports.masking import counted
from evorisk.reports.summary import cost_sentence
from evorisk.reports.wording import METHODS, plural
from evorisk.studies.procedure import INNER_FOLDS
from evorisk.studies.recalibration import FOLDS
from evorisk.studies.results import Results

# These are told in words, or cannot change a result.
_UNLISTED = ("cost_ratio", "pos_label", "random_state", "n_jobs")


def methods_blocks(results: Results) -> Iterator[Block]:
    parts = (_data, _model, _threshold, _validation, _software)
    yield " ".join(sentence for part in parts for sentence in part(results))


def _data(results: Results) -> Iterator[str]:
    study = results.study
    yield (
        f"We analysed {study.rows:,} rows of {study.patients:,} patients, with "
        f"{counted(study.positives)} cases ({study.outcome})."
    )
    if lost := study.blank_outcomes + study.other_outcomes:
        yield f"Rows with a blank or unclassified outcome were left out ({counted(lost)})."


def _model(results: Results) -> Iterator[str]:
    model, facts = results.model, results.model.provenance_
    if results.transfer:
        yield f"The model came from {facts.rows:,} rows with {counted(facts.positives)} cases."
        if local := facts.recalibration:
            yield f"Its intercept and slope had been refitted on {local.rows:,} further rows."
    else:
        offered = sum(column.kind != "ignored" for column in results.study.audit.columns)
        yield f"The candidate predictors were {plural(offered, 'columns')}."
    yield (
        "Measurements were clamped at their rounded 0.5th and 99.5th percentiles. Blanks took the "
        "median or the commonest category, and could enter as indicators."
    )
    yield METHODS[model.method].finding
    yield f"The model uses {plural(len(model.importance_), 'columns')}."
    if facts.prevalence:
        yield f"Its log odds were shifted to a prevalence of {facts.prevalence:.1%}."


def _threshold(results: Results) -> Iterator[str]:
    if results.sensitivity:
        yield (
            f"The cost ratio is the least that flags {100 * results.sensitivity:g}% of the cases, "
            f"both in {INNER_FOLDS} inner folds and on the fitted rows. Each fold chose its own."
        )
    yield cost_sentence(results.model.cost_ratio_)


def _validation(results: Results) -> Iterator[str]:
    yield f"Validation: {results.scheme}"
    if (summary := results.validation) is None:
        return
    if summary.baselines:
        yield (
            "Every step that learns from data was repeated in each training set, as were a ridge "
            f"logistic regression and one with restricted cubic splines of {KNOTS} knots. The AUC "
            "is a weighted mean over the test sets, and other figures pool their rows."
        )
    if results.prevalence:
        yield f"Rows were weighted to a prevalence of {results.prevalence:.1%}."
    yield (
        "The 95% intervals come from influence functions summed within patients (DeLong's method "
        "for the AUC, the sandwich estimator for calibration), in Wilson's form for shares."
    )
    if stability := results.stability:
        yield (
            f"Stability was assessed by refitting on {stability.refits:,} bootstrap samples of "
            "patients, stratified by outcome."
        )
    if results.transfer and results.transfer.recalibrated:
        yield f"The intercept and slope were refitted, and the gain tested in {FOLDS} folds."


def _software(results: Results) -> Iterator[str]:
    model, facts = results.model, results.model.provenance_
    settings = ", ".join(
        f"{name}={value}"
        for name, value in model.get_params(deep=False).items()
        if name not in _UNLISTED and value not in (None, {}, [], ())
    )
    yield f"The model was fitted with evorisk {facts.version} (seed {facts.seed}; {settings})."
    if results.transfer:
        yield f"It was evaluated with evorisk {version('evorisk')}."
    yield f"The SHA-256 checksum of the data ({results.study.source}) is {results.study.checksum}."
