"""`evorisk predict`."""

from collections.abc import Collection
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from evorisk.errors import InputError
from evorisk.files import check_writable, is_path, write_files
from evorisk.models.screening import Status
from evorisk.storage.model_file import Saved, opened
from evorisk.tables.frames import as_series, column_names
from evorisk.tables.layout import distinct_names
from evorisk.tables.reading import read_sheet
from evorisk.tables.spelling import each_spelled, find_column, require_column
from evorisk.tables.writing import to_csv, to_xlsx

_WRITERS = {".csv": to_csv, ".xlsx": to_xlsx}


@dataclass(frozen=True)
class Predictions:
    """One row for each row of the table: the ID, `risk`, `high_risk`, `status` and `notes`.

    Attributes
    ----------
    unmatched_gaps : empty rows that were skipped in a table with no ID, which shift later rows.
    """

    table: pl.DataFrame
    unmatched_gaps: int

    @property
    def counts(self) -> dict[str, int]:
        """The number of rows with each status."""
        return {status.value: int((self.table["status"] == status).sum()) for status in Status}

    @property
    def flagged(self) -> int:
        return int(self.table["high_risk"].sum())

    def to_csv(self) -> bytes:
        return to_csv(self.table)


def predict(
    model: Saved,
    table: str | PathLike[str] | Any,
    *,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    explain: bool = False,
    id: str | None = None,
    keep: Collection[str] = (),
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
) -> Predictions:
    """Give each row a risk, or a status that says why it has none.

    Parameters
    ----------
    model : a fitted evorisk classifier, or path
    table : path, or pandas or polars frame
    out : path, optional
        A `.csv` or `.xlsx` file to write.
    explain : bool
        Add `reasons`: the three columns that move each risk the most from the usual person's.
    id : str, optional
        The column to carry into the result. By default, the model's ID if the table has it.
    keep : collection of str
        Columns to accept although they seem to be in other units.
    sheet, header, decimal
        As for `read_table`.

    Examples
    --------
    >>> import evorisk
    >>> model = evorisk.fit(evorisk.simulate(1_000), target="Class", folds=0).model
    >>> evorisk.predict(model, evorisk.simulate(3, seed=1)).table.columns
    ['risk', 'high_risk', 'status', 'notes']
    """
    if out is not None:
        _check_output(Path(out), table, force)
    model = opened(model)
    identifiers = [column.name for column in model.columns_ if column.reason == "identifier"]
    wanted = [name for name in (id, model.provenance_.id_column, *identifiers) if name]
    gaps = 0
    if is_path(table):
        table, gaps = read_sheet(Path(table), sheet, header, decimal, wanted)
    names = column_names(table) or []
    if id is not None:
        require_column(id, names, "--id")
    risks = model.assess(table, trust=each_spelled(keep), explain=explain)
    if name := next(filter(None, (find_column(name, names) for name in wanted)), None):
        heading = distinct_names([*risks.columns, name], risks.width + 1)[-1]
        risks.insert_column(0, _as_text(as_series(heading, table, names.index(name))))
    if out is not None:
        write_files({Path(out): _WRITERS[Path(out).suffix.lower()](risks)})
    return Predictions(risks, unmatched_gaps=0 if name else gaps)


def _check_output(out: Path, table: Any, force: bool) -> None:
    if out.suffix.lower() not in _WRITERS:
        raise InputError(f"--out must end in .csv or .xlsx, and {out.name} does not.")
    if is_path(table) and out.resolve() == Path(table).resolve():
        raise InputError(f"--out would replace the table {out} itself. Choose another name.")
    check_writable([out], force=force)


def _as_text(ids: pl.Series) -> pl.Series:
    """Statistical files hold whole-number IDs as floats, which would gain a ".0"."""
    text = (
        ids.fill_nan(None).cast(pl.String).str.strip_suffix(".0") if ids.dtype.is_float() else ids
    )
    return text.cast(pl.String)
