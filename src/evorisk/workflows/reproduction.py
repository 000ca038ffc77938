"""`evorisk reproduce`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike
from typing import Any, Unpack

from evorisk.errors import InputError, choice
from evorisk.evolution.run import Run
from evorisk.evolution.threads import one_blas_thread, thread_count
from evorisk.files import Outputs
from evorisk.reports.document import Document
from evorisk.reports.page import document_page
from evorisk.reports.stacking_paper import stacking_csv, stacking_document
from evorisk.studies.cohort import Cohort
from evorisk.studies.results import Study
from evorisk.studies.stacking_paper import StackingStudy, run_stacking_study
from evorisk.workflows.enrolment import Progress, check_run, enrol
from evorisk.workflows.preparation import Table, TableOptions


@dataclass(frozen=True)
class Paper:
    run: Callable[[Cohort, Study, int | None, Run], Any]
    document: Callable[[Any], Document]
    csv: Callable[[Any], bytes]


PAPERS = {"ga-stacking": Paper(run_stacking_study, stacking_document, stacking_csv)}


def reproduce(
    paper: str,
    table: Table,
    *,
    target: str = "class",
    runs: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    progress: Progress = lambda stage, share: None,
    **options: Unpack[TableOptions],
) -> StackingStudy:
    """Run a paper's own protocol on a table.

    Parameters
    ----------
    paper : "ga-stacking"
    runs : int, optional
        How many further splits: by default 30 on the paper's UCI table, and else none.
    out : path, optional
        A folder for `reproduction.csv` and `reproduction.html`.
    table, target, seed, threads, force, progress, **options
        As for `fit`.

    Examples
    --------
    >>> import evorisk
    >>> found = evorisk.reproduce("ga-stacking", evorisk.simulate(400), use=["BMI", "TG", "GLU"])
    >>> [row.name for row in found.table_1[:4]]
    ['KNN', 'GA-KNN', 'SVM', 'GA-SVM']
    """
    protocol = choice("reproduce", paper, PAPERS)
    check_run(seed, threads)
    if runs is not None and runs < 0:
        raise InputError(f"--runs must be 0 or more, not {runs}.")
    writers: dict[str, Callable[[Any], bytes]] = {
        "reproduction.csv": protocol.csv,
        "reproduction.html": lambda found: document_page(protocol.document(found)),
    }
    outputs = Outputs(out, writers, force)
    progress("Reading the table", 0)
    cohort, study = enrol(table, target, **options)
    run = Run(seed, thread_count(threads), partial(progress, "Running the study"))
    with one_blas_thread():
        found: StackingStudy = protocol.run(cohort, study, runs, run)
    outputs.write(found)
    return found
