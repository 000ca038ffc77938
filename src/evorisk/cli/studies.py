"""The subcommands that study methods, and save no model."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import evorisk
from evorisk.cli import options, printing
from evorisk.cli.terminal import progress_bar


def compare(
    table: options.Table,
    target: Annotated[str, options.TARGET],
    cost: options.Cost = "balanced",
    method: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="Only these: formula, stacking, cnn, svm, logistic, knn, bayes, tree, forest, "
            "adaboost, boosting.",
        ),
    ] = None,
    selection: Annotated[
        Literal["both", "with", "without"], Option(help="Whether the GA first selects columns.")
    ] = "both",
    selector: Annotated[
        Literal["elitist", "cautious", "paper"], Option(help="Which GA selects them.")
    ] = "elitist",
    against: Annotated[
        str, Option(metavar="NAME", help="The method from which differences are taken.")
    ] = "logistic",
    folds: options.Folds = None,
    holdout: options.Holdout = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Folder = Path("evorisk-comparison"),
    force: options.Force = False,
    **reading: Any,
) -> None:
    """Validate our methods and the usual others on the same folds."""
    from evorisk.reports.comparison import comparison_document

    with progress_bar() as progress:
        comparison = evorisk.compare(
            table,
            target=target,
            cost=options.cost_ratio(cost),
            methods=method or (),
            selection=selection,
            selector=selector,
            against=against.lower(),
            seed=seed,
            threads=threads,
            out=out,
            force=force,
            progress=progress,
            **options.validation(folds, holdout),
            **reading,
        )
    printing.print_document(comparison_document(comparison), out / "comparison")


def reproduce(
    paper: Annotated[Literal["ga-stacking"], Argument(help="Whose protocol to run.")],
    table: options.Table,
    target: Annotated[str, options.TARGET] = "class",
    runs: Annotated[
        int | None, Option(metavar="N", help="Repeated splits: 30 where the paper has them.")
    ] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Folder = Path("evorisk-reproduction"),
    force: options.Force = False,
    **reading: Any,
) -> None:
    """Run a paper's protocol, and print the results beside its published figures."""
    from evorisk.workflows.reproduction import PAPERS

    with progress_bar() as progress:
        found = evorisk.reproduce(
            paper,
            table,
            target=target,
            runs=runs,
            seed=seed,
            threads=threads,
            out=out,
            force=force,
            progress=progress,
            **reading,
        )
    printing.print_document(PAPERS[paper].document(found), out / "reproduction")
