"""`evorisk evaluate`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from evorisk.cohorts.cohort import Cohort
from evorisk.cohorts.description import describe_cohort
from evorisk.columns.hints import Hints
from evorisk.errors import InputError, NotFoundError, Option, suggesting_encoding, suggestion
from evorisk.matching.finding import Finder
from evorisk.metrics.held_out import held_out
from evorisk.models.classifier import RiskClassifier
from evorisk.outcomes.labels import Labels, sides_in
from evorisk.outcomes.timing import DAYS_IN, Timing
from evorisk.outputs import Outputs
from evorisk.prediction.assessment import row_statuses
from evorisk.prediction.statuses import Status
from evorisk.prediction.table_checks import check_table
from evorisk.storage.model_file import Saved, opened, to_bytes
from evorisk.tables.spelling import each_spelled, find_column, require_column, spelled
from evorisk.validation import recalibration
from evorisk.validation.basis import Basis
from evorisk.validation.cross_validation import Validation
from evorisk.validation.effects import effects_of
from evorisk.validation.external import Transfer, is_own_cohort, transfer_audit
from evorisk.validation.folds import plan_folds
from evorisk.validation.performance import summarise
from evorisk.validation.results import Results
from evorisk.validation.shift import shifts
from evorisk.workflows.fitting import REPORTS
from evorisk.workflows.intake.contents import Contents
from evorisk.workflows.intake.descriptions import table_hints
from evorisk.workflows.intake.enrolment import study_of, subgroups_of
from evorisk.workflows.intake.preparation import Prepared, prepare
from evorisk.workflows.intake.source import Source, Table
from evorisk.workflows.intake.translating import DRAFT, translation_of
from evorisk.workflows.saved_predictions import SavedPredictions
from evorisk.workflows.scoring import risks_of_scores
from evorisk.workflows.specs.runs import EvaluateSpec, check_prevalence
from evorisk.workflows.specs.table import Names, TableOptions, TableSpec, texts

_SAVED = "model.evorisk"


def evaluate(
    model: Saved,
    table: Table,
    *,
    size: int | None = None,
    target: str | None = None,
    positive: Any = (),
    negative: Any = (),
    id: str | None = None,
    where: str | None = None,
    time: str | None = None,
    horizon: str | float | None = None,
    time_unit: str | None = None,
    competing: Any = (),
    weights: str | None = None,
    subgroups: Names = (),
    prevalence: float | None = None,
    recalibrate: bool = False,
    against: Names = (),
    save_predictions: str | PathLike[str] | None = None,
    dictionary: str | PathLike[str] | None = None,
    keep: Names = (),
    missing: Mapping[str, Any] | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    force: bool = False,
) -> Results:
    """Validate a fitted model on another cohort.

    Parameters
    ----------
    model : a fitted evorisk classifier, or path
    table : path, pandas or polars frame, or what `open_table` returns
    size : int, optional
        Use the best formula of at most this many terms.
    target, positive, negative, id, time, horizon, time_unit, competing
        As for `fit`. By default, they are the model's.
    prevalence : float, optional
        The population's share of cases, if not the table's. The figures are reweighted to it.
    recalibrate : bool
        Refit the intercept and the slope of the risks, and cross-validate the gain. The new model
        is `transfer.recalibrated.model` of the result.
    keep : list of str
        Columns to accept although they seem to be in other units or codes, or are empty.
    dictionary : path, optional
        Says which column is which, and in what unit or codes. Where that is uncertain, one is
        written in `out`, for you to complete.
    out : path, optional
        A folder for `report.html`, `results.json` and any recalibrated `model.evorisk`. If it has
        a model already, `force` moves that, with its report, to the subfolder `previous`.
    where, weights, subgroups, against, save_predictions, missing
        As for `fit`.
    sheet, header, decimal, encoding, seed, force
        As for `fit`.

    Examples
    --------
    >>> import evorisk
    >>> model = evorisk.fit(evorisk.simulate(1_000), target="Class", folds=0).model
    >>> results = evorisk.evaluate(model, evorisk.simulate(2_000, seed=1))
    >>> results.validation.model.estimates["auc"].low > 0.6
    True
    """
    options = TableOptions(
        positive=positive,
        negative=negative,
        id=id,
        where=where,
        time=time,
        horizon=horizon,
        time_unit=time_unit,
        competing=competing,
        weights=weights,
        keep=keep,
        missing=missing,
        sheet=sheet,
        header=header,
        decimal=decimal,
        encoding=encoding,
        dictionary=dictionary,
    )
    spec = EvaluateSpec(
        table=TableSpec.of(target, options),
        size=size,
        subgroups=texts(subgroups),
        prevalence=prevalence,
        recalibrate=recalibrate,
        against=texts(against),
        seed=seed,
    )
    return run_evaluate(spec, model, table, save_predictions=save_predictions, out=out, force=force)


def run_evaluate(
    spec: EvaluateSpec,
    model: Saved,
    table: Table,
    *,
    save_predictions: str | PathLike[str] | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
) -> Results:
    source, prevalence = Source.of(table), spec.prevalence
    writers = REPORTS | ({_SAVED: _local_model} if spec.recalibrate else {})
    inputs = {"model": model, "table": source.table, **spec.table.files}
    saved = SavedPredictions(save_predictions, force, inputs)
    outputs = Outputs(out, writers, force, inputs=inputs, spared=[_SAVED])
    model = opened(model, spec.size)
    model.require_disease()
    facts = model.provenance_
    if not model.has_names:
        raise InputError("evaluate finds columns by name. Fit the model on a frame, not an array.")

    contents = source.contents(
        spec.table, [*each_spelled(spec.table.id or facts.id_column), *model.text_columns_]
    )
    with suggesting_encoding(contents.sheet.encoding):
        hints = table_hints(contents.sheet, spec.table, model.columns_)
        contents = contents.eligible(_with_fitted_time(spec.table, facts.outcome.timing), hints)
        model, prepared, steps = _prepared(model, contents, spec.table, out)
    assert prepared.labels is not None
    outcomes = prepared.target
    check_prevalence(prevalence, is_plain=outcomes.is_plain)
    cohort = Cohort(prepared.whole, outcomes, prepared.all_hints)
    strata = subgroups_of(prepared, spec.subgroups)

    readings, count = model.read(cohort.table)
    readings = check_table(readings, count, spec.table.keep, "keep")
    shifted = shifts(readings)
    is_own = is_own_cohort(model, cohort.table, outcomes, shifted)
    rows = held_out(outcomes, model.cost_ratio_).reweighted(prevalence)
    risks = model.risks_of_readings(readings, count)
    validation, local = Validation(np.arange(count), rows, risks), None
    if spec.recalibrate or spec.against:
        remedy = (
            "Leave out ",
            Option("recalibrate", True) if spec.recalibrate else Option("against"),
        )
        plan = plan_folds(outcomes, recalibration.FOLDS, None, spec.seed, remedy)
        finder = _own_finder(model, contents, spec.table, prepared.labels)
        scores = risks_of_scores(spec.against, finder, outcomes, plan, prevalence)
        validation = replace(validation, scores=scores)
        if spec.recalibrate:
            local = recalibration.recalibrate(model, cohort.table, validation, plan, is_own)
    counts = np.bincount(row_statuses(model, readings, count), minlength=len(Status)).tolist()
    transfer = Transfer(shifted, dict(zip(Status, counts, strict=True)), local, is_own, steps)
    audit = transfer_audit(prepared.audit, prepared.hints.keep, transfer, outcomes)
    results = Results(
        study=study_of(prepared, cohort, audit),
        model=model,
        description=describe_cohort(
            model, cohort, prepared.columns, prepared.labels.outcome.column, prevalence, strata
        ),
        validation=summarise(validation, strata),
        prevalence=prevalence,
        transfer=transfer,
        effects=effects_of(model, Basis.of(model, cohort), is_fitted=False),
    )
    outputs.write(results)
    saved.write(prepared, each_spelled(spec.table.id) or facts.keys, validation)
    return results


def _prepared(
    model: RiskClassifier[Any], contents: Contents, spec: TableSpec, out: str | PathLike[str] | None
) -> tuple[RiskClassifier[Any], Prepared, list[str]]:
    """Read the table in the model's terms. Also return the model for it, and the steps taken."""
    facts, sheet = model.provenance_, contents.sheet
    outcome = find_column(spec.target or facts.outcome.column, sheet.table.columns)
    draft = None if out is None else Path(out, DRAFT)
    translation = translation_of(model, sheet, spec, draft, each_spelled(outcome))
    frame = translation.apply(sheet.table)
    model.read(frame.head(1).clear(1))  # Names any column that is lacking.
    target = spec.target or _fitted_target(frame, facts.outcome.column)
    model, hints = _in_local_terms(model, frame, Hints(missing=spec.missing))
    if outcome and (codes := table_hints(sheet, spec, model.columns_).missing.get(outcome)):
        hints = replace(hints, missing={**hints.missing, outcome: codes})
    sides: tuple[Sequence[str], Sequence[str]] = spec.positive, spec.negative
    if not any(sides) and outcome:
        sides = sides_in(frame[outcome], facts.outcome)
    options = TableOptions(
        positive=sides[0],
        negative=sides[1],
        id=spec.id or find_column(facts.id_column or "", frame.columns),
        use=list(hints.keep),
    )
    options |= _follow_up(spec, facts.outcome.timing, frame)
    if (time := options["time"]) and find_column(time, spec.keep):
        hints = replace(hints, keep=[*hints.keep, find_column(time, frame.columns) or time])
    translated = replace(contents, sheet=sheet._replace(table=frame))
    return model, prepare(translated, TableSpec.of(target, options), hints), translation.words


