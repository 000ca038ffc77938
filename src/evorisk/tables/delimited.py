"""CSV and its kin, with any common separator."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import polars as pl

from evorisk.errors import InputError
from evorisk.runtime.by_column import each_column
from evorisk.tables import headers, layout, limits
from evorisk.tables.lines import numbered_rows, read_rows
from evorisk.tables.numbers import decode_numbers, is_exact, narrowed
from evorisk.tables.spelling import BLANKS, find_key
from evorisk.tables.writing import unguarded

_SEPARATORS = "\t;|,"  # A tie goes to the first: a comma may be a decimal mark.
_HEAD_BYTES = 2**20
_LONG = 10_000  # rows, below which the work on a column costs more than that on its cells
_POINT_OF_THOUSANDS = re.compile(rb"\.\d{3}(?![\d.])")


@dataclass(frozen=True)
class Dialect:
    """The data begin after `skip` lines, at the row that a spreadsheet would number `first`."""

    separator: str
    header: list[str]
    skip: int
    width: int
    first: int
    lines: layout.Rows
    units: Sequence[str]

    def parse(self, data: bytes, floats: Collection[str] = (), **options: Any) -> pl.DataFrame:
        """Read columns called "0", "1" and so on: as text, except those in `floats`."""
        names = map(str, range(self.width))
        cells = pl.read_csv(
            data,
            has_header=False,
            separator=self.separator,
            skip_lines=self.skip,
            schema={name: pl.Float64 if name in floats else pl.String for name in names},
            **options,
        )
        return cells.rechunk() if cells.height < _LONG else cells


def read_delimited(
    data: bytes, dialect: Dialect, decimal: str | None, text: Collection[str], is_last: bool = True
) -> layout.Sheet:
    """Read UTF-8 bytes into a table with its numbers decoded. Only the last piece has totals."""
    head = _head(data)
    # A row has a byte for each cell, so only a large file is worth counting.
    large = len(data) > limits.MOST_ROWS * dialect.width
    rows = data.count(b"\n") - dialect.skip if large else 0
    limits.check_shape(rows, dialect.width)
    cells = None
    if f'{dialect.separator} "'.encode() not in head:  # polars would keep such quotation marks.
        if len(head) < len(data) and head.count(b"\n") * len(data) > _LONG * len(head):
            with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):
                cells, decimal = _parse_typed(data, head, dialect, decimal, text)
        if cells is None:
            with suppress(pl.exceptions.ComputeError, pl.exceptions.SchemaError):
                cells = dialect.parse(data)
    if cells is None:
        cells = read_rows(data.decode(), dialect.skip, dialect.width, delimiter=dialect.separator)
    if b'"' in data:
        _check_quotes(cells, dialect)
    if b"'" in data:
        texts = (series for series in cells if series.dtype == pl.String)
        cells = cells.with_columns(unguarded(s) for s in texts if s.str.starts_with("'").any())
    sheet = layout.under_header(
        cells, dialect.header, dialect.first, is_last, dialect.lines, dialect.units
    )
    table = decode_numbers(sheet.table, decimal, text, semicolons=dialect.separator == ";")
    return sheet._replace(table=table)


def _head(data: bytes) -> bytes:
    return data[: data.find(b"\n", _HEAD_BYTES) + 1 or None]


def find_dialect(data: bytes, header: bool | None) -> Dialect:
    head = _head(data)[: 2 * _HEAD_BYTES].decode(errors="ignore")
    if "\0" in head:
        raise InputError("it holds NUL bytes, so it is not text. Save it as CSV or xlsx.")
    heads = {separator: _head_rows(head, separator) for separator in _SEPARATORS}
    separator = max(heads, key=lambda candidate: _merit(heads[candidate].values()))
    ends, rows = [0, *heads[separator]], list(heads[separator].values())
    names, start, lines, units = headers.find_header(rows, header)
    width, body = max(len(names), _usual_width(rows[start:])[0]), [r for r in rows[start:] if r]
    if (
        names
        and len(names) == width - 1
        and any(row[width - 1 :] not in ([], [""]) for row in body)
    ):
        # R writes row names with no header over them.
        if len({row[0] for row in body}) < len(body):
            raise InputError(f"its header has {len(names)} names for {width} columns. Add one.")
        names, units = ["", *names], ["", *units]
    return Dialect(separator, names, ends[start], width, start + 1, lines, units)


def _head_rows(head: str, separator: str) -> dict[int, list[str]]:
    rows = {}
    try:
        for end, row in islice(numbered_rows(head, 0, delimiter=separator), headers.HEAD_ROWS):
            rows[end] = row
    except InputError:  # With the wrong separator, a long line is one long cell.
        if separator == "," and not any(other in head for other in _SEPARATORS[:-1]):
            raise
    return rows


def _merit(rows: Collection[list[str]]) -> tuple[int, int]:
    """A separator should give rows of one width. A wrong one also leaves quotation marks behind."""
    return _usual_width(rows)[1], -sum("".join(row).count('"') for row in rows)


def _usual_width(rows: Iterable[list[str]]) -> tuple[int, int]:
    """Return the commonest number of fields above one, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)


