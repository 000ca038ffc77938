"""What every command that fits models does first: check the options and settle the cohort."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from evorisk.columns.column import all_inputs
from evorisk.columns.hints import Hints
from evorisk.errors import InputError
from evorisk.files import is_path
from evorisk.studies.cohort import Cohort
from evorisk.studies.results import Study
from evorisk.workflows.preparation import Prepared, Table, TableOptions, prepare

Progress = Callable[[str, float], None]


def enrol(table: Table, target: str, **options: Unpack[TableOptions]) -> tuple[Cohort, Study]:
    """Read and audit the table, and refuse one that has a leak or no usable column."""
    prepared = prepare(table, target, **options)
    labels, grouping = prepared.labels, prepared.grouping
    assert labels is not None
    _check_columns(prepared)
    cohort = Cohort(prepared.table, labels.known_cases, grouping.numbers, _settled_hints(prepared))
    return cohort, Study(
        source=Path(table).name if is_path(table) else "a data frame",
        outcome=labels.outcome,
        rows=len(cohort.cases),
        positives=int(cohort.cases.sum()),
        blank_outcomes=int(labels.blank.sum()),
        other_outcomes=int(labels.other.sum()),
        audit=prepared.audit,
        grouping=str(grouping),
        id_column=grouping.id_column,
    )


def check_run(seed: int, threads: int | None) -> None:
    if seed < 0:
        raise InputError(f"--seed must be 0 or more, not {seed}.")
    if threads is not None and threads < 1:
        raise InputError(f"--threads must be 1 or more, not {threads}.")


def check_validation(folds: int, holdout: float | None, *, optional: bool) -> None:
    if folds < 2 and not (optional and folds == 0):
        skip = ", or 0 to skip validation" * optional
        raise InputError(f"--folds must be 2 or more{skip}, not {folds}.")
    if holdout is not None and not 0 < holdout < 1:
        raise InputError(f"--holdout must be a share between 0 and 1, such as 0.25, not {holdout}.")


def _check_columns(prepared: Prepared) -> None:
    if leaks := prepared.audit.leaks:
        drops = " ".join(f'--drop "{leak.columns[0]}"' for leak in leaks)
        raise InputError(
            "\n".join(leak.message for leak in leaks)
            + f"\nPass {drops}. For a column that is truly known beforehand, pass --keep instead."
        )
    if not all_inputs(prepared.columns):
        raise InputError("No column is left to predict from. `evorisk audit` says why for each.")


def _settled_hints(prepared: Prepared) -> Hints:
    """Fix for every fold what only the whole table can tell: its IDs, and its order of dates."""
    kinds = dict(prepared.hints.kinds)
    for column in prepared.columns:
        if column.reason == "identifier":
            kinds[column.name] = "ignored"
        elif column.day_first is not None:
            kinds[column.name] = "date-dmy" if column.day_first else "date-mdy"
    return replace(prepared.hints, kinds=kinds)