def _with_fitted_time(spec: TableSpec, fitted: Timing | None) -> TableSpec:
    if fitted is None:
        return spec
    return msgspec.structs.replace(
        spec, time=spec.time or fitted.column, competing=spec.competing or fitted.competing
    )


def _follow_up(spec: TableSpec, fitted: Timing | None, frame: pl.DataFrame) -> TableOptions:
    """A model's risks hold at its own horizon, and are judged at no other."""
    if fitted is None:
        spec.check_follow_up()
        time, horizon, unit, competing = spec.time, spec.horizon, spec.time_unit, spec.competing
    else:
        option = Option("time")
        time = require_column(spec.time or fitted.column, frame.columns, option)
        is_same = find_column(fitted.column, [time]) is not None
        unit = spec.time_unit or (fitted.unit if is_same else None)
        if not (fitted.unit or is_same or spec.horizon):
            raise InputError(
                f"The model's risks hold within {fitted.span}. Give that span with ",
                Option("horizon"),
                ".",
            )
        horizon = spec.horizon or (fitted.span if fitted.unit else spelled(fitted.horizon))
        competing = spec.competing or fitted.competing
        timing = Timing.of(time, horizon, unit)
        days = [t.horizon * DAYS_IN[t.unit] for t in (timing, fitted) if t.unit]
        is_known = len(days) == 2 or is_same
        own, then = days if len(days) == 2 else (timing.horizon, fitted.horizon)
        if is_known and abs(own / then - 1) > 0.01:
            raise InputError(
                f"The model's risks hold within {fitted.span}. Leave out ", Option("horizon"), "."
            )
    return TableOptions(
        time=time, horizon=horizon, time_unit=unit, competing=competing, weights=spec.weights
    )


