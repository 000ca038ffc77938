"""Finds the header among a table's first rows.

The header's main row is the first full row of words above the data. The row above it joins it if
that names groups of columns, and the row below it if that names the columns within groups, so that
`Glucose` over `Fasting` gives `Glucose Fasting`. Any other row above it is a title.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import takewhile
from typing import NamedTuple

from evorisk.errors import InputError, Option, listed
from evorisk.tables.layout import NUMERIC, Rows
from evorisk.tables.spelling import BLANKS, folded, tidy

HEAD_ROWS = 200
_MOST_LINES = 3
_UNIT = re.compile(
    r"units?|单位|%|°[cf]|[cm]m|kg|lbs?|fl|pg|mm ?hg|bpm|y(ea)?rs?|days|岁|0/1|y/n|m/f"
    r"|([^\d\s]*|[x×*]?10\S*)/ ?(\S?l|m2|mm3|min|mol|[hl]pf)"
)
_TITLE = re.compile(r"[:：]|\d{4}|\d[-/.]\d+[-/.]\d|^\d+$|\b(page|printed|exported)\b", re.I)
_PANDAS_BLANK = re.compile(r"Unnamed: \d+_level_\d+")


class Header(NamedTuple):
    """The columns' names, the position of the first row of data, and the rows that gave them."""

    names: list[str]
    end: int
    lines: Rows = ()
    units: Sequence[str] = ()


