"""The two number formats of Excel that change what a cell says: `90%` and `007`.

The workbook reader gives values alone, 0.9 and 7, so formats are read by a second library.
"""

import io
import re
import zipfile
from collections.abc import Iterator

from evorisk.tables.spelling import spelled

_LITERALS = re.compile(r'"[^"]*"|\\.')
_PADDED = re.compile(r"00+")
# Formats 9 and 10 are the built-in percentages.
_DECLARED = re.compile(rb'numFmtId="(9|10)"|formatCode="([^"]*%[^"]*|00+)"')


def formatted_cells(data: bytes, sheet: str) -> Iterator[tuple[int, int, str]]:
    """Yield the row and column, from 0, and the shown text of each cell in such a format."""
    read = _xlsx_numbers if zipfile.is_zipfile(io.BytesIO(data)) else _xls_numbers
    for row, column, value, code in read(data, sheet):
        if "%" in _LITERALS.sub("", code):
            yield row, column, f"{100 * value:.15g}%"
        elif _PADDED.fullmatch(code):
            yield row, column, spelled(value).zfill(len(code))


def _xlsx_numbers(data: bytes, sheet: str) -> Iterator[tuple[int, int, float, str]]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    styles = [archive.read(name) for name in archive.namelist() if name.endswith("styles.xml")]
    if not any(map(_DECLARED.search, styles)):  # openpyxl is slow, and most workbooks need no pass.
        return
    import openpyxl

    cells = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[sheet]
    cells.reset_dimensions()  # Some programs declare a sheet smaller than it is.
    for row in cells.iter_rows():
        for cell in row:
            if type(cell.value) in (int, float):
                yield cell.row - 1, cell.column - 1, cell.value, cell.number_format


def _xls_numbers(data: bytes, sheet: str) -> Iterator[tuple[int, int, float, str]]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    codes = [book.format_map[style.format_key].format_str or "" for style in book.xf_list]
    for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
        for column, cell in enumerate(cells):
            if cell.ctype == xlrd.XL_CELL_NUMBER:
                yield row, column, cell.value, codes[cell.xf_index]
