"""`evorisk compare`."""

from collections.abc import Callable, Sequence
from os import PathLike
from threading import Event
from typing import Unpack

from evorisk.cohorts.correlation import correlations
from evorisk.experiments.comparison import Comparison, Key, compare_methods
from evorisk.experiments.methods import compared_methods, installed
from evorisk.matching.finding import Finder
from evorisk.metrics.costs import resolve_cost_ratio
from evorisk.models.selection.selector import named_selector
from evorisk.outputs import Outputs
from evorisk.reports.experiments.comparison import comparison_csv, comparison_document
from evorisk.reports.page import document_page
from evorisk.runtime.run import Progress, Stages
from evorisk.validation.against import ScoreRisks
from evorisk.validation.folds import TRAINING_ONLY, plan_folds, scheme_sentence
from evorisk.workflows.intake.enrolment import enrol
from evorisk.workflows.intake.source import Source, Table
from evorisk.workflows.scoring import risks_of_scores
from evorisk.workflows.specs.experiments import SELECTIONS, CompareSpec
from evorisk.workflows.specs.runs import FOLDS
from evorisk.workflows.specs.table import TableOptions, TableSpec, texts

OUTPUTS: dict[str, Callable[[Comparison], bytes]] = {
    "comparison.csv": comparison_csv,
    "comparison.html": lambda comparison: document_page(comparison_document(comparison)),
}


def compare(
    table: Table,
    *,
    target: str,
    cost: float | str = "balanced",
    methods: Sequence[str] = (),
    selection: str = "both",
    selector: str = "elitist",
    against: str = "logistic",
    folds: int = FOLDS,
    holdout: float | None = None,
    seed: int = 0,
    threads: int | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    progress: Progress = lambda stage, share: None,
    cancel: Event | None = None,
    **options: Unpack[TableOptions],
) -> Comparison:
    """Validate our methods and the usual others on the same folds.

    Parameters
    ----------
    methods : list of str
        All by default: "formula", "stacking", "csgp", "csga", "cnn", "svm", "logistic", "knn",
        "bayes", "tree", "forest", "adaboost" and "boosting".
    selection : "both", "with" or "without"
        Whether each method gets the columns that the GA selects in each fold, or all of them.
    selector : "elitist", "cautious" or "paper"
    against : str
        The method, on all columns, from which paired differences are taken, or a score as for
        `fit`.
    out : path, optional
        A folder for `comparison.csv` and `comparison.html`.
    table, target, cost, folds, holdout, seed, threads, force, progress, cancel, **options
        As for `fit`.

    Examples
    --------
    >>> import evorisk
    >>> table = evorisk.simulate(1_000)
    >>> found = evorisk.compare(table, target="Class", methods=["knn"], folds=2)
    >>> sorted(entry.name for entry in found.entries)
    ['GA + KNN', 'GA + Logistic regression', 'KNN', 'Logistic regression']
    """
    spec = CompareSpec(
        table=TableSpec.of(target, options),
        cost=cost,
        methods=tuple(name.lower() for name in texts(methods)),
        selection=selection,
        selector=selector,
        against=against if "=" in against else against.lower(),
        folds=folds,
        holdout=holdout,
        seed=seed,
        threads=threads,
    )
    return run_compare(spec, table, out=out, force=force, progress=progress, cancel=cancel)


def run_compare(
    spec: CompareSpec,
    table: Table,
    *,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    progress: Progress = lambda stage, share: None,
    cancel: Event | None = None,
) -> Comparison:
    source, stages = Source.of(table), Stages(spec.seed, spec.threads, progress, cancel)
    outputs = Outputs(out, OUTPUTS, force, inputs={"table": source.table, **spec.table.files})
    stages.announce("Reading the table")
    prepared = source.prepared(spec.table)
    cohort, study = enrol(prepared)
    cost_ratio = resolve_cost_ratio(spec.cost, cohort.target)
    known = compared_methods(cost_ratio, has_follow_up=cohort.target.follow_up is not None)
    names = [*(spec.methods or installed(known)), spec.against]
    chosen = {name: known[name] for name in names if name in known}
    plan = plan_folds(cohort.target, spec.folds, spec.holdout, spec.seed)
    reference: Key | ScoreRisks = (spec.against, False)
    if spec.against not in known:
        finder = Finder(prepared.whole, prepared.all_hints)
        (reference,) = risks_of_scores([spec.against], finder, cohort.target, plan, None)
    search, selections = named_selector(spec.selector), SELECTIONS[spec.selection]
    run = stages.run("Comparing")
    entries = compare_methods(cohort, plan, chosen, search, selections, reference, cost_ratio, run)
    scheme = scheme_sentence(int(plan.max()) + 1, int((plan != TRAINING_ONLY).sum()))
    if isinstance(reference, ScoreRisks):
        scheme += (
            f" {reference.title} is recalibrated within the folds, and every method is judged on "
            f"the {reference.judged.sum():,} rows that have its inputs."
        )
    comparison = Comparison(
        study=study,
        seed=spec.seed,
        cost_ratio=cost_ratio,
        scheme=f"{scheme} {study.grouping}",
        entries=entries,
        reference=reference.title
        if isinstance(reference, ScoreRisks)
        else known[spec.against].title,
        correlations=correlations(cohort, prepared.columns, study.outcome.column),
    )
    run.raise_if_stopped()
    outputs.write(comparison)
    return comparison
