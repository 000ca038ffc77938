"""`evorisk fit`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, Unpack

from evorisk.arrays import Integers
from evorisk.cohorts.cohort import Cohort
from evorisk.cohorts.description import describe_cohort
from evorisk.cohorts.strata import Strata, strata_of
from evorisk.errors import Option
from evorisk.matching.finding import Finder
from evorisk.metrics.costs import resolve_cost_ratio
from evorisk.models.methods import METHODS
from evorisk.outputs import Outputs
from evorisk.reports.record import to_json
from evorisk.reports.report import report_page
from evorisk.runtime.run import Progress, Stages
from evorisk.storage.model_file import to_bytes
from evorisk.tables.spelling import require_column
from evorisk.validation.basis import Basis
from evorisk.validation.bootstrap import refit_on_resamples
from evorisk.validation.cross_validation import Variants, validate
from evorisk.validation.effects import effects_of
from evorisk.validation.folds import plan_folds, plan_sites
from evorisk.validation.performance import summarise
from evorisk.validation.procedure import Procedure, finished
from evorisk.validation.results import Results
from evorisk.workflows.intake.enrolment import enrol, subgroups_of
from evorisk.workflows.intake.preparation import Prepared
from evorisk.workflows.intake.prices import price_settings
from evorisk.workflows.intake.source import Source, Table
from evorisk.workflows.saved_predictions import SavedPredictions
from evorisk.workflows.scoring import risks_of_scores
from evorisk.workflows.specs.runs import FOLDS, FitSpec, PriceList, plain_prices
from evorisk.workflows.specs.table import Names, TableOptions, TableSpec, texts

REPORTS: dict[str, Callable[[Results], bytes]] = {
    "report.html": report_page,
    "results.json": to_json,
}
OUTPUTS = REPORTS | {"model.evorisk": lambda results: to_bytes(results.model)}


class Interrupted(KeyboardInterrupt):
    """A run was stopped with a model to keep. `results` holds it, as does any `folder`."""

    def __init__(self, results: Results, folder: Path | None) -> None:
        super().__init__(f"The model so far is saved in {folder}." if folder else "")
        self.results, self.folder = results, folder


def fit(
    table: Table,
    *,
    target: str,
    title: str | None = None,
    cost: float | str = "balanced",
    sensitivity: float | None = None,
    prevalence: float | None = None,
    method: str = "formula",
    settings: Mapping[str, Any] | None = None,
    prices: PriceList | None = None,
    folds: int = FOLDS,
    holdout: float | None = None,
    split_by: str | None = None,
    subgroups: Names = (),
    bootstrap: int = 0,
    against: Names = (),
    available_in: Table | None = None,
    save_predictions: str | PathLike[str] | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    simulated: bool = False,
    progress: Progress = lambda stage, share: None,
    cancel: Event | None = None,
    **options: Unpack[TableOptions],
) -> Results:
    """Fit a model on all rows, then cross-validate the whole procedure.

    On Ctrl-C the best model so far is written to `out`, marked as interrupted and not validated.
    If `out` holds an older run, that stays, and the new one goes in the subfolder `interrupted`.

    Parameters
    ----------
    table : path, pandas or polars frame, or what `open_table` returns
    target : str
        The outcome's column.
    title : str, optional
        The model's name in the report and in every export. It can say whom the model is for.
    cost : float or "balanced"
        How many false alarms one missed case costs.
    sensitivity : float, optional
        In place of `cost`: the share of cases to flag. Inner folds find the ratio that does so.
    prevalence : float, optional
        The population's share of cases, if not the table's. Risks and figures are moved to it.
    method : "formula", "stacking", "csgp" or "csga"
    settings : dict, optional
        Parameters of the method's estimator, such as ``{"max_items": 6}``.
    prices : path or dict, optional
        For "formula" and "csga": a table of column, price and panel, or as the estimator takes.
    folds : int
        0 skips validation.
    holdout : float, optional
        Validate on this share of the rows instead.
    split_by : str, optional
        Validate by leaving out each value of this column instead, or each year of a date.
    subgroups : str or list of str
        Columns within whose values, or bands, the model is also judged.
    bootstrap : int
        How many times to refit on a resample, to show the model's stability.
    against : str or list of str
        Scores to judge beside the model: a name from `scores`, or ``"NAME=EXPRESSION"``.
    available_in : path or frame, optional
        Use only the measurements that this other table has too.
    save_predictions : path, optional
        A `.csv` or `.xlsx` file for each tested row's validated risks, with its key and its fold.
    out : path, optional
        A folder for `model.evorisk`, `report.html` and `results.json`.
    simulated : bool
        Say in every output that the rows are not real.
    progress : callable
        Called with the name of a stage and the share of it that is done.
    cancel : threading.Event, optional
        Setting it, from any thread, acts as Ctrl-C does.
    **options
        `where`, `positive`, `negative`, `id`, `drop`, `use`, `keep`, `kinds`, `missing`, `sheet`,
        `header`, `decimal`, `encoding`, `dictionary`, `catalogue`, `time`, `horizon`, `time_unit`,
        `competing` and `weights`, as on the command line.

    Examples
    --------
    >>> import evorisk
    >>> results = evorisk.fit(evorisk.simulate(1_000), target="Class", cost=9, folds=2)
    >>> results.model.threshold_, results.validation.model.metrics.auc > 0.6
    (0.1, True)
    """
    spec = FitSpec(
        table=TableSpec.of(target, options),
        cost=cost,
        sensitivity=sensitivity,
        prevalence=prevalence,
        method=method,
        settings=dict(settings or {}),
        prices=plain_prices(prices),
        folds=folds,
        holdout=holdout,
        split_by=split_by,
        subgroups=texts(subgroups),
        bootstrap=bootstrap,
        against=texts(against),
        seed=seed,
        threads=threads,
        simulated=simulated,
        title=title,
    )
    return run_fit(
        spec,
        table,
        available_in=available_in,
        save_predictions=save_predictions,
        out=out,
        force=force,
        progress=progress,
        cancel=cancel,
    )


def run_fit(
    spec: FitSpec,
    table: Table,
    *,
    available_in: Table | None = None,
    save_predictions: str | PathLike[str] | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    progress: Progress = lambda stage, share: None,
    cancel: Event | None = None,
) -> Results:
    source, stages = Source.of(table), Stages(spec.seed, spec.threads, progress, cancel)
    inputs = {"table": source.table, "prices file": spec.prices, **spec.table.files}
    inputs["other table"] = None if available_in is None else Source.of(available_in).table
    outputs = Outputs(out, OUTPUTS, force, inputs=inputs)
    if save_predictions is not None:
        spec.require_validation(Option("save_predictions"))
    saved = SavedPredictions(save_predictions, force, inputs)
    stages.announce("Reading the table")
    prepared = source.prepared(spec.table, spec.split_by, available_in)
    cohort, study = enrol(prepared)
    strata = subgroups_of(prepared, spec.subgroups)
    plan, sites = _plan(spec, prepared, cohort)

    finder = Finder(prepared.whole, prepared.all_hints)
    scores = (
        []
        if plan is None
        else risks_of_scores(spec.against, finder, cohort.target, plan, spec.prevalence)
    )

    kind = METHODS[spec.method]
    estimator = kind(random_state=spec.seed, n_jobs=spec.threads, **cohort.hints.parameters)
    if follow_up := cohort.target.follow_up:
        estimator.set_params(horizon=follow_up.horizon)
    estimator.set_params(**spec.settings, **price_settings(spec.prices, cohort, study))
    ratio = resolve_cost_ratio(spec.cost, cohort.target, spec.prevalence)
    procedure = Procedure(estimator, ratio, spec.sensitivity, spec.prevalence)
    stages.announce("Starting the search")

    model = procedure.fit(cohort, stages.run("Fitting"))
    risks, validation, stability, interrupted = None, None, None, False
    basis = None
    try:
        basis = Basis.of(model, cohort)
        finished(model)
        if plan is not None:
            run = stages.run("Validating")
            risks = validate(procedure, cohort, plan, model.cost_ratio_, run, Variants.of(model))
            risks = replace(risks, scores=scores)
            validation = summarise(risks, strata, sites)
        if spec.bootstrap:
            run = stages.run("Refitting on resamples")
            stability = refit_on_resamples(procedure, cohort, model, basis, spec.bootstrap, run)
    except KeyboardInterrupt:
        interrupted = True

    model = model.with_provenance(
        interrupted=interrupted and validation is None,
        outcome=study.outcome,
        where=study.where,
        title=" ".join((spec.title or "").split()) or None,
        id_column=study.id_column,
        keys=prepared.keys,
        validation=validation.model.metrics if validation else None,
        auc_by_size=validation.auc_by_size if validation else {},
    )

    run, outcome = stages.run("Writing the report"), study.outcome.column
    divisions = [*strata, sites] if sites else strata

    def written() -> tuple[Results, Path | None]:
        results = Results(
            study=study,
            model=model,
            description=describe_cohort(
                model, cohort, prepared.columns, outcome, spec.prevalence, divisions
            ),
            validation=validation,
            simulated=spec.simulated,
            sensitivity=spec.sensitivity,
            prevalence=spec.prevalence,
            split_by=sites.column if sites else None,
            stability=stability,
            effects=effects_of(
                model,
                basis,
                is_fitted=True,
                refits=stability.weights if stability else (),
                recurrence=risks.recurrence if risks and validation else None,
            ),
        )
        folder = outputs.write(results, interrupted=interrupted or run.stop.is_set())
        if risks and validation:
            saved.write(prepared, prepared.keys, risks)
        return results, folder

    results, folder = run.finish(written)
    if interrupted or run.stop.is_set():
        raise Interrupted(results, folder)
    return results


def _plan(
    spec: FitSpec, prepared: Prepared, cohort: Cohort
) -> tuple[Integers | None, Strata | None]:
    """Return each row's fold, if there is to be a validation, and the sites that gave them."""
    if spec.split_by is not None:
        name = require_column(spec.split_by, prepared.whole.columns, Option("split_by"))
        sites = strata_of(
            prepared.whole, name, prepared.all_hints, cohort.target.groups, banded=False
        )
        return plan_sites(cohort.target, sites), sites
    if spec.folds or spec.holdout:
        return plan_folds(cohort.target, spec.folds, spec.holdout, spec.seed), None
    return None, None
