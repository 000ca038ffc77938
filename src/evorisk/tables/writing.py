"""Writes a table so that a spreadsheet shows its text as text."""

import codecs
import io
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from evorisk.errors import InputError, Option

_SHEET_ROWS = 2**20 - 1
# A spreadsheet runs a cell that starts with one of these, unless the whole is a number or a grade.
_FORMULA = r"^\s*[-+=@]|^[\t\r]"
_HARMLESS = r"^([-+]?\d+(\.\d+)?|[-+/]+)$"


def require_table_suffix(path: Path, option: Option) -> str:
    if (suffix := path.suffix.lower()) not in (".csv", ".xlsx"):
        raise InputError(option, f" must end in .csv or .xlsx, and {path.name} does not.")
    return suffix


def table_bytes(table: pl.DataFrame, suffix: str) -> bytes:
    """Return the content of a `.csv` or an `.xlsx` file. Dates are written as text, year first."""
    dated = table.with_columns(s.cast(pl.String) for s in table if s.dtype.is_temporal())
    return to_xlsx(dated) if suffix.lower() == ".xlsx" else to_csv(dated)


def to_csv(table: pl.DataFrame, *, header: bool = True, mark: bool = True) -> bytes:
    """With `mark`, start with the byte-order mark that tells Excel that the text is UTF-8.

    A piece with no header continues a file, so it never has the mark.
    """
    guarded = table.with_columns(_guarded(series) for series in table if series.dtype == pl.String)
    guarded.columns = _guarded(pl.Series(table.columns)).to_list()
    buffer = io.BytesIO()
    if header and mark:
        buffer.write(codecs.BOM_UTF8)
    guarded.write_csv(buffer, include_header=header)
    return buffer.getvalue()


def to_xlsx(table: pl.DataFrame) -> bytes:
    import xlsxwriter  # It is slow to load, and most results are CSV.

    if table.height > _SHEET_ROWS:
        raise InputError(f"A sheet holds at most {_SHEET_ROWS:,} rows. Write a .csv file instead.")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True}) as workbook:
        sheet, bold = workbook.add_worksheet(), workbook.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, series in enumerate(table):
            write_text(sheet, 0, column, series.name, bold)
            write = partial(write_text, sheet) if series.dtype == pl.String else sheet.write_number
            for row, cell in enumerate(series, start=1):
                if cell is not None:
                    write(row, column, cell)
        sheet.set_column(0, table.width - 1, 16)
    return buffer.getvalue()


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it as XML.
        sheet.write_rich_string(row, column, "<", "r", text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


def unguarded(cells: pl.Series) -> pl.Series:
    """Remove the apostrophes that `to_csv` puts before text that a spreadsheet would run."""
    return cells.str.replace(r"^'(\s*[-+=@])", "$1")


def _guarded(cells: pl.Series) -> pl.Series:
    runs = cells.str.contains(_FORMULA) & ~cells.str.contains(_HARMLESS)
    return ("'" + cells).zip_with(runs, cells).alias(cells.name)
