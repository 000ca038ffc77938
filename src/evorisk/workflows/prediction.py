"""`evorisk predict`."""

import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO, cast

import polars as pl

from evorisk.errors import Option, suggesting_encoding
from evorisk.files import is_path
from evorisk.models.provenance import Provenance
from evorisk.outputs import output_file
from evorisk.prediction.assessment import assessment
from evorisk.prediction.statuses import Status
from evorisk.prediction.table_checks import TableCheck
from evorisk.storage.opening import Usable, fitted_model
from evorisk.tables.frames import as_series, column_names
from evorisk.tables.layout import Sheet, distinct_names
from evorisk.tables.pieces import read_pieces
from evorisk.tables.spelling import each_spelled, find_key, require_column
from evorisk.tables.writing import require_table_suffix, to_csv, to_xlsx
from evorisk.workflows.intake.source import Source
from evorisk.workflows.intake.translating import DRAFT, translation_of
from evorisk.workflows.specs.table import TableOptions, TableSpec

_SPOOLED = 2**26  # bytes, above which results wait on disk


@dataclass
class Predictions:
    """The risks of a table's rows.

    Attributes
    ----------
    table : a row for each of the table's: its key, `risk`, `high_risk`, `status` and `notes`. It is
        None if a large file was streamed to CSV, since holding it would defeat that.
    counts : the number of rows with each status.
    provenance : where the model came from.
    steps : how any column was found under another name, converted, or worked out.
    """

    table: pl.DataFrame | None = None
    counts: dict[str, int] = field(default_factory=lambda: {status.value: 0 for status in Status})
    flagged: int = 0
    provenance: Provenance | None = None
    steps: list[str] = field(default_factory=list)


def predict(
    model: Usable,
    table: str | PathLike[str] | Any,
    *,
    out: str | PathLike[str] | BinaryIO | None = None,
    force: bool = False,
    size: int | None = None,
    explain: bool = False,
    id: str | None = None,
    keep: Collection[str] = (),
    dictionary: str | PathLike[str] | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Predictions:
    """Give each row a risk, or a status that says why it has none.

    Parameters
    ----------
    model : a fitted evorisk classifier, or path
    table : path, or pandas or polars frame
    out : path or binary stream, optional
        A `.csv` or `.xlsx` file to write, or a stream for CSV. It gets all of the rows or none.
        CSV starts with a byte-order mark, except on standard output.
    size : int, optional
        Use the best formula of at most this many terms.
    explain : bool
        Add `reasons`: the three columns that move each risk the most from the usual person's.
    id : str, optional
        The column to carry into the result. By default it is the model's key, or if the table
        lacks that, `row`: the row's number in the sheet, or from 1 up in a frame.
    keep : collection of str
        Columns to accept although they seem to be in other units or codes, or are empty.
    dictionary : path, optional
        Says which column is which, and in what unit or codes. Where that is uncertain, one is
        written beside `out`, for you to complete.
    sheet, header, decimal, encoding
        As for `read_table`.

    Examples
    --------
    >>> import evorisk
    >>> model = evorisk.fit(evorisk.simulate(1_000), target="Class", folds=0).model
    >>> evorisk.predict(model, evorisk.simulate(3, seed=1)).table.columns
    ['row', 'risk', 'high_risk', 'status', 'notes']
    """
    table = Source.of(table).table
    table = table.collect() if isinstance(table, pl.LazyFrame) else table
    path = Path(out) if is_path(out) else None
    suffix = path and require_table_suffix(path, Option("out"))
    spec = TableSpec.of(None, TableOptions(keep=list(each_spelled(keep)), dictionary=dictionary))
    output = output_file(path, force, inputs={"model": model, "table": table, **spec.files})
    draft = None if out is None else (path or Path(DRAFT)).with_name(DRAFT)
    model = fitted_model(model, size)
    model.require_disease()
    found = Predictions(provenance=model.provenance_)
    keys = model.provenance_.keys if id is None else (id,)
    sheets = (
        read_pieces(Path(table), sheet, header, decimal, [*keys, *model.text_columns_], encoding)
        if is_path(table)
        else [Sheet(cast("Any", table))]
    )

    def scored() -> Iterator[pl.DataFrame]:
        check, translation = TableCheck(spec.keep, "keep"), None
        for place, piece in enumerate(sheets):
            with suggesting_encoding(piece.encoding):
                if id is not None:
                    require_column(id, column_names(piece.table) or [], Option("id"))
                translation = translation or translation_of(model, piece, spec, draft)
                readings, rows = model.read(translation.apply(piece.table))
            found.steps = translation.words
            readings = check.add(readings, rows)
            typed = translation.typed(piece.table, readings)
            risks = assessment(model, readings, rows, typed, explain=explain)
            key = key_of(piece, keys, rows)
            heading = distinct_names([*risks.columns, key.name], risks.width + 1)[-1]
            risks.insert_column(0, key.alias(heading))
            found.table = None if place else risks
            found.flagged += int(risks["high_risk"].sum())
            for status, count in risks["status"].value_counts().rows():
                found.counts[status] += count
            yield risks
        check.finish()

    mark = out is not getattr(sys.stdout, "buffer", None)
    csv = (to_csv(risks, header=not place, mark=mark) for place, risks in enumerate(scored()))
    if out is None or suffix == ".xlsx":
        found.table = pl.concat(list(scored()))
        if path:
            output.write(to_xlsx(found.table))
    elif path:
        output.write(csv)
    else:
        with SpooledTemporaryFile(_SPOOLED) as spool:
            for lines in csv:
                spool.write(lines)
            spool.seek(0)
            copyfileobj(spool, cast("BinaryIO", out))
    return found


def key_of(piece: Sheet, keys: Sequence[str], rows: int) -> pl.Series:
    """Return the first of the keys that the table has, or else the rows' numbers."""
    names = column_names(piece.table) or []
    for key in keys:
        if name := find_key(key, names):
            return _as_text(as_series(name, piece.table, names.index(name)))
    return piece.row_numbers(rows).alias("row")


def _as_text(ids: pl.Series) -> pl.Series:
    """Statistical files hold whole-number IDs as floats, which would gain a ".0"."""
    text = (
        ids.fill_nan(None).cast(pl.String).str.strip_suffix(".0") if ids.dtype.is_float() else ids
    )
    return text.cast(pl.String)
