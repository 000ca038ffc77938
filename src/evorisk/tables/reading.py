"""Opens a table in any format that evorisk reads. A format's libraries load when it is met."""

import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path, PurePosixPath

import polars as pl

from evorisk.errors import InputError, Option, listed
from evorisk.files import require_file
from evorisk.tables import charsets, layout, limits, statistical
from evorisk.tables.arff import read_arff
from evorisk.tables.delimited import find_dialect, read_delimited
from evorisk.tables.numbers import decode_numbers
from evorisk.tables.spelling import tidy

PARQUET = (".parquet", ".pq")
DECIMALS = (None, ".", ",")
_ZIP, _GZIP, _XLS = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_BY_SUFFIX = {
    **dict.fromkeys(PARQUET, "parquet"),
    **dict.fromkeys(statistical.SUFFIXES, "statistical"),
    **dict.fromkeys((".zip", ".gz"), "packed"),
    ".arff": "arff",
}
_BY_OPENING = {
    # A CSV file's first name may be a tag too, so any other tag must have a table after it.
    "markup": re.compile(
        rb"<(\?xml|!--|!doctype|html|table|(\w+:)?workbook|[a-z].*<(table|tr)[\s>])", re.I | re.S
    ),
    "JSON": re.compile(rb'[\[\s]*\{\s*"|\[\s*\[\s*["\d]'),
    "a web archive": re.compile(rb"MIME-Version:", re.I),
}


def read_table(
    path: str | PathLike[str],
    *,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    text: Collection[str] = (),
) -> pl.DataFrame:
    """Read a table as it was saved.

    Columns that hold only numbers and blanks become numbers. The others keep their text.

    Parameters
    ----------
    path : path
        CSV, TSV, Excel, OpenDocument, HTML, Parquet, SPSS, Stata, SAS or ARFF, perhaps zipped or
        gzipped.
    sheet : str, optional
        The sheet of a workbook that has several tables.
    header : bool, optional
        Whether a row names the columns. By default one must seem to.
    decimal : {".", ","}, optional
        The decimal mark, where the cells leave it open.
    encoding : str, optional
        The encoding of a text or statistical file, such as "cp1251". By default it is detected.
    text : collection of str
        Columns to keep exactly as typed, such as IDs.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> path = pathlib.Path(tempfile.mkdtemp(), "exams.csv")
    >>> _ = path.write_text("Check-ups 2024\\nid;BMI\\n007;23,5\\n")
    >>> read_table(path).rows()
    [('007', 23.5)]
    """
    return read_sheet(Path(path), sheet, header, decimal, text, encoding).table


def read_sheet(
    path: Path,
    sheet: str | None,
    header: bool | None,
    decimal: str | None,
    text: Collection[str],
    encoding: str | None = None,
) -> layout.Sheet:
    if decimal not in DECIMALS:
        raise InputError(Option("decimal"), f' must be "." or ",", not "{decimal}".')
    encoding = None if encoding is None else charsets.codec_name(encoding)
    require_file(path)
    with faults_named(str(path), encoding):
        data, suffix = _unpacked(path)
        kind = format_of(data, suffix)
        _check_options(kind, sheet, encoding)
        if kind == "workbook":
            from evorisk.tables.workbooks.books import read_workbook

            cells = read_workbook(data, sheet, header)
        elif kind == "statistical":
            cells = statistical.read_statistical(data, suffix, encoding)
        elif kind == "parquet":
            parquet_shape(scan := pl.scan_parquet(io.BytesIO(data)))
            cells = layout.Sheet(tidily_named(scan.collect()))
        else:
            data, stated = charsets.to_utf8(data, encoding)
            if kind == "delimited":
                cells = read_delimited(data, find_dialect(data, header), decimal, text)
                return checked(cells._replace(encoding=stated))
            from evorisk.tables.workbooks.markup import read_markup

            cells = read_arff(data.decode()) if kind == "arff" else read_markup(data, sheet, header)
            cells = cells._replace(encoding=stated)
        return checked(cells._replace(table=decode_numbers(cells.table, decimal, text)))


def format_of(data: bytes, suffix: str) -> str:
    """Tell workbooks, pages and text apart by their first bytes: any of them may be called .xls."""
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if data.startswith((_ZIP, _XLS)):
        return "workbook"
    if data.startswith(_GZIP):
        return "packed"
    # Without NUL bytes and a byte order mark, UTF-16 opens as any other encoding does.
    opening = data[: 2**16].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return next((kind for kind, start in _BY_OPENING.items() if start.match(opening)), "delimited")


def _check_options(kind: str, sheet: str | None, encoding: str | None) -> None:
    if kind in ("JSON", "a web archive"):
        raise InputError(f"it is {kind}, which is not read. Save the table as CSV or xlsx.")
    if kind == "packed":
        raise InputError("it is packed twice. Unpack the table.")
    if sheet is not None and kind not in ("workbook", "markup"):
        raise InputError("it is not a workbook. Leave out ", Option("sheet"), ".")
    if encoding is not None and kind in ("workbook", "parquet"):
        raise InputError("its format sets its own encoding. Leave out ", Option("encoding"), ".")


def checked(sheet: layout.Sheet) -> layout.Sheet:
    limits.check_shape(*sheet.table.shape)
    limits.check_cells(sheet.table)
    if sheet.table.is_empty():
        raise InputError("it has no rows of data.")
    return sheet


@contextmanager
def faults_named(file: str, encoding: str | None = None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise error.after(f"Cannot read {file}: ") from error
    except UnicodeError as error:
        raise charsets.undecodable(encoding).after(f"Cannot read {file}: ") from error
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {file}: {error}.") from error
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(f"Cannot read {file}: it is damaged, or no table ({error}).") from error


def _unpacked(path: Path) -> tuple[bytes, str]:
    """Return the table's bytes, and the suffix that tells their format."""
    limits.check_bytes(path.stat().st_size)
    data, suffix = path.read_bytes(), path.suffix.lower()
    if suffix == ".gz" or data.startswith(_GZIP):
        with gzip.open(io.BytesIO(data)) as file:
            limits.check_bytes(file.seek(limits.MOST_BYTES + 1))
            file.seek(0)
            return file.read(), Path(path.stem).suffix.lower() if suffix == ".gz" else suffix
    if suffix != ".zip" and not data.startswith(_ZIP):
        return data, suffix
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if _is_workbook(archive):
            return data, ".xlsx"
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        ]
        if len(members) != 1:
            names = listed(member.filename for member in members) or "nothing"
            raise InputError(f"it should hold one table, and holds {names}. Unpack the table.")
        if members[0].flag_bits & 1:
            raise InputError("it has a password. Unpack the table.")
        limits.check_bytes(members[0].file_size)
        return archive.read(members[0]), PurePosixPath(members[0].filename).suffix.lower()


def _is_workbook(archive: zipfile.ZipFile) -> bool:
    return bool({"content.xml", "[content_types].xml"} & set(map(str.lower, archive.namelist())))


def parquet_shape(scan: pl.LazyFrame) -> tuple[int, int]:
    """Read the shape from the file's footer, and refuse one that is over the limits."""
    rows, width = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
    limits.check_shape(rows, width)
    return rows, width


def tidily_named(table: pl.DataFrame) -> pl.DataFrame:
    table.columns = layout.distinct_names([tidy(name) for name in table.columns], table.width)
    return table