def find_header(
    rows: Rows, header: bool | None, merged: Collection[tuple[int, int]] = ()
) -> Header:
    """Find the header. `header` says whether there is one; if it is None, there must seem to be.

    `merged` holds the row and column of each cell that is merged with the one to its left.
    """
    rows = [[tidy(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    filled = [sum(map(bool, row)) for row in rows]
    widest = max(filled, default=0)
    if not widest:
        raise InputError("it is empty.")
    if header is False:
        return Header([], next(i for i, count in enumerate(filled) if count >= min(2, widest)))
    wide = [i for i, count in enumerate(filled) if count >= max(min(2, widest), widest / 2)]
    wide = [i for i in wide if not _is_form(rows[i])] or wide
    # Of the rows of words above the data, the main one is the first that is about as full as any.
    above = list(takewhile(lambda i: not _is_data(rows[i], rows[i + 1 :]), wide))
    main = next((i for i in above if filled[i] >= 0.8 * max(filled[j] for j in above)), wide[0])
    head = _Head(rows, merged)
    if not above:  # No full row is of words, but two sparse rows may make a header together.
        pairs = [i for i in range(max(0, main - 2), main + 1) if head.is_continued(i, i + 1)]
        if not pairs and not header:
            raise InputError(
                f"it seems to have no header: its first row is {listed(rows[main], 4)}. Pass ",
                Option("header", False),
                " to call the columns column_1, column_2 and so on, or ",
                Option("header", True),
                " if these are their names.",
            )
        main = (pairs or [main])[0]
    start, end = main, main + 1
    while end - start < _MOST_LINES and head.is_continued(start, end):
        end += 1
    while end - start < _MOST_LINES and start and head.is_grouped(start, end):
        start -= 1
    names = head.names(start, end) if end - start > 1 else list(rows[start])
    if _starts_with_units(rows[end:]):
        return Header(names, end + 1, rows[start : end + 1], rows[end])
    return Header(names, end, rows[start:end])


class _Head:
    """A table's first rows, made equally long. A header is those from `start` up to `end`."""

    def __init__(self, rows: Rows, merged: Collection[tuple[int, int]]) -> None:
        self.columns = range(max(map(len, rows)))
        padded = ([*row, *[""] * (len(self.columns) - len(row))] for row in rows)
        self.rows = [["" if _PANDAS_BLANK.fullmatch(c) else c for c in row] for row in padded]
        self.merged = merged

    def names(self, start: int, end: int) -> list[str]:
        """Join each column's words from the top down, each once."""
        lines = [self._spread(line, start, end) for line in range(start, end)]
        return [" ".join(dict.fromkeys(filter(None, words))) for words in zip(*lines, strict=True)]

    def is_continued(self, start: int, end: int) -> bool:
        """Say whether the row below a header is more of it, and not a patient."""
        lines = self.rows[start : end + 1]
        body = [row for row in self.rows[end + 1 :] if any(row) and row not in lines]
        if not body or not any(self.rows[end - 1]) or not any(row := self.rows[end]):
            return False
        if _is_form(self.rows[start]):
            return False
        used = [i for i in self.columns if any(other[i] for other in body)]
        names, spread = self.names(start, end), self._spread(end - 1, start, end + 1)
        own = [i for i in self.columns if row[i] and row[i] != names[i]]
        spans = Counter(spread)
        grouped = [i for i in own if spread[i] and spans[spread[i]] > 1]
        gaps = [i for i in grouped if not self.rows[end - 1][i]]
        alone = [i for i in used if names[i] and i not in grouped]
        if not own or (not gaps and _starts_with_units([row, *body])):
            return False
        # Only the groups have cells, be they numbers such as the minutes of a test.
        is_sparse = grouped == own and len(alone) >= (1 if gaps else 2)
        if is_sparse and all(any(other[i] for i in alone) for other in body[1:]):
            return True
        if not all(_is_name(row[i], [other[i] for other in body]) for i in own):
            return False
        over_numbers = {row[i] for i in own if _holds_numbers([other[i] for other in body])}
        if used[0] not in own:  # A patient would have a cell in the first column.
            return bool(grouped or over_numbers)
        if end - start > 1 and not any(names[i] for i in own):  # pandas names its index so.
            return True
        return len(over_numbers) >= (2 if grouped else 3)

    def is_grouped(self, start: int, end: int) -> bool:
        """Say whether the row above a header names groups of its columns, and is not a title."""
        row, names = self.rows[start - 1], self.names(start, end)
        used = [i for i in self.columns if any(other[i] for other in self.rows[start:])]
        cells = [i for i in self.columns if row[i]]
        if not cells or not set(cells) <= set(used) or _is_form(row):
            return False
        spread = self._spread(start - 1, start - 1, end)
        groups = {row[i] for i in cells if spread.count(row[i]) > 1}
        named = [(spread[i], names[i]) for i in used if names[i]]
        if len(groups) > 1 and len(set(named)) > len({name for _, name in named}):
            return True  # The groups tell repeated names apart.
        if not groups or any(_TITLE.search(row[i]) for i in cells):
            return False
        if any(names[i] in ("", row[i]) for i in cells):  # The row has a column's whole name.
            return True
        if cells[0] == used[0]:  # A title begins there too, and may have a second cell.
            return len(groups) > 2
        # One cell may be a centred title, unless it is merged over only a few columns.
        is_narrow = self._has_merges(start - 1) and 2 * sum(map(bool, spread)) <= len(used)
        return len(groups) > 1 or is_narrow

    def _has_merges(self, line: int) -> bool:
        return any((line, i) in self.merged for i in self.columns)

    def _spread(self, line: int, start: int, end: int) -> list[str]:
        """Repeat a group's name over its columns: as merged, or else while names lie below."""
        row, is_merged = list(self.rows[line]), self._has_merges(line)
        below = [any(other[i] for other in self.rows[line + 1 : end]) for i in self.columns]
        for i in self.columns[1:]:
            begins = row[i] or any(o[i] not in ("", o[i - 1]) for o in self.rows[start:line])
            follows = (line, i) in self.merged if is_merged else below[i - 1]
            if follows and below[i] and not begins:
                row[i] = row[i - 1]
        return row


def _is_name(cell: str, below: Sequence[str]) -> bool:
    return any(map(str.isalpha, cell)) and folded(cell) not in BLANKS and cell not in below


def _holds_numbers(cells: Sequence[str]) -> bool:
    numeric = [bool(NUMERIC.fullmatch(cell)) for cell in cells if cell.lower() not in BLANKS]
    return sum(numeric) > 0.8 * len(numeric)


def _is_form(row: Sequence[str]) -> bool:
    """Say whether a row is labels and their answers: "Hospital:", "North", "Ward:", "3"."""
    labels = [cell.endswith((":", "：")) for cell in row if cell]
    return all(labels[::2]) and not any(labels[1::2])


def _is_data(row: Sequence[str], below: Rows) -> bool:
    """Names are not numbers or blanks, and do not come up again in their own columns."""
    has_numbers = [any(map(NUMERIC.fullmatch, other)) for other in below[:2]]
    if has_numbers == [False, True]:  # A second header row may repeat the names of the first.
        below = [other for other in below if other != below[0]]
    below = [other for other in below if other != row]
    votes = [
        bool(NUMERIC.fullmatch(cell))
        or cell.lower() in BLANKS
        or any(other[i : i + 1] == [cell] for other in below)
        for i, cell in enumerate(row)
        if cell
    ]
    return 2 * sum(votes) > len(votes)


def _starts_with_units(rows: Rows) -> bool:
    """Say whether the first row is a line of units, such as `mg/dL`, over rows of numbers."""
    if len(rows) < 2 or not (cells := [cell for cell in rows[0] if cell]):
        return False
    units = [bool(_UNIT.fullmatch(folded(cell).strip("()[]"))) for cell in rows[0]]
    # A dash is also a grade, so only one over a column of numbers counts.
    below = [*rows[1], *[""] * len(units)]
    units += [c == "-" and bool(NUMERIC.fullmatch(below[i])) for i, c in enumerate(rows[0])]
    unnamed = not rows[0][0] or units[0]
    has_numbers = any(NUMERIC.fullmatch(cell) and not _UNIT.fullmatch(cell) for cell in cells)
    return unnamed and sum(units) >= 0.7 * len(cells) and not has_numbers
