"""`evorisk fit`."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Literal, Unpack

from evorisk.columns.column import all_inputs
from evorisk.errors import InputError
from evorisk.files import check_writable, is_path, write_files
from evorisk.models.formula.classifier import FormulaClassifier
from evorisk.reports.page import to_html
from evorisk.reports.record import to_json
from evorisk.scoring.costs import resolve_cost_ratio
from evorisk.storage.model_file import to_bytes
from evorisk.studies.results import Results
from evorisk.studies.validation import plan_folds, summarise, validate
from evorisk.workflows.preparation import Prepared, Table, TableOptions, prepare

Progress = Callable[[str, float], None]
OUTPUTS: dict[str, Callable[[Results], bytes]] = {
    "model.evorisk": lambda results: to_bytes(results.model),
    "report.html": to_html,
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
    method: Literal["formula"] = "formula",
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
    """Fit a formula on all rows, then cross-validate the whole procedure.

    On Ctrl-C the best model so far is written to `out`, marked as interrupted and not validated.

    Parameters
    ----------
    table : path, or pandas or polars frame
    target : str
        The outcome's column.
    cost : float or "balanced"
        How many false alarms one missed case costs.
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
    _check_settings(method, folds, holdout, seed, threads)
    paths = {} if out is None else {Path(out, name): write for name, write in OUTPUTS.items()}
    check_writable(paths, force=force)
    progress("Reading the table", 0)
    prepared = prepare(table, target, **options)
    labels, groups = prepared.labels, prepared.grouping.numbers
    assert labels is not None
    cases = labels.known_cases
    cost_ratio = resolve_cost_ratio(cost, cases)
    _check_columns(prepared)
    plan = plan_folds(cases, groups, folds, holdout, seed) if folds or holdout else None
    model = _estimator(prepared, cost_ratio, seed, threads)
    validation, interrupted = None, False
    try:
        progress("Starting the search (the first run compiles it)", 0)
        model.fit(
            prepared.table, cases * 1, groups, progress=lambda done: progress("Fitting", done)
        )
        if plan is not None:
            risks = validate(
                model,
                prepared.table,
                cases,
                groups,
                plan,
                lambda done: progress("Validating", done),
            )
            validation = summarise(risks, cost_ratio)
    except KeyboardInterrupt:
        if not model.__sklearn_is_fitted__():
            raise
        interrupted = True
    model.provenance_ = replace(
        model.provenance_,
        interrupted=interrupted,
        outcome=labels.outcome,
        id_column=prepared.grouping.id_column,
        validation=validation.model.metrics if validation else None,
    )
    results = Results(
        source=Path(table).name if is_path(table) else "a data frame",
        simulated=simulated,
        model=model,
        blank_outcomes=int(labels.blank.sum()),
        other_outcomes=int(labels.other.sum()),
        audit=prepared.audit,
        grouping=str(prepared.grouping),
        validation=validation,
    )
    check_writable(paths, force=force)  # Another run may have finished in the meantime.
    write_files({path: write(results) for path, write in paths.items()})
    if interrupted:
        raise Interrupted(results)
    return results


def _check_settings(
    method: str, folds: int, holdout: float | None, seed: int, threads: int | None
) -> None:
    if method != "formula":
        raise InputError(f'--method: there is no method "{method}". Use "formula".')
    if folds < 0 or folds == 1:
        raise InputError(f"--folds must be 2 or more, or 0 to skip validation, not {folds}.")
    if holdout is not None and not 0 < holdout < 1:
        raise InputError(f"--holdout must be a share between 0 and 1, such as 0.25, not {holdout}.")
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
    if threads is not None and threads < 1:
        raise InputError(f"--threads must be 1 or more, not {threads}.")


def _check_columns(prepared: Prepared) -> None:
    if leaks := prepared.audit.leaks:
        drops = " ".join(f'--drop "{leak.columns[0]}"' for leak in leaks)
        raise InputError(
            "\n".join(leak.message for leak in leaks)
            + f"\nPass {drops}. For a column that is truly known beforehand, pass --keep instead."
        )
    if not all_inputs(prepared.columns):
        raise InputError("No column is left to predict from. `evorisk audit` says why for each.")


def _estimator(
    prepared: Prepared, cost_ratio: float, seed: int, threads: int | None
) -> FormulaClassifier:
    """Fix for every fold what only the whole table can tell: its IDs, and its order of dates."""
    kinds = dict(prepared.hints.kinds)
    for column in prepared.columns:
        if column.reason == "identifier":
            kinds[column.name] = "ignored"
        elif column.day_first is not None:
            kinds[column.name] = "date-dmy" if column.day_first else "date-mdy"
    return FormulaClassifier(
        cost_ratio=cost_ratio,
        kinds=kinds,
        missing=prepared.hints.missing,
        keep=prepared.hints.keep,
        random_state=seed,
        n_jobs=threads,
    )
