"""A sheet's cells, in whatever format they were saved, become a table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from evorisk.errors import InputError, Option, listed, suggestion
from evorisk.tables import headers, layout, limits
from evorisk.tables.spelling import find_column
from evorisk.tables.workbooks.appearance import Appearance, Place


@dataclass
class Cells:
    """A sheet that is filled a cell at a time."""

    rows: list[list[str]] = field(default_factory=list)
    appearance: Appearance = field(default_factory=Appearance)
    is_visible: bool = True

    def put(self, row: int, column: int, text: str, down: int, along: int) -> None:
        """Place a cell that spans `down` rows and `along` columns."""
        if down > 1 or along > 1:
            self.appearance.merged.append(((row, column), (row + down - 1, column + along - 1)))
        if text:
            limits.check_shape(row + 1, column + 1)
            self.rows.extend([] for _ in range(row + 1 - len(self.rows)))
            self.rows[row].extend([""] * (column + 1 - len(self.rows[row])))
            self.rows[row][column] = text

    def is_table(self) -> bool:
        return sum(map(any, self.rows)) > 1 and max(map(len, self.rows)) > 1


def chosen_sheet(
    sheet: str | None, names: Sequence[str], visible: Sequence[str], is_table: Callable[[str], bool]
) -> str:
    """Return the sheet asked for, or else the one visible sheet that holds a table."""
    if not names:
        raise InputError("it holds no table. Open it, and save it as CSV or xlsx.")
    if sheet is not None:
        if (name := find_column(sheet, names)) is None:
            raise InputError(f'it has no sheet "{sheet}". {suggestion(sheet, names)}')
        return name
    if len(visible) > 1:
        visible = list(filter(is_table, visible))
    if len(visible) > 1:
        option = Option("sheet", among=tuple(visible))
        raise InputError(
            f"it has tables on the sheets {listed(visible)}. Choose with ", option, "."
        )
    return (visible or names)[0]


def as_sheet(
    rows: list[list[str]], corner: Place, appearance: Appearance, header: bool | None
) -> layout.Sheet:
    """Make a table of `rows`, whose first cell lies at `corner`."""
    top, left = corner
    width = max(map(len, rows), default=0)
    for row in rows:
        row.extend([""] * (width - len(row)))
    merged = [
        (range(first - top, last - top + 1), range(start - left, min(end - left + 1, width)))
        for (first, start), (last, end) in appearance.merged
        if 0 <= first - top < len(rows) and 0 <= start - left < width
    ]
    across = {
        (down[0], i) for down, along in merged if down[0] < headers.HEAD_ROWS for i in along[1:]
    }
    names, end, lines, units = headers.find_header(rows, header, across)
    for down, along in merged:
        # A cell merged down several rows, such as one patient's ID, holds for each of them.
        if down[0] >= end and rows[down[0]][along[0]] not in [line[along[0]] for line in lines]:
            for row in rows[down.start + 1 : down.stop]:
                row[along[0]] = rows[down[0]][along[0]]
    cells = layout.from_rows(rows[end:], width)
    sheet = layout.under_header(cells, names, top + end + 1, lines=lines, units=units)
    numbers = sheet.row_numbers(sheet.table.height)
    hidden = [row + 1 for run in appearance.hidden for row in run[: max(0, sheet.end - run.start)]]
    return sheet._replace(hidden_rows=int(numbers.is_in(hidden).sum()))
