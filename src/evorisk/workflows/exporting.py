"""`evorisk export`."""

from os import PathLike
from pathlib import Path

from evorisk.errors import Command, InputError, Option, choice
from evorisk.exports.formats import ExportOptions, Format
from evorisk.exports.recipe import recipe_of
from evorisk.exports.sql import DIALECTS
from evorisk.outputs import output_file
from evorisk.storage.opening import Usable, fitted_model
from evorisk.tables.spelling import each_spelled

_MOST_ROWS = 10_000  # of a workbook


def export(
    model: Usable,
    to: str,
    out: str | PathLike[str] | None = None,
    *,
    size: int | None = None,
    table: str = "patients",
    dialect: str = "sqlite",
    id: str | list[str] | None = None,
    rows: int = 1_000,
    force: bool = False,
) -> str | bytes:
    """Write a formula, a tree or a scorecard so that it runs without evorisk.

    Parameters
    ----------
    model : a fitted evorisk classifier, or path
    to : "python", "r", "sql", "excel", "html" or "latex"
    out : path, optional
    size : int, optional
        Use the best formula of at most this many terms.
    table, dialect
        For SQL: the table or view to query, and "sqlite", "postgres" or "duckdb".
    id : str or list of str, optional
        For SQL: the columns to carry into the result. By default, the model's key.
    rows : int
        For Excel: how many pasted rows get formulas.

    Returns
    -------
    The export's text, or the workbook's bytes.

    Examples
    --------
    >>> import evorisk
    >>> model = evorisk.fit(evorisk.simulate(1_000), target="Class", folds=0).model
    >>> evorisk.export(model, "sql", table="exams", dialect="duckdb").splitlines()[-2]
    'SELECT risk, high_risk, status'
    """
    format = choice(Option("to"), to.lower(), {format.value: format for format in Format})
    choice(Option("dialect"), dialect.lower(), DIALECTS)
    if not all(table.split(".")):
        raise InputError(Option("table"), f' must be a name, or SCHEMA.NAME, not "{table}".')
    if not 1 <= rows <= _MOST_ROWS:
        raise InputError(
            Option("rows"), f" must be from 1 to {_MOST_ROWS:,}, not {rows:,}. For more, use SQL."
        )
    if out is not None and format is Format.EXCEL and Path(out).suffix.lower() != ".xlsx":
        raise InputError(Option("out"), f" must end in .xlsx, and {Path(out).name} does not.")
    output = output_file(out, force, inputs={"model": model})
    model = fitted_model(model, size)
    if (additive := model.additive_) is None:
        raise InputError(
            f"A {model.title} model is no formula, so it cannot be exported. Score a table with ",
            Command("predict"),
            ", or fit again with ",
            Option("method"),
            " formula, csgp or csga.",
        )
    ids = model.provenance_.keys[:1] if id is None else each_spelled(id)
    options = ExportOptions(table, dialect.lower(), tuple(filter(None, ids)), rows)
    content = format.write(recipe_of(model, additive), options)
    output.write(content.encode() if isinstance(content, str) else content)
    return content
