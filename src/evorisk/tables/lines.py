"""Bytes become text, and lines that polars refuses are read one at a time."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from typing import Any

import chardet
import polars as pl

from evorisk.errors import InputError
from evorisk.tables import layout, limits

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
EXAMINED_BYTES = 16 * 2**20


def encoding_of(data: bytes) -> str:
    found = chardet.detect(data, max_bytes=EXAMINED_BYTES, include_encodings=_ENCODINGS)
    if (encoding := found["encoding"]) is None:
        raise InputError("it is not a table of a known format. Save it as CSV or xlsx.")
    return encoding


def to_utf8(data: bytes) -> bytes:
    """Also make every line end in a line feed."""
    data = data.removesuffix(b"\x1a")  # Old programs end a file so.
    if (encoding := encoding_of(data)) != "utf-8":
        data = data.decode(encoding).encode()
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data


def read_rows(text: str, skip: int, width: int, **dialect: Any) -> pl.DataFrame:
    """Read rows with stray quotes or separators as text. Name any line that has too many cells."""
    rows = []
    for end, row in numbered_rows(text, skip, strict=True, **dialect):
        if any(cell.strip() for cell in row[width:]):
            raise InputError(
                f"line {end:,} has {len(row)} fields where there are {width} columns. "
                "Mend or remove that line."
            )
        rows.append(row)
    return layout.from_rows(rows, width)


def numbered_rows(text: str, skip: int, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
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