def _parse_typed(
    data: bytes, head: bytes, dialect: Dialect, decimal: str | None, text: Collection[str]
) -> tuple[pl.DataFrame | None, str | None]:
    """Let polars convert the columns on which, over the head, it agrees with `decode_numbers`.

    That is twice as quick as reading text first. Any later cell that it cannot convert raises.
    Returns the cells, unless this way is unsafe, and the decimal mark.
    """
    cells = dialect.parse(head)
    exact = {str(i) for i, name in enumerate(dialect.header) if find_key(name, text)}
    careful = decode_numbers(cells, decimal, exact)
    numbers = [s.name for s in careful if s.dtype.is_float() or _holds_counts(s)]
    agreeing = {}
    for mark in ".,":
        quick = dialect.parse(head, numbers, decimal_comma=mark == ",", ignore_errors=True)
        agreeing[mark] = [name for name in numbers if quick[name].equals(careful[name])]
    mark = max(agreeing, key=lambda mark: len(agreeing[mark]))
    shown = mark if any(careful[name].dtype.is_float() for name in agreeing[mark]) else None
    # Even with a decimal comma, polars reads 1.234 as a fraction.
    if (decimal or shown) != "." and _POINT_OF_THOUSANDS.search(data):
        return None, decimal
    blanks = {
        name: spellings[0]
        for name in agreeing[mark]
        if len(spellings := cells[name].filter(cells[name].str.to_lowercase().is_in(BLANKS)))
    }
    typed = dialect.parse(
        data, agreeing[mark], decimal_comma=mark == ",", null_values=blanks or None
    )
    converted = each_column(
        narrowed, map(typed.get_column, agreeing[mark]), typed.height, pl.thread_pool_size()
    )
    wholes = [s for s in converted if careful[s.name].dtype.is_integer() and s.dtype.is_float()]
    if not all(map(is_exact, wholes)):
        return None, decimal
    return typed.with_columns(converted), decimal or shown


def _holds_counts(series: pl.Series) -> bool:
    """Say whether whole numbers keep coming back. Others may be IDs, and a later one `007`."""
    if not series.dtype.is_integer() or series.n_unique() < 2:
        return False
    early, late = series[: len(series) // 2], series[len(series) // 2 :].drop_nulls()
    return late.is_in(early.implode()).sum() > 0.9 * len(late)


def _check_quotes(cells: pl.DataFrame, dialect: Dialect) -> None:
    """Refuse a cell that holds whole rows, as the text between two ditto marks does."""
    for series in cells.select(pl.selectors.string()):
        broken = series.filter(series.str.contains("\n", literal=True))
        breaks = broken.str.count_matches("\n", literal=True)
        separators = broken.str.count_matches(dialect.separator, literal=True)
        if dialect.width > 2 and (separators == breaks * (dialect.width - 1)).any():
            raise InputError(
                f"a stray quotation mark in column {int(series.name) + 1} joins several rows into "
                "one cell. Remove such marks."
            )
