"""The workbooks that calamine reads: xlsx, xls, xlsb and ods.

calamine gives values alone, 0.9 and 7, so each format has a module that reads how they are shown.
"""

import io
import zipfile

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from evorisk.errors import InputError
from evorisk.tables import layout, limits
from evorisk.tables.spelling import spelled
from evorisk.tables.workbooks import grid, ods, xls, xlsb, xlsx
from evorisk.tables.workbooks.appearance import Appearance, shown

_MOST_ODS_ROWS = 2**20  # calamine drops any more without a word.


def read_workbook(data: bytes, sheet: str | None, header: bool | None) -> layout.Sheet:
    """Return one sheet's cells as text."""
    archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
    if archive:
        limits.check_bytes(sum(part.file_size for part in archive.filelist))
    is_ods = archive is not None and "content.xml" in archive.namelist()
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        name = _chosen_sheet(workbook, sheet)
        cells = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
        limits.check_shape(cells.height, cells.width)
        if is_ods and cells.end and cells.end[0] + 1 >= _MOST_ODS_ROWS:
            raise InputError(f"it reaches ods's limit of {_MOST_ODS_ROWS:,} rows. Save it as CSV.")
        appearance = _appearance(archive, name) if archive else xls.appearance(data, name)
    except PasswordError as error:
        raise InputError("it has a password. Save it without one.") from error
    except (CalamineError, etree.XMLSyntaxError) as error:
        raise InputError(f"it cannot be read as a workbook ({error}). Save it again.") from error
    if not is_ods:
        appearance.merged = cells.merged_cell_ranges or []
    values = cells.to_python()
    top, left = cells.start or (0, 0)
    for (row, column), code in appearance.formats.items():
        if 0 <= row - top < cells.height and 0 <= column - left < cells.width:
            value = values[row - top][column - left]
            if isinstance(value, int | float) and not isinstance(value, bool):
                values[row - top][column - left] = shown(value, code)
    rows = [[spelled(cell) for cell in row] for row in values]
    return grid.as_sheet(rows, (top, left), appearance, header)


def _appearance(archive: zipfile.ZipFile, sheet: str) -> Appearance:
    if "content.xml" in archive.namelist():
        return ods.appearance(archive.read("content.xml"), sheet)
    package = xlsx.Package(archive)
    read = xlsb.appearance if package.workbook.endswith(".bin") else xlsx.appearance
    return read(package, sheet)


def _chosen_sheet(workbook: CalamineWorkbook, sheet: str | None) -> str:
    def is_table(name: str) -> bool:
        cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
        return min(cells.height, cells.width) > 1

    visible = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    return grid.chosen_sheet(sheet, workbook.sheet_names, visible, is_table)
