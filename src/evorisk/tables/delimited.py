"""CSV and its kin, with any common separator."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import charset_normalizer
import polars as pl

from evorisk.errors import InputError
from evorisk.tables import layout, limits

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_SEPARATORS = "\t;|,"  # A tie goes to the first: a comma may be a decimal mark.
_HEAD_CHARACTERS = 2**20


def decode(data: bytes) -> str:
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS).best()
    if match is None:
        raise InputError("it is not text in a known encoding. Save it as CSV in UTF-8, or as xlsx.")
    return str(match)


def read_delimited(text: str, header: bool | None) -> tuple[pl.DataFrame, str]:
    """Return the cells as text, and the separator."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    head = text[:_HEAD_CHARACTERS]
    if "\0" in head:
        raise InputError("it is not a table of a known format. Save it as CSV or xlsx.")
    heads = {separator: _head_rows(head, separator) for separator in _SEPARATORS}
    separator = max(heads, key=lambda candidate: _usual_width(heads[candidate].values())[1])
    ends, rows = [0, *heads[separator]], list(heads[separator].values())
    names, start = layout.find_header(rows, header)
    width = max(len(names), _usual_width(rows[start:])[0])
    limits.check_shape(text.count("\n") - ends[start], width)
    cells = None
    if f'{separator} "' not in head:
        with suppress(pl.exceptions.ComputeError):
            cells = pl.read_csv(
                text.encode(),
                has_header=False,
                separator=separator,
                skip_lines=ends[start],
                schema={str(position): pl.String for position in range(width)},
            )
    if cells is None:
        cells = read_rows(text, ends[start], width, delimiter=separator)
    return layout.under_header(cells, names), separator


def read_rows(text: str, skip: int, width: int, **dialect: Any) -> pl.DataFrame:
    """Read what polars refuses: stray quotes and separators. Name any line that is too long."""
    rows = []
    for end, row in _numbered_rows(text, skip, strict=True, **dialect):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"line {end:,} has {len(row)} fields where there are {width} columns. "
                "Mend or remove that line."
            )
        rows.append(row)
    return layout.from_rows(rows, width)


def _numbered_rows(text: str, skip: int, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Yield each row with the number of the line on which it ends."""
    reader = csv.reader(islice(io.StringIO(text), skip, None), skipinitialspace=True, **dialect)
    end = skip
    try:
        for row in reader:
            end = skip + reader.line_num
            yield end, row
    except csv.Error as error:
        if "field limit" in str(error):
            raise limits.long_cell(f"line {end + 1:,}") from error
        raise InputError(f"line {end + 1:,} has a stray quotation mark. Mend that line.") from error


def _head_rows(head: str, separator: str) -> dict[int, list[str]]:
    rows = {}
    try:
        for end, row in islice(_numbered_rows(head, 0, delimiter=separator), layout.HEAD_ROWS):
            rows[end] = row
    except InputError:  # With the wrong separator, a long line is one long cell.
        if separator in head.partition("\n")[0]:
            raise
    return rows


def _usual_width(rows: Iterable[list[str]]) -> tuple[int, int]:
    """Return the commonest number of fields above one, and how many rows have it."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return widths.most_common(1)[0] if widths else (1, 0)
