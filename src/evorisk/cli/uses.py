"""The subcommands that use a fitted model."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import evorisk
from evorisk.cli import options, printing, values
from evorisk.cli.terminal import complain, say
from evorisk.errors import InputError
from evorisk.exports.formats import Format


def evaluate(
    model: options.Model,
    table: options.Table,
    target: Annotated[str | None, options.TARGET] = None,
    positive: options.Positive = None,
    negative: options.Negative = None,
    time: options.Time = None,
    horizon: options.Horizon = None,
    time_unit: options.TimeUnit = None,
    competing: options.Competing = None,
    weights: options.Weights = None,
    where: options.Where = None,
    size: options.Size = None,
    subgroup: options.Subgroup = None,
    prevalence: options.Prevalence = None,
    recalibrate: Annotated[
        bool, Option("--recalibrate", help="Also save a model whose risks fit these patients.")
    ] = False,
    against: options.Against = None,
    save_predictions: options.SavePredictions = None,
    id: options.Id = None,
    keep: options.Keep = None,
    missing: options.Missing = None,
    dictionary: options.Dictionary = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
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
        time=time,
        horizon=horizon,
        time_unit=time_unit,
        competing=competing,
        weights=weights,
        where=where,
        subgroups=subgroup or (),
        prevalence=prevalence,
        recalibrate=recalibrate,
        against=against or (),
        save_predictions=save_predictions,
        dictionary=dictionary,
        id=id,
        keep=keep or (),
        missing=values.assignments(missing, "--missing"),
        sheet=sheet,
        header=header,
        decimal=decimal,
        encoding=encoding,
        seed=seed,
        out=out,
        force=force,
    )
    printing.print_evaluation(results, out)


def show(model: options.Model, size: options.Size = None) -> None:
    """Print a model and the columns that it needs."""
    printing.print_description(evorisk.show(model, size=size))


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
    dictionary: options.Dictionary = None,
    sheet: options.Sheet = None,
    header: options.Header = None,
    decimal: options.Decimal = None,
    encoding: options.Encoding = None,
    force: options.Force = False,
) -> None:
    """Give each row a risk, or a status that says why it has none."""
    risks = evorisk.predict(
        model,
        table,
        size=size,
        out=out or sys.stdout.buffer,
        force=force,
        explain=explain,
        id=id,
        keep=keep or (),
        dictionary=dictionary,
        sheet=sheet,
        header=header,
        decimal=decimal,
        encoding=encoding,
    )
    sys.stdout.flush()
    tell = complain if out is None else say
    for line in (*risks.steps, str(risks.provenance)):
        tell(line)
    tell(printing.counts_sentence(risks))


def export(
    model: options.Model,
    to: Annotated[
        Format,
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
        Option(
            metavar="COL", help="For SQL: a column to carry along, in place of the model's key."
        ),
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
