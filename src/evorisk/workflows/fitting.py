"""`evorisk fit`."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, Unpack

from evorisk.errors import choice
from evorisk.files import Outputs
from evorisk.models.methods import METHODS
from evorisk.reports.page import report_page
from evorisk.reports.record import to_json
from evorisk.scoring.costs import resolve_cost_ratio
from evorisk.storage.model_file import to_bytes
from evorisk.studies.results import Results
from evorisk.studies.validation import plan_folds, summarise, validate
from evorisk.workflows.enrolment import Progress, check_run, check_validation, enrol
from evorisk.workflows.preparation import Table, TableOptions
from evorisk.workflows.settings import PriceList, check_settings, price_settings

OUTPUTS: dict[str, Callable[[Results], bytes]] = {
    "model.evorisk": lambda results: to_bytes(results.model),
    "report.html": report_page,
    "results.json": to_json,
}


class Interrupted(KeyboardInterrupt):
    """Ctrl-C came after there was a model to keep. `results` holds it."""

    def __init__(self, results: Results) -> None:
        super().__init__()
        self.results = results


def fit(
    table: Table,
    *,
    target: str,
    cost: float | str = "balanced",
    method: str = "formula",
    settings: Mapping[str, Any] | None = None,
    prices: PriceList | None = None,
    folds: int = 5,
    holdout: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    simulated: bool = False,
    progress: Progress = lambda stage, share: None,
    **options: Unpack[TableOptions],
) -> Results:
    """Fit a model on all rows, then cross-validate the whole procedure.

    On Ctrl-C the best model so far is written to `out`, marked as interrupted and not validated.

    Parameters
    ----------
    table : path, or pandas or polars frame
    target : str
        The outcome's column.
    cost : float or "balanced"
        How many false alarms one missed case costs.
    method : "formula", "stacking", "csgp" or "csga"
    settings : dict, optional
        Parameters of the method's estimator, such as ``{"max_items": 6}``.
    prices : path or dict, optional
        For "csga": a table with the headings column, price and panel, or as its estimator takes.
    folds : int
        0 skips validation.
    holdout : float, optional
        Validate on this share of the rows instead.
    out : path, optional
        A folder for `model.evorisk`, `report.html` and `results.json`.
    simulated : bool
        Say in every output that the rows are not real.
    progress : callable
        Called with the name of a stage and the share of it that is done.
    **options
        `positive`, `negative`, `id`, `drop`, `use`, `keep`, `kinds`, `missing`, `sheet`, `header`
        and `decimal`, as on the command line.

    Examples
    --------
    >>> import evorisk
    >>> results = evorisk.fit(evorisk.simulate(1_000), target="Class", cost=9, folds=2)
    >>> results.model.threshold_, results.validation.model.metrics.auc > 0.6
    (0.1, True)
    """
    kind = choice("--method", method, METHODS)
    check_settings(kind, settings or {})
    check_validation(folds, holdout, optional=True)
    check_run(seed, threads)
    outputs = Outputs(out, OUTPUTS, force)
    progress("Reading the table", 0)
    cohort, study = enrol(table, target, **options)
    cases, groups, hints = cohort.cases, cohort.groups, cohort.hints
    cost_ratio = resolve_cost_ratio(cost, cases)
    plan = plan_folds(cases, groups, folds, holdout, seed) if folds or holdout else None
    model = kind(cost_ratio=cost_ratio, random_state=seed, n_jobs=threads, **vars(hints))
    model.set_params(**settings or {}, **price_settings(kind, prices, cohort, study))
    validation, interrupted = None, False
    try:
        progress("Starting the search (the first run compiles it)", 0)
        model.fit(cohort.table, cases * 1, groups, progress=partial(progress, "Fitting"))
        if plan is not None:
            risks = validate(model, cohort, plan, partial(progress, "Validating"))
            validation = summarise(risks, cost_ratio)
    except KeyboardInterrupt:
        if not model.__sklearn_is_fitted__():
            raise
        interrupted = True
    model.provenance_ = replace(
        model.provenance_,
        interrupted=interrupted,
        outcome=study.outcome,
        id_column=study.id_column,
        validation=validation.model.metrics if validation else None,
    )
    results = Results(study, simulated, model, validation)
    outputs.write(results)
    if interrupted:
        raise Interrupted(results)
    return results
