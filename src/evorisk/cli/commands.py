"""The subcommands. Workflows are imported on use, so that `--help` is quick."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

import evorisk
from evorisk.cli import controls, options, printing, studies
from evorisk.cli.cluster import with_cluster
from evorisk.cli.terminal import complain, progress_bar, say
from evorisk.errors import InputError

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)


def _print_version(asked: bool) -> None:
    if asked:
        say(f"evorisk {evorisk.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """From a table of examinations to a validated risk formula and a list of patients at risk."""


@app.command()
def demo(
    out: options.Folder = Path("evorisk-demo"),
    seed: options.Seed = 0,
    threads: options.Threads = None,
    force: options.Force = False,
) -> None:
    """Run the whole job on a simulated table."""
    with _saving_on_interrupt(out), progress_bar() as progress:
        results, risks = evorisk.demo(
            out, seed=seed, threads=threads, force=force, progress=progress
        )
    printing.print_results(results, out)
    say(f"Table:  {out / 'simulated.csv'}\nRisks:  {out / 'risks.csv'}")
    say(printing.counts_sentence(risks))


@app.command()
@options.with_table_options
def audit(
    table: options.Table, target: Annotated[str | None, options.TARGET] = None, **reading: Any
) -> None:
    """Say how each column is read, and what would mislead a model."""
    printing.print_audit(evorisk.audit(table, target=target, **reading))


@app.command()
@with_cluster
@controls.with_settings
@options.with_table_options
def fit(
    table: options.Table,
    target: Annotated[str, options.TARGET],
    cost: options.Cost = "balanced",
    sensitivity: Annotated[
        float | None,
        Option(metavar="SHARE", help="In place of --cost: the share of cases to flag."),
    ] = None,
    prevalence: options.Prevalence = None,
    method: Annotated[
        Literal["formula", "stacking", "csgp", "csga"],
        Option(help="The kind of model.", case_sensitive=False),
    ] = "formula",
    settings: Any = None,
    prices: options.Prices = None,
    folds: options.Folds = None,
    holdout: options.Holdout = None,
    split_by: Annotated[
        str | None, Option(metavar="COL", help="Validate by leaving out each site or year instead.")
    ] = None,
    subgroup: options.Subgroup = None,
    bootstrap: Annotated[
        int,
        Option(metavar="N", help="Refit on this many resamples, to show the model's stability."),
    ] = 0,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    out: options.Folder = Path("evorisk-run"),
    force: options.Force = False,
    **reading: Any,
) -> None:
    """Fit a risk model, validate it (unless --folds is 0) and write a report."""
    with _saving_on_interrupt(out), progress_bar() as progress:
        results = evorisk.fit(
            table,
            target=target,
            cost=options.cost_ratio(cost),
            sensitivity=sensitivity,
            prevalence=prevalence,
            split_by=split_by,
            subgroups=subgroup or (),
            bootstrap=bootstrap,
            method=method,
            settings=settings,
            prices=prices,
            seed=seed,
            threads=threads,
            out=out,
            force=force,
            progress=progress,
            **options.validation(folds, holdout),
            **reading,
        )
    printing.print_results(results, out)


@app.command()
def evaluate(
    model: options.Model,
    table: options.Table,
    target: Annotated[str | None, options.TARGET] = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    size: options.Size = None,
    subgroup: options.Subgroup = None,
    prevalence: options.Prevalence = None,
    recalibrate: Annotated[
        bool, Option("--recalibrate", help="Also save a model whose risks fit these patients.")
    ] = False,
    id: options.Id = None,
    keep: options.Keep = None,
    missing: options.Missing = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    seed: options.Seed = 0,
    out: options.Folder = Path("evorisk-evaluation"),
    force: options.Force = False,
) -> None:
    """Validate a model on another cohort, and write a report."""
    results = evorisk.evaluate(
        model,
        table,
        size=size,
        target=target,
        positive=positive,
        negative=negative,
        subgroups=subgroup or (),
        prevalence=prevalence,
        recalibrate=recalibrate,
        id=id,
        keep=keep or (),
        missing=options.assignments(missing, "--missing"),
        sheet=sheet,
        header=header,
        decimal=decimal,
        seed=seed,
        out=out,
        force=force,
    )
    printing.print_evaluation(results, out)


@app.command()
def show(model: options.Model, size: options.Size = None) -> None:
    """Print a model and the columns that it needs."""
    printing.print_description(evorisk.show(evorisk.load(model, size=size)))


@app.command()
def predict(
    model: options.Model,
    table: options.Table,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="A .csv or .xlsx file; else standard output.")
    ] = None,
    size: options.Size = None,
    explain: Annotated[bool, Option("--explain", help="Add each patient's main reasons.")] = False,
    id: options.Id = None,
    keep: options.Keep = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    force: options.Force = False,
) -> None:
    """Give each row a risk, or a status that says why it has none."""
    fitted = evorisk.load(model, size=size)
    risks = evorisk.predict(
        fitted,
        table,
        out=out or sys.stdout.buffer,
        force=force,
        explain=explain,
        id=id,
        keep=keep or (),
        sheet=sheet,
        header=header,
        decimal=decimal,
    )
    sys.stdout.flush()
    if risks.unmatched_gaps:
        complain(
            f"Warning: empty rows were skipped ({risks.unmatched_gaps:,}) and there is no ID, so "
            "the results do not line up with the table. Remove those rows, or pass --id.",
            "yellow",
        )
    tell = complain if out is None else say
    tell(str(fitted.provenance_))
    tell(printing.counts_sentence(risks))


@app.command()
def export(
    model: options.Model,
    to: Annotated[
        Literal["python", "r", "sql", "excel", "html", "latex"],
        Option(help="The language or the program.", case_sensitive=False),
    ],
    out: Annotated[Path | None, Option(metavar="FILE", help="Else standard output.")] = None,
    size: options.Size = None,
    table: Annotated[str, Option(metavar="NAME", help="For SQL: the table or view.")] = "patients",
    dialect: Annotated[
        Literal["sqlite", "postgres", "duckdb"], Option(help="For SQL.", case_sensitive=False)
    ] = "sqlite",
    id: Annotated[
        list[str] | None,
        Option(metavar="COL", help="For SQL: a column to carry along, in place of the model's ID."),
    ] = None,
    rows: Annotated[int, Option(metavar="N", help="For Excel: rows that get formulas.")] = 1_000,
    force: options.Force = False,
) -> None:
    """Write a formula, a tree or a scorecard so that it runs without evorisk."""
    if to == "excel" and out is None:
        raise InputError("A workbook needs --out, such as --out risk.xlsx.")
    content = evorisk.export(
        model, to, out, size=size, table=table, dialect=dialect, id=id, rows=rows, force=force
    )
    if out is None and isinstance(content, str):
        sys.stdout.buffer.write(content.encode())
    else:
        say(f"Export: {out}")


for command in (studies.compare, studies.sweep, studies.reproduce):
    app.command()(with_cluster(options.with_table_options(command)))


@contextmanager
def _saving_on_interrupt(out: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if results := getattr(interrupt, "results", None):
            printing.print_results(results, out)
            if results.validation:
                complain("Interrupted. The model is saved and validated, without the bootstrap.")
            else:
                complain("Interrupted. The best model so far is saved, and is not validated.")
        else:
            complain("Interrupted before there was a model to save.")
        raise typer.Exit(130) from None
