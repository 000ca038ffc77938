"""Copies a row of formulas down a sheet.

XlsxWriter parses and keeps every cell, which for a table's steps takes seconds and hundreds of
megabytes. So it is given only the first rows and the last, and the last is then copied as XML.
Each cell has a whole formula, since Excel may reject a shared one that reads another sheet.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

from evorisk.errors import InputError, Option

ROW = "\ue000"  # In a formula, this private character stands for the number of its row.
_FIRST_COPY = 5  # The rows above it hold other cells too.
_ADDRESS = re.compile(rb'(<row r="|<c r="[A-Z]+)\d+"( spans="[^"]*")?')


def write_formula(sheet: Any, row: int, column: int, formula: str, style: Any = None) -> None:
    """With no stored result a spreadsheet must calculate, and a preview shows no false 0."""
    sheet.write_formula(row, column, f"={formula}", style, "")


def write_column(sheet: Any, column: int, formula: str, rows: int) -> None:
    """Write one formula for `rows` rows under a heading, as far as `filled_down` needs it."""
    last = rows + 1
    for number in range(2, min(last + 1, _FIRST_COPY)):
        write_formula(sheet, number - 1, column, formula.replace(ROW, str(number)))
    if last >= _FIRST_COPY:
        write_formula(sheet, last - 1, column, formula)


def filled_down(workbook: bytes, sheets: Iterable[Any], rows: int) -> bytes:
    """Return the workbook with every row of these sheets' columns written out."""
    if rows + 1 < _FIRST_COPY:
        return workbook
    names = {f"xl/worksheets/sheet{sheet.index + 1}.xml" for sheet in sheets}
    buffer = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook)) as source,
        zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target,
    ):
        for name in source.namelist():
            xml = source.read(name)
            with target.open(name, "w") as member:
                member.writelines(_with_copies(xml, rows + 1) if name in names else [xml])
    return buffer.getvalue()


def _with_copies(xml: bytes, last: int) -> Iterator[bytes]:
    start = xml.index(b'<row r="%d"' % last)
    end = xml.index(b"</row>", start) + len(b"</row>")
    pieces = _ADDRESS.sub(rb'\1%s"' % ROW.encode(), xml[start:end]).split(ROW.encode())
    if len(xml) + last * len((b"%d" % last).join(pieces)) > zipfile.ZIP64_LIMIT:
        raise InputError("This workbook would be too large. Ask for fewer ", Option("rows"), ".")
    yield xml[:start]
    for number in range(_FIRST_COPY, last + 1):
        yield (b"%d" % number).join(pieces)
    yield xml[end:]
