"""The sentences of the methods paragraph on how the columns were prepared and the model found."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evorisk.columns.column import Column, Kind, Quantity
from evorisk.learning.sample import MOST_ROWS
from evorisk.models.additive import Hazard
from evorisk.models.classifier import RiskClassifier
from evorisk.models.estimator import TableEstimator
from evorisk.prediction.assessment import blank_marks
from evorisk.reports.sections.settings import learner_in_words, settings_in_words
from evorisk.reports.wording import SPELLED_OUT, joined, plural, quoted
from evorisk.tables.spelling import each_spelled
from evorisk.validation.results import Results

# Values of a measurement: from the first, four are cut off at each end, and from the second 0.5%.
_FOUR_CUT, _PERCENTILES = 80, 800
_SELECTIONS = {
    "cautious": "An elitist genetic algorithm that favours large subsets",
    "elitist": "An elitist genetic algorithm",
    "paper": "A genetic algorithm with roulette selection",
}
_KINDS = {
    "pressure": "a blood pressure",
    "date-dmy": "a date with the day first",
    "date-mdy": "a date with the month first",
}


def preparation_sentences(results: Results) -> Iterator[str]:
    model = results.model
    used = [column for column in model.columns_ if column.name in model.importance_]
    columns = used if results.transfer else [c for c in model.columns_ if c.inputs]
    yield from _reading(results, columns)
    yield from _clamping(columns, model.provenance_.rows)
    yield from _filling(results, columns)
    if marked := [column.name for column in blank_marks(model)]:
        yield f"The model has an indicator of blanks in {quoted(marked)}."


def fitting_sentences(model: RiskClassifier[Any]) -> Iterator[str]:
    yield from _FITTING[model.method](model)
    if isinstance(model.link_, Hazard):
        yield (
            "The model is one of proportional hazards, on follow-up cut at the horizon, with "
            "Breslow's baseline."
        )
    elif model.provenance_.outcome.timing:
        use = "was drawn as a case" if model.needs_plain_cases else "counted as a case in part,"
        yield (
            f"A row that was censored before the horizon {use} by its chance of the event in the "
            "time left, under a spline Cox model for each kind of event."
        )
    if settings := settings_in_words(model):
        yield f"The settings were: {'; '.join(settings)}."


def _reading(results: Results, columns: Sequence[Column]) -> Iterator[str]:
    for column in columns:
        if column.own_codes:
            codes = quoted(dict.fromkeys(column.own_codes))
            yield f'In "{column.name}", {codes} counted as blank.'
    if any(column.measurement and column.measurement.units for column in columns):
        yield "In known measurements, values that no living person can have counted as blank."
    names, settings = {column.name for column in columns}, results.model.get_params(deep=False)
    for name, kind in (settings.get("kinds") or {}).items():
        if name in names:
            yield f'"{name}" was read as {_KINDS.get(kind, f"a {kind}")}.'
    if kept := [name for name in each_spelled(settings.get("keep")) if name in names]:
        yield f"We chose to keep {quoted(kept)} among the candidates."


def _clamping(columns: Sequence[Column], rows: int) -> Iterator[str]:
    """State the rule of `columns.summary` as it came out for these columns. 0 and 1 need none."""
    measured = [(c, q) for c in columns for q in c.quantities if q.clamp != (0, 1)]
    if not measured:
        return
    sizes = [
        round(rows * (1 - column.blank_share - sum(column.level_shares))) for column, _ in measured
    ]
    fifth = "fifth lowest and fifth highest values"
    if max(sizes) < _FOUR_CUT:
        limits = "5th and 95th percentiles"
    elif max(sizes) < _PERCENTILES:
        limits = fifth
    else:
        limits = "0.5th and 99.5th percentiles"
        if min(sizes) < _PERCENTILES:
            limits += f", or at the {fifth} of those with under {_PERCENTILES} values"
        if any(_hardly_varies(quantity) for _, quantity in measured):
            limits += f", or at the {fifth} where those percentiles were equal"
    if min(sizes) < _FOUR_CUT <= max(sizes):
        limits += f", or at the 5th and 95th percentiles of those with under {_FOUR_CUT} values"
    yield f"Measurements were clamped at their rounded {limits}."
    if any(quantity.top is not None for _, quantity in measured):
        yield "Counts that were too numerous to make ranked above all others."


def _filling(results: Results, columns: Sequence[Column]) -> Iterator[str]:
    def fills(kinds: set[Kind], verb: str) -> str:
        numbers = [f"a blank number {verb} the rounded median"] if kinds - {"category"} else []
        levels = [f"a blank category {verb} the commonest level"] if "category" in kinds else []
        return joined(numbers + levels)

    blank = {column.kind for column in columns if column.blank_share}
    blank |= {c.kind for c in results.study.audit.columns if c.blanks and c.kind != "ignored"}
    if results.model.fills_:
        opening = "A blank was neutral" if blank else "No input was blank. In use, one is neutral"
        yield (
            f"{opening}: it scores what is expected of it, or is estimated from another input that "
            "predicts it well."
        )
    elif blank:
        yield f"{fills(blank, 'took').capitalize()} of the fitted rows."
    elif columns:
        yield f"No input was blank; in use, {fills({c.kind for c in columns}, 'takes')}."


def _hardly_varies(quantity: Quantity) -> bool:
    """Where 99% of the values are one, their spread is at most about a tenth of their range."""
    low, high = quantity.clamp
    return quantity.moments is not None and quantity.moments[1] <= 0.11 * (high - low)


def _formula(model: Any) -> Iterator[str]:
    facts = model.provenance_
    if any(term.kind == "free" for term in model.additive_.terms):
        kind = "Cox" if isinstance(model.link_, Hazard) else "logistic"
        yield f"Genetic programming evolved the terms of a {kind} model."
    else:
        yield (
            "The formula was built stepwise, under a complexity penalty, with one line, "
            "logarithm or piecewise-linear curve for each measurement. Genetic programming "
            "proposed interactions and rules, which had to hold on rows that did not suggest them."
        )
    if facts.used_teacher:
        yield (
            "In place of the outcomes, the search fitted targets from a teacher model, a blend "
            "of boosted trees and splines."
        )
    elif facts.used_teacher is not None:
        yield "The search fitted the outcomes themselves."
    yield "Weights were fitted by penalised likelihood, with no class weights."
    if facts.cut_from is not None:
        yield (
            f"The formula was then cut down from {plural(facts.cut_from, 'terms')} to the best "
            f"one of {plural(model.n_terms_, 'terms')} that the search had found."
        )


def _stack(model: Any) -> Iterator[str]:
    if (selector := model.selector) is not None:
        if isinstance(selector, TableEstimator):
            settings = "; ".join(settings_in_words(selector))
            name = f"{_SELECTIONS[selector.get_params()['algorithm']]} ({settings})"
        else:
            name = _SELECTIONS[selector]
        yield f"{name} selected the columns."
    learners = [model.learners] if isinstance(model.learners, str) else model.learners
    folds = model.model_.folds
    named = joined(map(learner_in_words, learners))
    yield (
        f"We fitted {named} on {plural(len(folds), 'inner folds')}, and a logistic layer to the "
        "out-of-fold scores (after Tan and others, 2022)."
    )
    if any(fold.terms for fold in folds):
        yield "Learners other than a formula also got the evolved terms of a formula as inputs."
    if model.provenance_.rows > MOST_ROWS:
        yield f"The stack was fitted on a random draw of {MOST_ROWS:,} rows."


def _tree(model: Any) -> Iterator[str]:
    yield (
        f"{SPELLED_OUT['CSGP'].capitalize()} (CSGP) evolved one expression for the least cost of "
        "its errors (after Tarekegn, 2024), and a rising piecewise-linear logistic fit turned its "
        "values into risks."
    )


def _scorecard(model: Any) -> Iterator[str]:
    aim = "its errors and its tests" if model.prices else "its errors, preferring fewer columns"
    yield (
        f"A {SPELLED_OUT['CSGA']} (CSGA) evolved a scorecard with whole points for the least cost "
        f"of {aim} (after Tarekegn, 2024), and a logistic fit gave each total a risk."
    )


def _network(model: Any) -> Iterator[str]:
    yield "A convolutional network was fitted to z-scores."


def _machine(model: Any) -> Iterator[str]:
    yield "A support vector machine was fitted to z-scores, and calibrated on inner folds."


_FITTING: dict[str, Callable[[Any], Iterator[str]]] = {
    "formula": _formula,
    "stacking": _stack,
    "csgp": _tree,
    "csga": _scorecard,
    "cnn": _network,
    "svm": _machine,
}