def _own_finder(
    model: RiskClassifier[Any], contents: Contents, spec: TableSpec, labels: Labels
) -> Finder:
    """A score is worked out from the table as it came, whichever columns the model uses."""
    hints, table = table_hints(contents.sheet, spec, model.columns_), contents.sheet.table
    return Finder(table.filter(labels.known), hints, [labels.outcome.column])


def _fitted_target(frame: pl.DataFrame, name: str) -> str:
    if find_column(name, frame.columns) is None:
        raise NotFoundError(
            f'The table lacks the model\'s outcome, "{name}". Name its column with ',
            Option("target"),
            f". {suggestion(name, frame.columns)}",
            column=name,
        )
    return name


def _in_local_terms(
    model: RiskClassifier[Any], frame: pl.DataFrame, given: Hints
) -> tuple[RiskClassifier[Any], Hints]:
    """Teach a copy of the model this table's codes for blank, and say how it reads each column."""
    kinds, missing, changes = {}, dict(given.resolved(frame.columns).missing), {}
    described = []
    for column in model.columns_:
        if column.name in model.required_columns_:
            name = find_column(column.name, frame.columns) or column.name
            kinds[name] = column.hint
            missing[name] = (*column.missing_codes, *missing.get(name, ()))
            changes[column.name] = {"missing_codes": missing[name]}
            described.append(replace(column, name=name, missing_codes=missing[name]))
    return model.with_columns(changes), Hints(kinds, missing, list(kinds)).settled(described)


def _local_model(results: Results) -> bytes:
    assert results.transfer is not None
    assert results.transfer.recalibrated is not None
    return to_bytes(results.transfer.recalibrated.model)
