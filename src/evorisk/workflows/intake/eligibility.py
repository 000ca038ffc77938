"""Keeps the rows for which the condition of `where` holds, and counts what each part loses."""

from dataclasses import replace

import numpy as np

from evorisk.arrays import Flags
from evorisk.columns.column import Column
from evorisk.columns.hints import Hints
from evorisk.columns.reading import read_cells
from evorisk.errors import InputError, Option
from evorisk.expressions.parsing import conjuncts
from evorisk.matching.conditions import condition_columns, condition_values
from evorisk.matching.finding import Finder
from evorisk.tables.layout import Sheet
from evorisk.tables.spelling import find_column
from evorisk.workflows.specs.table import TableSpec


def eligible(sheet: Sheet, spec: TableSpec, hints: Hints) -> tuple[Sheet, dict[str, int]]:
    """A row at which a blank leaves a part open is lost to that part."""
    if spec.where is None:
        return sheet, {}
    kinds = {name: kind for name, kind in hints.kinds.items() if kind != "ignored"}
    finder = Finder(sheet.table, replace(hints, kinds=kinds))
    kept, exclusions = np.ones(finder.rows, bool), dict[str, int]()
    for part in conjuncts(spec.where):
        try:
            holds = condition_values(part, finder) == 1
            _require_baseline(part, kept & ~holds, spec, finder)
        except InputError as error:
            raise InputError(Option("where"), ": ", *error.parts) from error
        exclusions.setdefault(part, int((kept & ~holds).sum()))
        if not (kept := kept & holds).any():
            raise InputError(Option("where"), f": no row is left after {part}.")
    lost = sheet.row_numbers(finder.rows).filter(~kept) - sheet.first
    skipped = sorted([*sheet.skipped, *lost])
    return sheet._replace(table=sheet.table.filter(kept), skipped=skipped), exclusions


def _require_baseline(part: str, lost: Flags, spec: TableSpec, finder: Finder) -> None:
    """Refuse to choose people by how their follow-up went. Those who had none may be left out."""
    if not (time := find_column(spec.time or "", finder.names)):
        return
    ends = [text.rpartition("=")[0].strip() for text in spec.competing]
    later = {time, *(find_column(name, finder.names) for name in ends)}
    if not (named := [name for name in condition_columns(part, finder.names) if name in later]):
        return
    column = Column(time, "number", missing_codes=tuple(finder.hints.missing.get(time, ())))
    if followed := int((read_cells(column, finder.series(time)).values[0][lost] > 0).sum()):
        raise InputError(
            f'"{named[0]}" is not known at the examination, and {part} leaves out {followed:,} '
            "people by how their follow-up went. That would bias every risk. Leave that part out: "
            "short follow-up and competing events are allowed for. For a time that is a code, "
            "pass ",
            Option("missing", {time: "CODE"}),
            ".",
            column=named[0],
        )
