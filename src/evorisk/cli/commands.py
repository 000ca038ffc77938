"""The app and the subcommands that make a model. Workflows load on use, for a quick `--help`."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

import evorisk
from evorisk.cli import controls, experiments, options, printing, uses, values
from evorisk.cli.cluster import with_cluster
from evorisk.cli.terminal import complain, progress_bar, say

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
def simulate(
    out: Annotated[Path, Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    rows: Annotated[
        int | None, Option(metavar="N", min=1, max=1_000_000, help="How many people.")
    ] = None,
    visits: Annotated[
        bool, Option("--visits", help="Yearly check-ups, with a row for each result.")
    ] = False,
    seed: options.Seed = 0,
    force: options.Force = False,
) -> None:
    """Write a simulated table to learn on."""
    from evorisk.workflows.simulation import write_simulated

    count = write_simulated(out, rows, seed, visits=visits, force=force)
    say(f"{count:,} simulated rows: {out}")


@app.command("app")
def serve(
    port: Annotated[
        int, Option(metavar="N", min=0, max=65_535, help="Any that is free by default.")
    ] = 0,
    browser: Annotated[bool, Option(help="Whether to open the link at once.")] = True,
    folder: Annotated[
        Path, Option(metavar="DIR", help="Where uploaded tables and runs are kept.")
    ] = Path("~/evorisk-runs"),
) -> None:
    """Do the whole job in a browser."""
    from evorisk.app import server

    with suppress(KeyboardInterrupt):
        server.serve(folder.expanduser(), port, browse=browser, tell=typer.echo)


@app.command()
@options.with_table_options
def audit(
    table: options.Table,
    target: Annotated[str | None, options.TARGET] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the dictionary, as .csv or .xlsx, to edit.")
    ] = None,
    force: options.Force = False,
    **reading: Any,
) -> None:
    """Say how each column is read, and what would mislead a model."""
    printing.print_audit(evorisk.audit(table, target=target, out=out, force=force, **reading))
    if out:
        say(f"Dictionary: {out}")


@app.command()
def cohort(
    tables: Annotated[
        list[Path], Argument(metavar="TABLE...", help="The exports.", readable=False)
    ],
    id: Annotated[str, Option(metavar="COL", help="The column that names the patient.")],
    out: Annotated[Path, Option(metavar="FILE", help="The .csv or .xlsx file to write.")],
    date: Annotated[str | None, Option(metavar="COL", help="The date of the visit.")] = None,
    test: Annotated[
        str | None, Option(metavar="COL", help="The test's name, where each has a row.")
    ] = None,
    value: Annotated[str | None, Option(metavar="COL", help="The test's result.")] = None,
    unit: Annotated[str | None, Option(metavar="COL", help="The result's unit.")] = None,
    incident: Annotated[
        str | None,
        Option(metavar="CONDITION", help='Follow each patient until this, as "glucose >= 7".'),
    ] = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    force: options.Force = False,
) -> None:
    """Join a centre's exports into a table with a row for each visit, or for each patient."""
    built = evorisk.cohort(
        *tables,
        id=id,
        date=date,
        test=test,
        value=value,
        unit=unit,
        incident=incident,
        decimal=decimal,
        encoding=encoding,
        out=out,
        force=force,
    )
    for clash in built.clashes:
        complain(f"Warning: {clash}", "yellow")
    say("\n".join([*built.flow, f"Table: {out}"]))


@app.command()
def scores() -> None:
    """List the published scores that --against takes, with their inputs and sources."""
    printing.print_scores(evorisk.scores())


@app.command()
@with_cluster
@controls.with_settings
@options.with_table_options
def fit(
    table: options.Table,
    target: Annotated[str, options.TARGET],
    title: Annotated[
        str | None, Option(metavar="TEXT", help="The model's name in the report and the exports.")
    ] = None,
    cost: options.Cost = "balanced",
    sensitivity: Annotated[
        float | None,
        Option(metavar="SHARE", help="In place of --cost: the share of cases to flag."),
    ] = None,
    prevalence: options.Prevalence = None,
    method: Annotated[
        Literal["formula", "stacking", "csgp", "csga"],
        Option(help=f"The kind of model: {options.SPELLED_OUT}", case_sensitive=False),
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
    against: options.Against = None,
    available_in: Annotated[
        Path | None,
        Option(metavar="TABLE", help="Use only what this table has too.", readable=False),
    ] = None,
    save_predictions: options.SavePredictions = None,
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
            title=title,
            cost=values.cost_ratio(cost),
            sensitivity=sensitivity,
            prevalence=prevalence,
            split_by=split_by,
            subgroups=subgroup or (),
            bootstrap=bootstrap,
            against=against or (),
            available_in=available_in,
            save_predictions=save_predictions,
            method=method,
            settings=settings,
            prices=prices,
            seed=seed,
            threads=threads,
            out=out,
            force=force,
            progress=progress,
            **values.validation(folds, holdout),
            **reading,
        )
    printing.print_results(results, out)


for use in (uses.show, uses.predict, uses.evaluate, uses.export):
    app.command()(use)
for command in (experiments.compare, experiments.sweep, experiments.reproduce):
    app.command()(with_cluster(options.with_table_options(command)))


@contextmanager
def _saving_on_interrupt(out: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if results := getattr(interrupt, "results", None):
            folder = getattr(interrupt, "folder", None) or out
            printing.print_results(results, folder)
            if results.validation:
                lacking = "" if results.stability else ", without any bootstrap"
                complain(f"Interrupted. The model is saved and validated{lacking}.")
            else:
                complain("Interrupted. The best model so far is saved, and is not validated.")
            if folder != out:
                complain(f"It is in {folder}, and the older run in {out} is unchanged.")
        else:
            complain("Interrupted before there was a model to save.")
        raise typer.Exit(130) from None
