"""A paper's methods paragraph, which says what this run did."""

from collections.abc import Iterator
from importlib.metadata import version

from evorisk.glm.spline_model import KNOTS
from evorisk.reports.document import Block
from evorisk.reports.masking import counted
from evorisk.reports.sections.procedure import fitting_sentences, preparation_sentences
from evorisk.reports.summary import cost_sentence
from evorisk.reports.wording import plural, quoted
from evorisk.validation.procedure import INNER_FOLDS
from evorisk.validation.recalibration import FOLDS
from evorisk.validation.results import Results

_RATIO_INTERVALS = {
    "bootstrap": (
        "come from the spread of those refits, each projected onto the formula's own terms"
    ),
    "naive": "are naive, in that they take the terms as given",
}


def methods_blocks(results: Results) -> Iterator[Block]:
    parts = (_data, _model, _threshold, _validation, _further, _software)
    yield " ".join(sentence for part in parts for sentence in part(results))


def _data(results: Results) -> Iterator[str]:
    study = results.study
    yield (
        f"We analysed {study.rows:,} rows of {study.patients:,} patients, with "
        f"{plural(study.positives, 'cases')} ({study.outcome})."
    )
    for why, count in (("a blank", study.blank_outcomes), ("another", study.other_outcomes)):
        if count:
            yield f"Rows with {why} outcome were left out ({counted(count)})."


def _model(results: Results) -> Iterator[str]:
    model, facts = results.model, results.model.provenance_
    if results.transfer:
        yield f"The model came from {facts.rows:,} rows with {plural(facts.positives, 'cases')}."
    else:
        offered = sum(column.kind != "ignored" for column in results.study.audit.columns)
        yield f"The candidate predictors were {plural(offered, 'columns')}."
    yield from preparation_sentences(results)
    yield from fitting_sentences(model)
    yield f"The model uses {plural(len(model.importance_), 'columns')}."
    if local := facts.recalibration:
        yield f"Its intercept and slope had been refitted on {local.rows:,} rows."
    if facts.prevalence:
        yield f"Its log odds were shifted to a prevalence of {facts.prevalence:.1%}."


def _threshold(results: Results) -> Iterator[str]:
    if results.sensitivity:
        yield (
            f"The cost ratio is the least that flags {100 * results.sensitivity:g}% of the cases, "
            f"both in {INNER_FOLDS} inner folds and on the fitted rows."
        )
    yield cost_sentence(results.model.cost_ratio_)


def _validation(results: Results) -> Iterator[str]:
    if (summary := results.validation) is None:
        stopped = results.model.provenance_.interrupted
        yield f"The {'run was interrupted, and the ' if stopped else ''}model was not validated."
        return
    yield results.scheme if summary.folds == 1 else f"Validation: {results.scheme}"
    if results.same_cohort:
        yield (
            "They seem to include the rows that it was fitted on, so the figures are of apparent "
            "performance, and do not show how it does on new patients."
        )
    if summary.baselines:
        kind = "Cox" if results.study.outcome.timing else "logistic"
        steps = "Every step that learns from data"
        if results.sensitivity:
            steps += ", the choice of the cost ratio included,"
        where = "in each training set" if summary.folds > 1 else "without the held-out rows"
        yield (
            f"{steps} was repeated {where}. A ridge {kind} regression and one with restricted "
            f"cubic splines of {KNOTS} knots were fitted there for comparison."
        )
    if summary.folds > 1:
        yield "The AUC is a weighted mean over the test sets, and other figures pool their rows."
    if timing := results.study.outcome.timing:
        yield (
            f"Figures are at {timing.span}, with inverse weights from the Kaplan-Meier curve of "
            "censoring, which the intervals take as given. The AUC is the cumulative/dynamic one."
        )
    if results.study.weights:
        yield f'Rows had the sampling weights in "{results.study.weights}".'
    if results.prevalence:
        yield f"Rows were weighted to a prevalence of {results.prevalence:.1%}."
    within = " summed within patients" if results.study.patients < results.study.rows else ""
    yield (
        f"The 95% intervals come from influence functions{within} (DeLong's method for the AUC, "
        "the sandwich estimator for calibration), in Wilson's form for shares."
    )
    if summary.subgroups:
        yield f"Performance was also assessed in subgroups by {quoted(summary.subgroups)}."


def _further(results: Results) -> Iterator[str]:
    if stability := results.stability:
        yield (
            f"Stability was assessed by refitting on {stability.refits:,} bootstrap samples of "
            "patients, stratified by outcome."
        )
    if (effects := results.effects) and effects.intervals:
        yield f"Intervals for the {effects.ratio.lower()}s {_RATIO_INTERVALS[effects.intervals]}."
    if results.validation and (scores := results.validation.against.values()):
        yield (
            f"The model was compared with {quoted(score.title for score in scores)}, recalibrated "
            "within the folds, on the rows that had every input."
        )
    if results.transfer and results.transfer.recalibrated:
        yield f"The intercept and slope were refitted, and the gain tested in {FOLDS} folds."


def _software(results: Results) -> Iterator[str]:
    facts = results.model.provenance_
    yield f"The model was fitted with evorisk {facts.version} and the seed {facts.seed}."
    if results.transfer:
        yield f"It was evaluated with evorisk {version('evorisk')}."
    yield f"The SHA-256 checksum of the data ({results.study.source}) is {results.study.checksum}."
