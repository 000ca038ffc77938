"""Names a table's columns, and removes the rows and margins that hold no data."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import polars as pl

from evorisk.tables.spelling import folded, spelled

Rows = Sequence[Sequence[str]]
NUMERIC = re.compile(r"[-+<>]?\d[\d.,/: -]*%?")
_REPEAT = re.compile(r"( \(\d+\)|_duplicated_\d+)$")  # as evorisk and polars number a header
_PANDAS_REPEAT = re.compile(r"( \(\d+\)|\.1)$")
_SUMMARY = re.compile(r"((grand )?totals?|average|mean|median|合计|总计|平均值?|```)[:：]?", re.I)


class Sheet(NamedTuple):
    """A table, and where its rows lie in the file.

    Attributes
    ----------
    first : the number of the first row below the header, as a spreadsheet would show it.
    skipped : the empty rows and repeated headers, counted from there.
    labels : the variable labels of a statistical file, by column.
    encoding : the encoding that was used, unless it is Unicode or the text is plain ASCII.
    hidden_rows : how many of the table's rows a spreadsheet hides or filters out.
    units : what a row of units under the header says, by column.
    """

    table: pl.DataFrame
    first: int = 1
    skipped: Sequence[int] = ()
    labels: Mapping[str, str] = MappingProxyType({})
    encoding: str | None = None
    hidden_rows: int = 0
    units: Mapping[str, str] = MappingProxyType({})

    @property
    def end(self) -> int:
        """The number of the row after the last."""
        return self.first + self.table.height + len(self.skipped)

    def row_numbers(self, rows: int) -> pl.Series:
        places = pl.int_range(rows + len(self.skipped), eager=True)
        return (places.filter(~places.is_in(list(self.skipped))) + self.first).head(rows)


def distinct_names(header: Sequence[str], width: int) -> list[str]:
    """Name unnamed columns by position, and number repeats: "SCR", "SCR (2)"."""
    names: dict[str, None] = {}
    taken = set(header)
    if len(taken) == len(header) == width and "" not in taken:
        return list(header)
    for position in range(width):
        name = stem = "".join(header[position : position + 1]) or f"column_{position + 1}"
        copy = 1
        while name in names or (copy > 1 and name in taken):
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)


def by_header(names: Sequence[str], *, from_pandas: bool) -> dict[str, list[str]]:
    """Gather the columns under each folded header, with those that are numbered as its repeats."""
    numbering = _PANDAS_REPEAT if from_pandas else _REPEAT
    found = defaultdict(list)
    for name in names:
        for header in {folded(name), numbering.sub("", folded(name))}:
            found[header].append(name)
    return found


def from_rows(rows: Rows, width: int) -> pl.DataFrame:
    """Make a frame of text from rows of any length."""
    padded = [[*row[:width], *[""] * (width - len(row))] for row in rows]
    schema = {str(position): pl.String for position in range(width)}
    return pl.DataFrame(padded, schema, orient="row").select(pl.all().replace("", None))


def under_header(
    cells: pl.DataFrame,
    header: Sequence[str],
    first: int = 1,
    is_last: bool = True,
    lines: Rows = (),
    units: Sequence[str] = (),
) -> Sheet:
    """Name the columns, and remove empty rows, repeated headers, totals and empty margins.

    `lines` are the header's rows as typed, any of which may be repeated.
    """
    named = [*header, *[""] * (cells.width - len(header))]
    unwanted = {tuple(line) for line in ((), header, *lines)}
    if skipped := sorted({row for line in unwanted for row in _rows_equal_to(line, cells)}):
        cells = cells.filter(~pl.int_range(pl.len()).is_in(skipped))
    while is_last and cells.height > 1 and _is_summary(cells.row(-1)):
        cells = cells.head(-1)
    kept = [i for i, name in enumerate(named) if name or (_texts(cells[:, i]) != "").any()]
    table = cells[:, kept]
    table.columns = distinct_names([named[i] for i in kept], len(kept))
    places = zip(table.columns, kept, strict=True)
    stated = {name: units[i].strip("()[]") for name, i in places if i < len(units) and units[i]}
    return Sheet(table, first, skipped, units=stated)


def _rows_equal_to(line: Sequence[str], cells: pl.DataFrame) -> pl.Series:
    rows = pl.int_range(cells.height, eager=True)
    # Each column narrows down the rows that the next must look at.
    for series, text in zip(cells, [*line, *[""] * cells.width], strict=False):
        rows = rows.filter(_texts(series, rows) == text)
        if not len(rows):
            break
    return rows


def _is_summary(row: Sequence[object]) -> bool:
    """Say whether a row is a label such as "Total" and nothing else but numbers."""
    label, *rest = [text for cell in row if (text := spelled(cell).strip())]
    return bool(_SUMMARY.fullmatch(label)) and all(map(NUMERIC.fullmatch, rest))


def _texts(series: pl.Series, rows: pl.Series | None = None) -> pl.Series:
    chosen = series if rows is None or len(rows) == len(series) else series.gather(rows)
    return chosen.cast(pl.String).str.strip_chars().fill_null("")
